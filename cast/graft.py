"""Replace a rigged body's head by a finer one, stitch the neck, and set the eyes."""

from collections import defaultdict
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from scipy import ndimage
from scipy.spatial import KDTree

from ..checks.identity import Picture, bounds
from ..core.arrays import Floats, Mask
from ..core.errors import BadInput
from ..scene import mesh_files
from . import figure, meshes, paint, parts
from .landmarks import EYES

_BODY_CUT, _HEAD_CUT = 0.002, 0.008  # Above the neck's landmark, in figure units.
_NECK_BLEND = 0.035
_EYE_RADIUS = 0.3  # Of the distance between the eyes.
_EYE_SUNK = 0.85  # Of its radius.


def graft(body: Object, head: Object, front: Picture, points: parts.Points) -> list[Object]:
    """The body with its new head, and the eyes if it has any. Both come in figure units, and the body is rigged."""
    neck, mask = points["neck"][1], parts.head_mask(front, points)
    with meshes.editing(body) as mesh:
        _cut_off_head(mesh, neck + _BODY_CUT, mask)
        stump = [corner.vert for ring in _rings(mesh, neck + _BODY_CUT) for corner in ring]
        stump_points = np.array([vertex.co for vertex in stump])
        stump_weights = np.zeros((len(stump), len(body.vertex_groups)))
        for row, vertex in zip(stump_weights, stump, strict=True):
            weights = vertex[mesh.verts.layers.deform.active]
            row[weights.keys()] = weights.values()
    with meshes.editing(head) as mesh:
        _bisect(mesh, neck + _HEAD_CUT, clear_inner=True)
        depths = [corner.vert.co.y for ring in _rings(mesh, neck + _HEAD_CUT) for corner in ring]
        if not stump or not depths:
            raise BadInput("The body and the head do not meet at the neck. Check the neck's landmark.")
        shift = (stump_points[:, 1].min() + stump_points[:, 1].max() - min(depths) - max(depths)) / 2
        mesh.transform(Matrix.Translation((0, shift, 0)))
    eyes = [_eyes(head, front, mask, points)] if all(name in points for name in EYES) else []
    names = [group.name for group in body.vertex_groups]
    skull = np.equal(names, "Head")
    distance, nearest = KDTree(stump_points).query(mesh_files.geometry([head])[0])
    share = np.clip(distance / _NECK_BLEND, 0, 1)[:, None]
    meshes.bind(head, body.parent, names, share * skull + (1 - share) * stump_weights[nearest])
    for pair in eyes:
        meshes.bind(pair, body.parent, ["Head"], np.ones((len(pair.data.vertices), 1)))
    with meshes.editing(meshes.join([body, head])) as mesh:
        _close(mesh, _rings(mesh, neck + _BODY_CUT), _rings(mesh, neck + _HEAD_CUT))
        bmesh.ops.triangulate(mesh, faces=mesh.faces)
    return [body, *eyes]


def _bisect(mesh: Any, height: float, *, clear_inner: bool = False) -> None:
    everything = [*mesh.verts, *mesh.edges, *mesh.faces]
    plane = {"plane_co": (0, 0, height), "plane_no": (0, 0, 1)}
    bmesh.ops.bisect_plane(mesh, geom=everything, dist=1e-6, clear_inner=clear_inner, **plane)


def _cut_off_head(mesh: Any, height: float, head: Mask) -> None:
    """Delete each piece above the cut that lies on the head in the front view. A raised arm stays."""
    _bisect(mesh, height)
    above = {face for face in mesh.faces if face.calc_center_median().z > height}
    near_head = ndimage.binary_dilation(head, iterations=max(1, len(head) // 100))
    while above:
        piece = [above.pop()]
        for face in piece:
            touching = {other for edge in face.edges for other in edge.link_faces} & above
            above -= touching
            piece += touching
        centres = np.array([face.calc_center_median().xz for face in piece])
        rows, columns = figure.to_pixels(centres, head.shape).round().astype(int).clip(0, np.subtract(head.shape, 1)).T
        if near_head[rows, columns].mean() > 0.3:
            bmesh.ops.delete(mesh, geom=piece, context="FACES")


def _rings(mesh: Any, height: float) -> list[list[Any]]:
    """The holes at a height, longest first. Each is a list of face corners that start its edges, in their order."""
    leaving = defaultdict(list)
    for edge in mesh.edges:
        if edge.is_boundary and all(abs(vertex.co.z - height) < 1e-5 for vertex in edge.verts):
            leaving[edge.link_loops[0].vert].append(edge.link_loops[0])
    rings = []
    for vertex in list(leaving):
        ring = []
        while leaving[vertex]:
            ring.append(leaving[vertex].pop())
            vertex = ring[-1].link_loop_next.vert
        if len(ring) > 2:
            rings.append(ring)
    return sorted(rings, key=lambda ring: -sum(corner.edge.calc_length() for corner in ring))


def _close(mesh: Any, below: list[list[Any]], above: list[list[Any]]) -> None:
    """Stitch each hole to the nearest across the gap (a neck, a plait), and cap any that has no partner."""

    def middle(ring: list[Any]) -> Floats:
        return np.mean([corner.vert.co for corner in ring], axis=0)

    while below and above:
        lower = below.pop(0)
        nearest = int(np.argmin([np.linalg.norm(middle(ring) - middle(lower)) for ring in above]))
        _stitch(mesh, lower, above.pop(nearest))
    for ring in below + above:
        for corner in ring[1:-1]:
            _add_triangle(mesh, corner, ring[0].vert)


def _stitch(mesh: Any, lower: list[Any], upper: list[Any]) -> None:
    """Zip two rings together, always taking the shorter diagonal. Their edges run in opposite directions."""
    start = min(range(len(upper)), key=lambda index: (upper[index].vert.co - lower[0].vert.co).length)
    lower, upper = lower[::-1], upper[start:] + upper[:start]
    low, high = lower[-1].vert, upper[0].vert
    while lower or upper:
        ahead_low = (lower[-1].link_loop_next.vert.co - high.co).length if lower else np.inf
        ahead_high = (upper[-1].vert.co - low.co).length if upper else np.inf
        if ahead_low <= ahead_high:
            _add_triangle(mesh, corner := lower.pop(), high)
            low = corner.link_loop_next.vert
        else:
            _add_triangle(mesh, corner := upper.pop(), low)
            high = corner.vert


def _add_triangle(mesh: Any, corner: Any, apex: Any) -> None:
    """A face on the open side of a corner's edge, which carries on that edge's material and colours."""
    following = corner.link_loop_next
    vertices = (following.vert, corner.vert, apex)
    if len(set(vertices)) == 3 and not mesh.faces.get(vertices):
        face = mesh.faces.new(vertices, corner.face)
        for own, source in zip(face.loops, (following, corner, corner), strict=True):
            own.copy_from(source)


def _eyes(head: Object, front: Picture, mask: Mask, points: parts.Points) -> Object:
    """Two balls that stand a little proud of the face and bear the drawn eyes."""
    marks = points["left_eye"], points["right_eye"]
    radius = max(_EYE_RADIUS * float(np.linalg.norm(marks[0] - marks[1])), 0.002)
    eyes = bpy.data.objects.new("Eyes", bpy.data.meshes.new("Eyes"))
    bpy.context.scene.collection.objects.link(eyes)
    bpy.context.view_layer.update()
    rows, columns = bounds(mask)
    face = paint.without_outline(front)[rows, columns]
    face[..., 3] = 1
    with meshes.editing(eyes) as mesh:
        for x, z in marks:
            hit, place, normal, _ = head.ray_cast((x, -10, z), (0, 1, 0))
            if not hit:
                _, place, normal, _ = head.closest_point_on_mesh((x, 0, z))
            centre = Matrix.Translation(place - Vector(normal) * _EYE_SUNK * radius)
            pole_forward = Matrix.Rotation(np.pi / 2, 4, "X")
            bmesh.ops.create_uvsphere(mesh, u_segments=10, v_segments=8, radius=radius, matrix=centre @ pole_forward)
        uvs = mesh.loops.layers.uv.new()
        for corner in (corner for each in mesh.faces for corner in each.loops):
            row, column = figure.to_pixels(np.array(corner.vert.co.xz), front.shape) + 0.5
            corner[uvs].uv = (column - columns.start) / face.shape[1], (rows.stop - row) / len(face)
    eyes.data.shade_smooth()
    meshes.paint(eyes.data, face)
    return eyes
