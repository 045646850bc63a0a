"""How far fabric with a carrier and no full pin gets from it. See `checks/readings.py` for what is stored."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.readings import Readings
from ...checks.runaway import DRIFT, FALL
from ...core.arrays import Array
from ...core.recording import Timeline
from ..cloth import carried_twin, pins_can_change, pins_of
from ..frame_batches import Run, Vertices
from ..gauges import Gauge, Spot, readings
from ..movers import lengths
from ..simulations import Cache, Simulation
from ..soft_things import is_hair, soft_things
from . import Probe

_CARRYING = {"ARMATURE", "HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM"}


class _Loose:
    def __init__(self, cache: Cache, twin: Any, timeline: Timeline) -> None:
        self._owner, self._twin, self._holder = cache.owner, twin, _holder(cache)
        parent = cache.owner.parent
        self.gauge = Gauge(cache.subject, FALL, timeline.show, self._holder or f"parent {parent.name_full}")
        self.reads = [Vertices(cache.owner), Vertices(twin)]
        self._start: Array | None = None

    def drift(self, run: Run) -> Array:
        """A parent that has not moved yet only keeps the scene tidy, and what drops from there is meant to."""
        places, held = run.vertices(self._owner), run.vertices(self._twin)
        if not places.size or not held.size:
            return np.zeros(len(places))
        self._start = held[0].copy() if self._start is None or self._start.shape != held[0].shape else self._start
        size = max(float(np.ptp(self._start, axis=0).max()), 1e-9)
        if places.shape == held.shape:
            away = lengths(places - held).min(axis=1)
        else:  # later modifiers add points, so there are only the boxes to compare
            low, high = places.min(axis=1) - held.min(axis=1), places.max(axis=1) - held.max(axis=1)
            away = lengths(np.where(low * high > 0, np.minimum(abs(low), abs(high)), 0))
        if not self._holder:
            away = np.where(lengths(held - self._start).max(axis=1) > size / 100, away, 0)
        away = np.where(np.isfinite(away), away, 0)

        def spot(row: int) -> Spot:
            return Spot(held[row], np.full(held.shape[1], away[row]), [self._owner])  # where it is missed

        return self.gauge.note(run.frames.start, 100 * away / size, spot)


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[Readings] | None:
    meshes = [each for each in soft_things(scene) if each.owner.type == "MESH" and not is_hair(each)]
    if not (caches := [each for each in meshes if _can_fall_off(each)]):
        return None
    stack = ExitStack()
    loose = [_Loose(each, stack.enter_context(carried_twin(scene, each)), timeline) for each in caches]
    return Probe(
        partial(readings, scene, [each.gauge for each in loose], folder, DRIFT.name),
        close=stack.close,
        reads=[read for each in loose for read in each.reads],
        measure=lambda run: {str(row): each.drift(run) for row, each in enumerate(loose)},
    )


def _can_fall_off(cache: Cache) -> bool:
    """Full pins are for `cloth_carrier` to judge, and pins that change let go on purpose."""
    if isinstance(cache, Simulation) and cache.pin_group:
        mesh = cache.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return not pins_can_change(cache) and not len(pins_of(cache, mesh))
    return bool(_holder(cache) or cache.owner.parent)


def _holder(cache: Cache) -> str:
    """What is plainly meant to hold it, even if that stands still."""
    owner = cache.owner
    for modifier in list(owner.modifiers)[: owner.modifiers.find(cache.modifier.name)]:
        target = getattr(modifier, "object", None) or getattr(modifier, "target", None)
        if modifier.type in _CARRYING and modifier.show_viewport and target:
            return target.name_full
    if owner.parent and owner.parent.type == "ARMATURE":
        return owner.parent.name_full
    return f"pin group {cache.pin_group}" if cache.pin_group else ""
