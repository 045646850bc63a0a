"""Where a fluid is, and how much of it, as a fixed number of places that two simulations can be compared by.

Two runs of one fluid need not have the same particles, nor the same eddies. So each of its parts is cut into slabs of
equal mass along each axis, and stands for the middles of those. Every voxel and every particle has its weight in them.
"""

from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array
from .shapes import read, transformed, world_vertices

_SLABS = 8
_BALLAST = 8.0  # cells' worth of mass at the domain's origin, so that the first wisp or drop moves nothing far
_PARTICLE = 1 / 8  # of a cell

Along = list[tuple[Array, Array]]  # for each axis: places on it, and their masses in cells


def grid(values: Any) -> Array:
    voxels = np.empty(len(values), np.float32)
    values.foreach_get(voxels)
    return voxels


def outline(evaluated: bpy.types.Object, domain: Any, cell: float) -> Array:
    """`(places, 3)`, from the domain's origin. `cell` is a voxel's side."""
    parts = _gas(evaluated, domain, cell) if domain.domain_type == "GAS" else _liquid(evaluated, domain)
    origin = np.array(evaluated.matrix_world)[:3, 3]
    return np.vstack([_slabs(part, origin, cell) for part in parts])


def _gas(evaluated: bpy.types.Object, domain: Any, cell: float) -> list[Along]:
    """Smoke and flame. The evaluated box is that of the grids: an adaptive domain shrinks it. Noise has finer grids."""
    density, counts = grid(domain.density_grid), np.array(domain.domain_resolution)
    if not density.size or not counts.all():
        return [[(np.empty(0), np.empty(0))] * 3] * 2
    finer = round((density.size / counts.prod()) ** (1 / 3))
    counts *= finer
    box = transformed(np.array(evaluated.bound_box), np.array(evaluated.matrix_world))
    middles = [low + (np.arange(n) + 0.5) * cell / finer for low, n in zip(box.min(axis=0), counts, strict=True)]
    parts = []
    for field in (density, grid(domain.flame_grid)):
        voxels = (np.abs(field) if field.size == density.size else np.zeros_like(density)).reshape(counts[::-1])
        sums = (voxels.sum(axis=others, dtype=float) / finer**3 for others in ((0, 1), (0, 2), (1, 2)))
        parts.append(list(zip(middles, sums, strict=True)))
    return parts


def _liquid(evaluated: bpy.types.Object, domain: Any) -> list[Along]:
    """Its surface, and each system of particles that the domain feeds."""
    systems = (each for each in evaluated.particle_systems if each.settings.type not in ("EMITTER", "HAIR"))
    clouds = [(read(each.particles, "location", 3), _PARTICLE) for each in systems]
    clouds.append((world_vertices(evaluated), 1 / domain.mesh_scale**2))
    return [[(places, np.full(len(points), mass)) for places in points.T] for points, mass in clouds]


def _slabs(part: Along, origin: Array, cell: float) -> Array:
    """The middle of each slab, and last the side of a cube that would hold the whole part."""
    columns = []
    for along, start in zip(part, origin, strict=True):
        places, masses = np.append(along[0] - start, 0), np.append(along[1], _BALLAST)
        order = np.argsort(places)
        mass, moment = (np.append(0, np.cumsum(each[order])) for each in (masses, masses * places))
        moments = np.interp(np.linspace(0, mass[-1], _SLABS + 1), mass, moment)
        columns.append([*np.diff(moments) * _SLABS / mass[-1], mass[-1] ** (1 / 3) * cell])
    return np.array(columns, np.float32).T
