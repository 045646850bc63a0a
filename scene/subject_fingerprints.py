"""Fingerprints of what an animator may have changed in a file, by subject: an object, or another animated thing."""

import hashlib
from typing import Any

import bpy
import numpy as np

from .compat import fcurves

_OTHER_KINDS = {"materials": "Material", "worlds": "World", "node_groups": "Nodes", "scenes": "Scene"}
_TRANSFORMS = ("location", "rotation_euler", "rotation_quaternion", "scale")
_KEY_FIELDS = {"co": 2, "handle_left": 2, "handle_right": 2, "back": 1, "amplitude": 1, "period": 1}


def animated_blocks() -> dict[tuple[str, str], Any]:
    """Every local data-block that can have an action, by subject and role. An object's data belongs to the object."""
    blocks: dict[tuple[str, str], Any] = {}
    for each in bpy.data.objects:
        roles = {"object": each, "data": each.data, "shape keys": getattr(each.data, "shape_keys", None)}
        blocks |= {(each.name, role): block for role, block in roles.items()}
    for kind, label in _OTHER_KINDS.items():
        for each in getattr(bpy.data, kind):
            roles = {"settings": each, "nodes": getattr(each, "node_tree", None)}
            blocks |= {(f"{label}:{each.name}", role): block for role, block in roles.items()}
    return {key: block for key, block in blocks.items() if hasattr(block, "animation_data") and not block.library}


def action_print(block: Any) -> str:
    """Of the motion alone: renaming an action, or selecting its keys, changes nothing."""
    digest = hashlib.sha256()
    for curve in sorted(fcurves(block), key=lambda each: (each.data_path, each.array_index)):
        keys = curve.keyframe_points
        digest.update(repr((curve.data_path, curve.array_index, curve.mute, curve.extrapolation)).encode())
        digest.update(repr([_settings(modifier) for modifier in curve.modifiers]).encode())
        for name, width in _KEY_FIELDS.items():
            digest.update(_values(keys, name, width, np.float32))
        for name in ("interpolation", "easing"):
            digest.update(_values(keys, name, 1, np.int32))
        digest.update(_values(curve.sampled_points, "co", 2, np.float32))
    return digest.hexdigest()


def fixed_aspects(scene: bpy.types.Scene) -> dict[str, dict[str, Any]]:
    """What an action cannot carry. An aspect that is animated is left out, since it only tells the current frame."""
    aspects = {each.name: _object_aspects(each) for each in bpy.data.objects if not each.library and each.users}
    timing = {"frame range": (scene.frame_start, scene.frame_end), "frame rate": scene.render.fps}
    return {**aspects, f"Scene:{scene.name}": timing}


def _object_aspects(thing: bpy.types.Object) -> dict[str, Any]:
    animation = thing.animation_data
    drivers, tracks = (animation.drivers, animation.nla_tracks) if animation else ((), ())
    moving = {(curve.data_path, curve.array_index) for curve in (*fcurves(thing), *drivers)}
    aspects = {
        "parent": thing.parent.name if thing.parent else "",
        "list of modifiers": [each.type for each in thing.modifiers],
        "list of constraints": [each.type for each in thing.constraints],
        "set of drivers": sorted((each.data_path, each.array_index, each.driver.expression) for each in drivers),
        "NLA stack": [(strip.name, strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips],
    }
    for path in () if tracks else _TRANSFORMS:
        for index, value in enumerate(getattr(thing, path)):
            if (path, index) not in moving:
                aspects[f"{path}[{index}]"] = round(value, 5)
    if thing.type == "MESH" and not thing.data.library:
        aspects["mesh"] = hashlib.sha256(_values(thing.data.vertices, "co", 3, np.float32)).hexdigest()
    return aspects


def _values(items: Any, name: str, width: int, dtype: Any) -> bytes:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.tobytes()


def _settings(modifier: Any) -> list[Any]:
    plain = (each for each in modifier.bl_rna.properties if each.type in ("BOOLEAN", "INT", "FLOAT", "ENUM"))
    names = [each.identifier for each in plain if each.identifier not in ("active", "show_expanded")]
    return [np.array(getattr(modifier, name)).tolist() for name in names]
