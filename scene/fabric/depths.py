"""How deep a mesh goes into or through another, or through itself."""

from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.arrays import Array, Floats, Ints, Mask
from .cuts import Meeting, meeting_of, overlaps
from .meshes import Mesh, closest, normals_of, spread
from .regions import Regions

_WEIGHED_REGIONS, _SAMPLES = 8, 16
_LAYERS = 4  # that a ray passes on its way to the one that was crossed


class Crossing(NamedTuple):
    """`places` `(n, 3)` lie on the surface that was crossed, each with the depth of the fault there."""

    triangles: Ints  # of the mesh, that cross or lie beyond
    places: Floats
    depths: Floats


def crossing_of(
    mesh: Mesh, other: Mesh, counts: Mask, theirs_count: Mask, *, is_solid: bool = False, strays: Ints | None = None
) -> Crossing | None:
    """Only vertices that are set in `counts`, and in `theirs_count` for the other mesh, are at fault.

    What lies inside a mesh that `is_solid` has crossed it. `strays` are vertices known to have done so.
    """
    meeting = meeting_of(mesh, other)
    pairs = meeting.pairs if meeting else np.empty((0, 2), np.int64)
    counted = counts[mesh.triangles[pairs[:, 0]]].all(axis=1) & theirs_count[other.triangles[pairs[:, 1]]].all(axis=1)
    strays = np.empty(0, np.int64) if strays is None else strays
    if not counted.any() and not len(strays):
        return None

    regions = Regions(mesh, meeting.cuts if meeting else None, counts)
    astray = regions.astray(regions.areas) if mesh is other else _beyond(regions, mesh, other, is_solid)
    astray[regions.of_vertex[strays]] = True
    in_faces = np.bincount(mesh.triangles.ravel(), minlength=len(counts)) > 0
    beyond = np.flatnonzero(astray[regions.of_vertex] & counts & in_faces)
    if meeting and mesh is other:
        places, depths = mesh.vertices[beyond].astype(float), _behind_own_layer(mesh, beyond, regions, meeting)
    else:
        places, faces, depths = other.nearest(mesh.vertices[beyond])
        kept = theirs_count[other.triangles[faces]].all(axis=1)
        beyond, places, depths = beyond[kept], places[kept], depths[kept]

    is_beyond = np.isin(np.arange(len(counts)), beyond)
    triangles = np.union1d(pairs[counted, 0], np.flatnonzero(is_beyond[mesh.triangles].all(axis=1)))
    if meeting:
        # The line of a crossing shows even where its deepest place does not, so it takes its region's depth.
        deepest = np.zeros(len(astray))
        np.maximum.at(deepest, regions.of_vertex[beyond], depths)
        along = deepest[regions.of_vertex[mesh.triangles[pairs[:, 0]]]].max(axis=1)
        along = np.maximum(along, overlaps(mesh.corners(pairs[:, 0]), other.corners(pairs[:, 1])))
        along = along if mesh is other else np.maximum(along, _bulges(other, meeting))
        for cuts in (meeting.cuts, meeting.stabs):
            kept = counted[cuts.pairs]
            places, depths = np.vstack([places, cuts.places[kept]]), np.append(depths, along[cuts.pairs[kept]])
    return Crossing(triangles, places, depths) if len(depths) else None


def _beyond(regions: Regions, mesh: Mesh, other: Mesh, is_solid: bool) -> Mask:
    """The mesh belongs on the side where it takes the most room, so a wide, shallow dip is not taken for its home."""

    def room(vertices: Ints) -> float:
        points = mesh.vertices[vertices[spread(len(vertices), _SAMPLES)]]
        is_inside = is_solid and sum(map(other.encloses, points)) > len(points) / 2
        return -1.0 if is_inside else float(other.nearest(points)[2].mean())

    rooms = regions.largest(_WEIGHED_REGIONS, room)
    return regions.astray(regions.areas * (rooms + 1e-9)) | (rooms < 0)


def _bulges(other: Mesh, meeting: Meeting) -> Floats:
    """`(pairs,)`: where a fine mesh bulges through the middle of one coarse triangle, the depth of that middle."""
    pairs, stabs = meeting.pairs, meeting.stabs
    _, of_pair = np.unique(pairs[:, 0], return_inverse=True)
    middles = np.zeros((of_pair.max() + 1, 3))
    np.add.at(middles, of_pair[stabs.pairs], stabs.places)
    stabbed = np.bincount(of_pair[stabs.pairs], minlength=len(middles))
    middles /= np.maximum(stabbed, 1)[:, None]
    theirs = other.corners(pairs[:, 1])
    in_front = np.einsum("nk,nk->n", middles[of_pair] - theirs[:, 0], normals_of(theirs)) > 0
    is_inside = (stabbed > 0) & (np.bincount(of_pair, in_front) == 0)
    depths = np.zeros(len(middles))
    depths[is_inside] = other.nearest(middles[is_inside])[2]
    return depths[of_pair]


def _behind_own_layer(mesh: Mesh, beyond: Ints, regions: Regions, meeting: Meeting) -> Floats:
    """`(beyond,)`: the distance along each vertex's normal to a region that its own has crossed.

    The nearest face would be the vertex's own, or that of the other shell of a solidified cloth.
    """
    if not len(beyond):
        return np.empty(0)
    of_face = regions.of_vertex[mesh.triangles]
    own, theirs = of_face[meeting.pairs[:, 0]], of_face[meeting.pairs[:, 1]]
    crossed = set(zip(own.repeat(3, axis=1).ravel().tolist(), np.tile(theirs, 3).ravel().tolist(), strict=True))
    faces = np.flatnonzero(np.isin(mesh.triangles, beyond).any(axis=1))
    normals = np.zeros((len(mesh.vertices), 3))
    np.add.at(normals, mesh.triangles[faces], normals_of(mesh.corners(faces))[:, None])
    gap = 1e-5 * float(np.abs(mesh.box).max())  # the tree works in single precision

    def reach(vertex: int, way: Array, most: float) -> float:
        start, direction, gone = Vector(mesh.vertices[vertex].tolist()), Vector(way.tolist()).normalized(), gap
        for _ in range(_LAYERS):
            _, _, face, distance = mesh.tree.ray_cast(start + gone * direction, direction, max(most - gone, 0))
            if face is None:
                break
            if any((regions.of_vertex[vertex], each) in crossed for each in of_face[face]):
                return float(gone + distance)
            gone += distance + gap
        return most

    # The line of the crossing lies on the other layer too, so no vertex is farther from that layer than from the line.
    depths = closest(mesh.vertices[beyond], meeting.cuts.places)[0]
    for row, vertex in enumerate(beyond.tolist()):
        depths[row] = reach(vertex, -normals[vertex], reach(vertex, normals[vertex], depths[row]))
    return depths
