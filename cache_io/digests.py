"""Hash Blender data by the values that a user can set, whatever its type."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import bpy
import numpy as np

from ..scene.paths import absolute

# What is shown, selected or derived, and what other parts of the fingerprint cover.
_IGNORED = frozenset(
    [
        "rna_type",
        "name",
        "name_full",
        "id_data",
        "original",
        "users",
        "tag",
        "use_fake_user",
        "use_extra_user",
        "preview",
        "asset_data",
        "library",
        "override_library",
        "library_weak_reference",
        "color",
        "cycles",
        "display",
        "material_slots",
        "materials",
        "dimensions",
        "matrix",
        "matrix_world",
        "matrix_local",
        "matrix_basis",
        "motion_path",
        "animation_visualization",
        "light_linking",
        "lineart",
        "pass_index",
        "point_cache",
        "particles",
        "child_particles",
        "bakes",
        "bake_directory",
        "bake_target",
        "node_warnings",
        "panels",
        "execution_time",
        "cache_directory",
        "cache_type",
        "persistent_uid",
        "users_collection",
        "users_scene",
        "custom_shape",
    ]
)
_IGNORED_STARTS = (
    "select",
    "hide",
    "display_",
    "visible_",
    "active",
    "is_",
    "show_",
    "open_",
    "has_cache",
    "cache_frame_pause",
)
_KEPT = frozenset({"show_viewport", "is_active_output", "head_local", "tail_local", "type", "show_only_shape_key"})
_BY_NAME = (bpy.types.Object, bpy.types.Scene, bpy.types.Material, bpy.types.World)
_ARRAYS = ("vector", "color", "value")
_NEIGHBOURS = (bpy.types.Bone, bpy.types.PoseBone, bpy.types.Node, bpy.types.NodeLink, bpy.types.ShapeKey)
_KEY_FIELDS = {"co": 2, "handle_left": 2, "handle_right": 2} | dict.fromkeys(
    ("interpolation", "easing", "back", "amplitude", "period"), 1
)


class Describer:
    """Turns data into plain values. Objects that it merely refers to are given by name."""

    def __init__(self) -> None:
        self._known: dict[Any, str] = {}

    def value(self, value: Any, *, is_root: bool = False, within: tuple[Any, ...] = ()) -> Any:
        if isinstance(value, bpy.types.ID):
            if isinstance(value, _BY_NAME) and not is_root:
                return value.name_full
            if value not in self._known:
                self._known[value] = "itself"
                self._known[value] = digest(self._block(value))
            return self._known[value]
        if isinstance(value, bpy.types.bpy_struct):
            return self.struct(value, within=within)
        if isinstance(value, set):
            return sorted(value)
        if hasattr(value, "to_dict"):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, str | bytes) or not hasattr(value, "__len__"):
            return value
        return [self.value(item, within=within) for item in value]

    def timing(self, value: object) -> object:
        """Plain values that say when things happen, or for how long."""
        return value

    def _block(self, block: Any) -> Any:
        if isinstance(block, bpy.types.Collection):
            return sorted(each.name_full for each in block.all_objects)
        if isinstance(block, bpy.types.Mesh):
            weights = [[(group.group, group.weight) for group in vertex.groups] for vertex in block.vertices]
            faces = _array(block.polygons, "loop_start", 1)
            return (
                list(attributes(block)),
                faces,
                weights,
                self.value(block.shape_keys),
                self.value(block.animation_data),
            )
        if isinstance(block, bpy.types.Image | bpy.types.CacheFile):
            return _file_stamp(block)
        if isinstance(block, bpy.types.Light | bpy.types.Camera):
            return None  # it can carry something, but only by its object
        return self.struct(block)

    def struct(self, struct: Any, leaving_out: tuple[str, ...] = (), within: tuple[Any, ...] = ()) -> Any:
        """`within` are the structs that lead here. One that points at a neighbour gives only that one's name."""
        if struct in within or (
            isinstance(struct, _NEIGHBOURS) and any(isinstance(each, _NEIGHBOURS) for each in within)
        ):
            return getattr(struct, "name", None)
        if isinstance(struct, bpy.types.FCurve):
            return self._curve(struct)
        if isinstance(struct, bpy.types.ShapeKey):
            leaving_out = ("data", "points")
        within = (*within, struct)
        values = [
            self.value(getattr(struct, name), within=within)
            for name in _names(struct.__class__)
            if name not in leaving_out
        ]
        return values, list(self._extras(struct))

    def _extras(self, struct: Any) -> Iterator[Any]:
        """What `_names` cannot reach: custom properties, which hold a node modifier's inputs in 4.5, and bulk data."""
        if isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.NodesModifier):
            with suppress(TypeError):  # from 5.2 a modifier has none
                yield [(key, self.value(item)) for key, item in struct.items() if key not in ("cycles", "_RNA_UI")]
        if isinstance(struct, bpy.types.ShapeKey):
            yield _array(struct.data, "co", 3) if struct.data and hasattr(struct.data[0], "co") else None
        elif isinstance(struct, bpy.types.Bone):
            yield self.value(struct.matrix)
        elif isinstance(struct, bpy.types.NodeLink):
            yield struct.is_muted, struct.from_socket.identifier, struct.to_socket.identifier
        elif isinstance(struct, bpy.types.ParticleSystem) and struct.is_edited:
            yield [_array(each.hair_keys, "co_local", 3) for each in struct.particles]
        elif isinstance(struct, bpy.types.MeshCacheModifier):
            yield _file_stamp(struct)
        yield from self.value(_acting(struct))
        if not isinstance(struct, bpy.types.ID):
            yield getattr(struct, "name", None)

    def _curve(self, curve: bpy.types.FCurve) -> Any:
        if curve.data_path.startswith(_IGNORED_STARTS):
            return None
        shape = [_array(curve.keyframe_points, name, width) for name, width in _KEY_FIELDS.items()]
        rest = curve.modifiers, curve.driver, curve.group and curve.group.mute, _array(curve.sampled_points, "co", 2)
        return curve.data_path, curve.array_index, curve.mute, curve.extrapolation, shape, self.value(rest)


@cache
def _names(kind: Any) -> list[str]:
    """The properties that a user can set, and those that lead to more of them."""
    return [
        each.identifier
        for each in kind.bl_rna.properties
        if each.identifier in _KEPT
        or (
            each.identifier not in _IGNORED
            and not each.identifier.startswith(_IGNORED_STARTS)
            and (not each.is_readonly or each.type in ("POINTER", "COLLECTION"))
        )
    ]


def _acting(struct: Any) -> list[Any]:
    """Settings that are named like those of the display, and yet move things. Nothing, while they are not in use."""
    match struct:
        case bpy.types.NlaTrack(is_solo=True) | bpy.types.DynamicPaintSurface(is_active=False):
            return ["switched"]
        case bpy.types.Object(show_only_shape_key=True):
            return [struct.active_shape_key_index]
        case bpy.types.ExplodeModifier() | bpy.types.ParticleInstanceModifier():
            return [struct.show_unborn, struct.show_alive, struct.show_dead]
        case bpy.types.ColorRampElement():
            return [struct.color]
    return []


def attributes(geometry: Any) -> Iterator[tuple[str, str]]:
    for attribute in sorted(geometry.attributes, key=lambda each: each.name):
        name, kind = attribute.name, attribute.data_type
        if (
            attribute.data
            and kind != "STRING"
            and not name.startswith((".select", ".hide", ".uv_select", ".vs.", ".es."))
        ):
            field = next(field for field in _ARRAYS if hasattr(attribute.data[0], field))
            yield name, _array(attribute.data, field, attribute.data[0].bl_rna.properties[field].array_length or 1)


def _array(items: Any, name: str, width: int) -> str:
    if not len(items):
        return ""
    kind = items[0].bl_rna.properties[name].type
    values = np.empty(len(items) * width, {"FLOAT": np.float32, "BOOLEAN": bool}.get(kind, np.int32))
    items.foreach_get(name, values)
    return hashlib.sha256(values.tobytes()).hexdigest()


def _file_stamp(holder: Any) -> Any:
    """Its size and name: a carried copy has another folder and date."""
    path = absolute(holder.filepath, holder.id_data.library)
    return path.name, path.is_file() and path.stat().st_size


def digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode(errors="backslashreplace")).hexdigest()[:20]
