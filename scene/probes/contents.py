"""How much each simulation has in it.

Array: `amounts (holders,)`, a number of points, of particles, or of cells with smoke or fire.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.empty import ContentFacts, Holder
from ...core.recording import Timeline
from ..fluid_outline import grid
from ..simulations import Cache
from ..soft_things import playing
from . import Probe

_THIN = 1e-4  # a density or a flame that no render shows


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[ContentFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    caches = playing(scene, "particles", "node simulation", "fluid")
    # These never gain or lose a point.
    caches += [each for each in playing(scene, "cloth", "soft body", "hair") if not len(each.points(depsgraph))]
    if not caches:
        return None
    return Probe(
        {"holders": list(map(_holder, caches))},
        lambda depsgraph: {"amounts": np.array([_amount(each, depsgraph) for each in caches], float)},
    )


def _holder(cache: Cache) -> Holder:
    if cache.kind == "particles":
        return Holder(subject=cache.subject, stuff="particles", lifetime=cache.settings.settings.lifetime)
    stuff = "points" if cache.kind != "fluid" else "smoke or fire" if cache.settings.domain_type == "GAS" else "liquid"
    return Holder(subject=cache.subject, stuff=stuff, lifetime=None)


def _amount(cache: Cache, depsgraph: bpy.types.Depsgraph) -> int:
    evaluated = cache.owner.evaluated_get(depsgraph)
    if cache.kind == "fluid":
        return _fluid(cache, evaluated)
    if (points := len(cache.points(depsgraph))) or cache.kind != "node simulation":
        return points
    geometry = evaluated.evaluated_geometry()
    return bool(geometry.volume and geometry.volume.grids) + bool(geometry.grease_pencil)


def _fluid(cache: Cache, evaluated: Any) -> int:
    domain = evaluated.modifiers[cache.modifier.name].domain_settings
    if domain.domain_type == "GAS":
        return _cells(domain.density_grid) or _cells(domain.flame_grid)
    drops = sum(len(each.particles) for each in evaluated.particle_systems if each.settings.type == "FLIP")
    # A domain with no liquid to mesh keeps its own box.
    vertices = len(evaluated.data.vertices)
    return drops or (vertices if domain.use_mesh and vertices != len(cache.owner.data.vertices) else 0)


def _cells(values: Any) -> int:
    return int(np.count_nonzero(grid(values) > _THIN))
