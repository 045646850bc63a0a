"""Plain objects that play what Blender's exporters lose or double. Only for a worker.

They write nothing of the instances and points that nodes make, nor of a text or a bevelled curve in one format or the
other. What comes and goes, as particles do, is shown all the time by the importers. So all the pieces that such a
subject has of one type are joined, in the world's space, and one object takes that shape at each moment.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from ...scene.shapes import read
from .pieces import owner_of, piece_of

Shape = dict[str, Array]  # "sizes" of faces or curves, a mesh's "corners", and attributes by their names

_DATA = {"MESH": "meshes", "CURVES": "hair_curves", "POINTCLOUD": "meshes"}
_POLY, _CATMULL_ROM = 1, 0
_RADII = {"CURVES": 0.005, "POINTCLOUD": 0.01}  # what is rendered where there is no attribute
# Each attribute's type, its domain, and the property that holds its values.
_ATTRIBUTES = {
    "position": ("FLOAT_VECTOR", "POINT", "vector"),
    "radius": ("FLOAT", "POINT", "value"),
    "curve_type": ("INT8", "CURVE", "value"),
    "material_index": ("INT", "FACE", "value"),
    "sharp_face": ("BOOLEAN", "FACE", "value"),
    "UVMap": ("FLOAT2", "CORNER", "vector"),
}


class StandIns:
    """`keep` each moment of these subjects, by its number. Then they can be `playing`."""

    def __init__(self, subjects: Iterable[str], types: Iterable[str], folder: Path) -> None:
        self._subjects, self._types, self._folder = {*subjects}, {*types}, folder
        self._shapes: dict[tuple[str, str], dict[int, Path]] = defaultdict(dict)
        self._materials: dict[str, list[Any]] = defaultdict(list)

    def keep(self, number: int, depsgraph: Any) -> None:
        parts: dict[tuple[str, str], list[Shape]] = defaultdict(list)
        for instance in depsgraph.object_instances:
            is_wanted = owner_of(instance).name_full in self._subjects and instance.object.type in self._types
            if is_wanted and (piece := piece_of(instance)):
                shape = _read(instance.object, self._materials[piece.subject])
                parts[piece.subject, piece.type].append({**shape, "position": piece.points.astype(np.float32)})
        for key, own in parts.items():
            shape = _joined(own)
            digest = hashlib.sha1(b"".join(map(np.ndarray.tobytes, shape.values())), usedforsecurity=False)
            self._shapes[key][number] = path = self._folder / f"{digest.hexdigest()}.npz"
            if not path.exists():
                np.savez(path, **shape)

    @contextmanager
    def playing(self, scene: Any, collection: Any, times: list[float]) -> Iterator[None]:
        moving = {}
        for (subject, kind), shapes in self._shapes.items():
            stand_in = self._new(subject, kind)
            collection.objects.link(_as_points(stand_in) if kind == "POINTCLOUD" else stand_in)
            _fill(stand_in, next(iter(shapes.values())))
            if len(shapes) < len(times) or len({*shapes.values()}) > 1:
                stand_in.modifiers.new("Moves", "NODES")  # without any modifier, an exporter writes one moment
                moving[stand_in] = shapes

        def show_moment(*_: object) -> None:
            number = int(np.abs(np.subtract(times, scene.frame_float)).argmin())
            for stand_in, shapes in moving.items():
                _fill(stand_in, shapes.get(number))

        bpy.app.handlers.frame_change_pre.append(show_moment)
        try:
            yield
        finally:
            bpy.app.handlers.frame_change_pre.remove(show_moment)

    def _new(self, subject: str, kind: str) -> Any:
        name = f"{subject} {kind.lower()}"
        data = getattr(bpy.data, _DATA[kind]).new(name)
        for material in self._materials[subject]:
            data.materials.append(material)
        return bpy.data.objects.new(name, data)


def _as_points(vertices: Any) -> Any:
    """A point cloud that follows a mesh's vertices. In Blender 4.5, Python cannot change a cloud's size."""
    name, vertices.name = vertices.name, "Vertices"
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = ("GeometryNodeObjectInfo", "GeometryNodeInputRadius", "GeometryNodeMeshToPoints", "NodeGroupOutput")
    source, radius, points, output = map(tree.nodes.new, kinds)
    source.inputs["Object"].default_value = vertices
    tree.links.new(source.outputs["Geometry"], points.inputs["Mesh"])
    tree.links.new(radius.outputs[0], points.inputs["Radius"])
    tree.links.new(points.outputs[0], output.inputs[0])
    cloud = bpy.data.objects.new(name, bpy.data.pointclouds.new(name))
    cloud.data.materials.append(vertices.data.materials[0])
    cloud.modifiers.new("Points", "NODES").node_group = tree
    return cloud


def _read(shown: Any, materials: list[Any]) -> Shape:
    """All but the places of its points. Its materials join those of its subject."""
    data = shown.data
    own = [slot.material and slot.material.original for slot in shown.material_slots] or [None]
    materials += [each for each in dict.fromkeys(own) if each not in materials]
    if shown.type == "MESH":
        slots = read(data.polygons, "material_index", dtype=np.int32).clip(0, len(own) - 1)
        uvs = next((each.uv for each in data.uv_layers if each.active_render), None)
        return {
            "sizes": read(data.polygons, "loop_total", dtype=np.int32),
            "corners": read(data.loops, "vertex_index", dtype=np.int32),
            "material_index": np.array([*map(materials.index, own)], np.int32)[slots],
            "sharp_face": ~read(data.polygons, "use_smooth", dtype=bool),
            "UVMap": read(uvs, "vector", 2) if uvs else np.zeros((len(data.loops), 2), np.float32),
        }
    radii, scale = data.attributes.get("radius"), np.float32(shown.matrix_world.median_scale)
    radius = scale * (read(radii.data, "value") if radii else np.full(len(data.points), _RADII[shown.type], np.float32))
    if shown.type == "POINTCLOUD":
        return {"radius": radius}
    types = data.attributes.get("curve_type")
    kinds = read(types.data, "value", dtype=np.int32) if types else np.full(len(data.curves), _CATMULL_ROM, np.int32)
    sizes = read(data.curves, "points_length", dtype=np.int32)
    return {"sizes": sizes, "radius": radius, "curve_type": kinds.clip(_CATMULL_ROM, _POLY)}


def _joined(parts: list[Shape]) -> Shape:
    before = 0
    for part in parts:
        if "corners" in part:
            part["corners"] += before
        before += len(part["position"])
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _fill(stand_in: Any, path: Path | None) -> None:
    """With no path, it is left empty."""
    data, shape = stand_in.data, {}
    if path:
        with np.load(path) as file:
            shape = dict(file)
    if stand_in.type == "CURVES":
        data.remove_curves()
        if shape:
            data.add_curves(shape["sizes"].tolist())
    else:
        data.clear_geometry()
        data.vertices.add(len(shape.get("position", ())))
        if "corners" in shape:
            _add_faces(data, shape)
    for name in shape.keys() & _ATTRIBUTES.keys():
        kind, domain, values = _ATTRIBUTES[name]
        attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
        attribute.data.foreach_set(values, shape[name].ravel())
    data.update_tag()


def _add_faces(mesh: Any, shape: Shape) -> None:
    mesh.loops.add(len(shape["corners"]))
    mesh.polygons.add(len(shape["sizes"]))
    mesh.loops.foreach_set("vertex_index", shape["corners"])
    mesh.polygons.foreach_set("loop_start", shape["sizes"].cumsum(dtype=np.int32) - shape["sizes"])
    mesh.update(calc_edges=True)
