"""What an artist has set and keyed in a scene, as plain values under the names that Blender's interface gives them."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import bpy

from ...cache_io.digests import Describer, digest
from ...scene.joints import all_fcurves
from ...scene.simulations import KINDS, objects_of
from .why import Curve, Described, Setting

SCENE = "Scene"

_OF_A_SCENE = ("frame_start", "frame_end", "camera", "use_gravity", "gravity", "rigidbody_world", "world")
_OF_A_RENDER = ("engine", "fps", "fps_base", "resolution_x", "resolution_y", "use_motion_blur", "use_simplify")
_PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "rotation_mode", "scale")
_OF_AN_OBJECT = (*_PLACEMENT, "parent", "parent_bone", "hide_render", "instance_collection", "soft_body")
_PHYSICS = {"rigid_body": "rigid body", "rigid_body_constraint": "joint", "field": "field", "collision": "collision"}
# What is shown, selected or derived, and where a bake lies, which a commit changes.
_LEFT_OUT = (
    *("rna_type", "name", "show_", "select", "active", "is_", "display", "open_", "use_pin_to_last", "matrix"),
    *("bake_directory", "bake_target", "cache_directory", "cache_frame_pause", "has_cache", "cache_type", "debug_"),
)
_DEEPEST = 3

Found = Iterator[tuple[str, Setting]]


def describe(scene: bpy.types.Scene) -> dict[str, Described]:
    """By subject: the scene itself, and each object."""
    describer = Describer()
    own = [*_some(scene, _OF_A_SCENE, ""), *_some(scene.render, _OF_A_RENDER, "")]
    found = {SCENE: _described([scene], own, {})}
    for owner in objects_of(scene):
        blocks = [owner, owner.data, getattr(owner.data, "shape_keys", None)]
        blocks += [each.settings for each in owner.particle_systems]
        found[owner.name_full] = _described([*filter(None, blocks)], _of_object(owner), _shapes(owner, describer))
    return found


def _described(blocks: list[Any], settings: Any, shapes: dict[str, str]) -> Described:
    """A property that has keys or a driver is given by those, and not by its value on the saved frame."""
    curves: dict[str, Curve] = {}
    count: Counter[tuple[str, int]] = Counter()
    for block in blocks:
        for curve in all_fcurves(block):
            name = f"{_name_of(block)} {curve.data_path}"
            count[name, curve.array_index] += 1  # several strips may have it
            curves[f"{name} {curve.array_index} {count[name, curve.array_index]}"] = _curve(block, curve)
    animated = {name for name, _ in count}
    return Described({name: each for name, each in settings if name not in animated}, curves, shapes)


def _of_object(owner: bpy.types.Object) -> Found:
    yield from _some(owner, _OF_AN_OBJECT, "")
    for name, title in _PHYSICS.items():
        part = getattr(owner, name)
        if part and getattr(part, "type", "") != "NONE" and getattr(part, "use", True):
            yield from _part(name, part, title, title)
    for modifier in owner.modifiers:
        title = "" if any(kind.is_fabric for kind in KINDS.get(modifier.type, ())) else modifier.name
        yield from _part(modifier.path_from_id(), modifier, f"modifier {modifier.name}", title)
        yield from _some(modifier, ("show_render",), modifier.name, modifier.path_from_id())
        yield from _node_inputs(modifier)
    yield "order", Setting("order of modifiers", ", ".join(owner.modifiers.keys()))
    for system in owner.particle_systems:
        yield from _all(system.settings, system.name)
    for holder in (owner, *(owner.pose.bones if owner.pose else ())):
        bone = "" if holder == owner else holder.name
        yield from _some(holder, _PLACEMENT, bone) if bone else ()
        for each in holder.constraints:
            title = f"{bone} {each.name}".strip()
            yield from _part(each.path_from_id(), each, f"constraint {title}", title)
    for key in owner.data.shape_keys.key_blocks if getattr(owner.data, "shape_keys", None) else ():
        yield from _some(key, ("value", "mute"), key.name)
    if owner.type in ("CAMERA", "LIGHT", "SPEAKER"):
        yield from _all(owner.data, "")
    yield "materials", Setting("materials", ", ".join(slot.name for slot in owner.material_slots) or "none")


def _shapes(owner: bpy.types.Object, describer: Describer) -> dict[str, str]:
    """Hashes of what is too large to list."""
    trees = {f"nodes of {each.name}": each.node_group for each in owner.modifiers if each.type == "NODES"}
    shapes = {name: digest(describer.value(tree)) for name, tree in trees.items()}
    if owner.data and owner.type not in ("CAMERA", "LIGHT", "SPEAKER"):
        shapes["mesh or weights" if owner.type == "MESH" else f"{owner.type.lower()} data"] = describer.value(
            owner.data
        )
    return shapes


def _part(name: str, struct: Any, label: str, title: str) -> Found:
    yield name, Setting(label, "", is_part=True)
    yield from _all(struct, title, part=name)


def _all(struct: Any, title: str, part: str = "", depth: int = 0) -> Found:
    names = ("frame_start", "frame_end") if isinstance(struct, bpy.types.PointCache) else _names(struct.__class__)
    return _some(struct, names, title, part, depth)


def _some(struct: Any, names: Any, title: str, part: str = "", depth: int = 0) -> Found:
    for name in names:
        value, about = getattr(struct, name), struct.bl_rna.properties[name]
        if isinstance(value, bpy.types.bpy_struct) and not isinstance(value, bpy.types.ID):
            inner = {"point_cache": "cache", "effector_weights": "field weight", "rigidbody_world": "rigid body"}
            if depth < _DEEPEST:
                yield from _all(value, f"{title} {inner.get(name, '')}".strip(), part=part, depth=depth + 1)
        elif not about.is_readonly:
            yield _address(struct, name, part), Setting(f"{title} {_label(about)}".strip(), _text(value, about))


def _node_inputs(modifier: Any) -> Found:
    tree = modifier.node_group if modifier.type == "NODES" else None
    for socket in tree.interface.items_tree if tree else ():
        if getattr(socket, "in_out", "") == "INPUT":
            if bpy.app.version >= (5, 2):
                value = getattr(getattr(modifier.properties.inputs, socket.identifier, None), "value", None)
                path = f"{modifier.path_from_id()}.properties.inputs.{socket.identifier}.value"
            else:
                value, path = modifier.get(socket.identifier), f'{modifier.path_from_id()}["{socket.identifier}"]'
            yield f"OBJECT {path}", Setting(f"{modifier.name} {socket.name}", _text(value))


def _curve(block: Any, curve: bpy.types.FCurve) -> Curve:
    label = curve.data_path
    with suppress(ValueError, KeyError, AttributeError):  # a custom property, or a path that leads nowhere
        path, _, name = curve.data_path.rpartition(".")
        holder = block.path_resolve(path) if path else block
        about = holder.bl_rna.properties[name]
        axes = "WXYZ" if about.subtype == "QUATERNION" else "RGBA" if "COLOR" in about.subtype else "XYZW"
        axis = axes[curve.array_index] if 0 < getattr(about, "array_length", 0) <= 4 else ""
        label = " ".join(filter(None, (getattr(holder, "name", "") if path else "", axis, _label(about))))
    keys = {round(key.co.x, 3): (key.co.y, key.interpolation, key.easing) for key in curve.keyframe_points}
    return Curve(label, keys, digest(Describer().value(curve)), bool(curve.driver))


def _address(struct: Any, name: str, part: str) -> str:
    """As an F-curve would name the property. Blender knows no path to some nested settings."""
    try:
        return f"{_name_of(struct.id_data)} {struct.path_from_id(name)}"
    except ValueError:
        return f"{part} {struct.bl_rna.identifier}.{name}"


def _name_of(block: Any) -> str:
    """Within one subject, which has one block of each type, but for its particles."""
    return f"{block.id_type} {block.name}" if isinstance(block, bpy.types.ParticleSettings) else block.id_type


@cache
def _names(kind: Any) -> list[str]:
    common = bpy.types.ID.bl_rna.properties.keys() if issubclass(kind, bpy.types.ID) else ()
    return [
        each.identifier
        for each in kind.bl_rna.properties
        if each.type != "COLLECTION" and not each.identifier.startswith(_LEFT_OUT)
        if each.identifier not in (*common, "animation_data", "properties", "cycles")
    ]


def _label(about: Any) -> str:
    words = (about.name or about.identifier.replace("_", " ")).lower()
    return words.removeprefix("enable ").removeprefix("use ").replace("self ", "self-")


def _text(value: Any, about: Any = None) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        is_angle = about is not None and about.unit == "ROTATION"
        return f"{math.degrees(value) + 0:.6g}°" if is_angle else f"{value + 0:.6g}"
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if isinstance(value, str) and about is not None and about.type == "ENUM" and value in about.enum_items:
        return about.enum_items[value].name
    if isinstance(value, str | int) or value is None:
        return str(value) if value not in (None, "") else "none"
    return f"({', '.join(_text(each, about) for each in (sorted(value) if isinstance(value, set) else value))})"
