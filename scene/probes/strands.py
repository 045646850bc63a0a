"""How far simulated hair is off its length, and its roots off their surface. See `checks/readings.py`."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.geometry import barycentric_transform

from ...checks.hair import LENGTH, ROOTS, STRANDS
from ...checks.readings import Readings
from ...checks.series import NOT_MEASURED
from ...core.arrays import Array
from ...core.recording import Timeline
from ..frame_batches import Read, Run, Vertices
from ..gauges import NO_FACES, Gauge, Spot, readings
from ..movers import lengths
from ..shapes import read, world_vertices
from ..simulations import Cache
from ..soft_things import Points, is_hair, soft_things
from . import Probe


class _Groom:
    def __init__(self, cache: Cache, timeline: Timeline) -> None:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self._owner, self._points, self._mm = cache.owner, Points(cache), timeline.mm_per_unit
        places, self._starts = self._points(depsgraph)
        self._count, self._rest = len(places), _strand_lengths(places[None], self._starts)[0]
        self._surface = surface = _surface(cache, depsgraph)
        self.gauges = [
            Gauge(cache.subject, LENGTH, timeline.show),
            Gauge(cache.subject, ROOTS, timeline.show, surface.name_full if surface else ""),
        ]
        self.reads: list[Read] = [self._points, *([Vertices(surface)] if surface else [])]
        if surface:
            evaluated = surface.evaluated_get(depsgraph)
            vertices, roots = world_vertices(evaluated), places[self._starts]
            self._corners, self._weights = _anchors(evaluated.data, vertices, roots)
            self._vertices, self._lifts = len(vertices), lengths(roots - self._anchored(vertices[None])[0])

    def stretch(self, run: Run) -> Array:
        places, starts = run.arrays[self._points]
        if not self._rest.any() or starts.shape[1] != len(self._starts):
            return np.full(len(places), NOT_MEASURED)
        if (starts == starts[0]).all():
            now = _strand_lengths(places, starts[0])
        else:  # resampled
            now = np.vstack([_strand_lengths(each[None], own) for each, own in zip(places, starts, strict=True)])
        change = abs(now - self._rest)
        shares = change / np.maximum(self._rest, np.median(self._rest[self._rest > 0]) / 2)  # stubble says nothing

        def spot(row: int) -> Spot:
            bad = ~(shares[row] < shares[row].max() / 2)
            middles = (starts[row] + np.append(starts[row, 1:], places.shape[1])) // 2
            return Spot(places[row, middles[bad]], change[row, bad], [self._owner], NO_FACES)

        return self.gauges[0].note(run.frames.start, 100 * shares.max(axis=1), spot)

    def slip(self, run: Run) -> Array:
        places, starts = run.arrays[self._points]
        vertices = run.vertices(self._surface) if self._surface else None
        if vertices is None or (vertices.shape[1], starts.shape[1]) != (self._vertices, len(self._starts)):
            return np.full(len(places), NOT_MEASURED)
        roots = places[np.arange(len(places))[:, None], starts]
        slips = np.maximum(lengths(roots - self._anchored(vertices)) - self._lifts, 0)

        def spot(row: int) -> Spot:
            bad = ~(slips[row] < slips[row].max() / 2)
            return Spot(roots[row, bad], slips[row, bad], [self._surface], np.unique(self._corners[bad]))

        return self.gauges[1].note(run.frames.start, slips.max(axis=1, initial=0) * self._mm, spot)

    def _anchored(self, vertices: Array) -> Array:
        """`(frames, strands, 3)`: where each root belongs."""
        return np.einsum("fsci,sc->fsi", vertices[:, self._corners], self._weights)


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[Readings] | None:
    if not (grooms := [_Groom(each, timeline) for each in soft_things(scene) if is_hair(each)]):
        return None

    def measure(run: Run) -> dict[str, Array]:
        figures = (values for groom in grooms for values in (groom.stretch(run), groom.slip(run)))
        return {str(row): values for row, values in enumerate(figures)}

    facts = partial(readings, scene, [gauge for groom in grooms for gauge in groom.gauges], folder, STRANDS.name)
    return Probe(facts, reads=[read for groom in grooms for read in groom.reads], measure=measure)


def _surface(cache: Cache, depsgraph: bpy.types.Depsgraph) -> Any:
    surface = cache.owner.data.surface if cache.owner.type == "CURVES" else cache.owner
    if not surface or surface.type != "MESH":
        return None
    evaluated = surface.evaluated_get(depsgraph)
    return surface if evaluated.is_evaluated and evaluated.data.polygons else None


def _strand_lengths(places: Array, starts: Array) -> Array:
    """`(frames, strands)` from `(frames, points, 3)`."""
    if not len(starts):
        return np.empty((len(places), 0))
    segments = lengths(np.diff(places, axis=1, prepend=places[:, :1]))
    segments[:, starts] = 0
    return np.add.reduceat(segments, starts, axis=1)


def _anchors(mesh: bpy.types.Mesh, vertices: Array, roots: Array) -> tuple[Array, Array]:
    """The nearest place on the surface to each root: three vertices, and their weights. Both are `(roots, 3)`."""
    triangles = read(mesh.loop_triangles, "vertices", 3, dtype=np.int32)
    places = vertices.tolist()
    tree = BVHTree.FromPolygons(places, triangles.tolist())
    corners, weights = np.zeros((len(roots), 3), np.int32), np.zeros((len(roots), 3), np.float32)
    for row, root in enumerate(roots.tolist()):
        nearest, _, triangle, _ = tree.find_nearest(root)
        if nearest is not None:
            corners[row] = own = triangles[triangle]
            weights[row] = barycentric_transform(
                nearest, *(places[each] for each in own), (1, 0, 0), (0, 1, 0), (0, 0, 1)
            )
    return corners, weights
