"""Make a bake with keyed physics settings repeatable.

Blender 4.5 and 5.2 let a simulation wait for the places of its object, colliders and fields, but not for their keyed
settings. So now and then it gets those of the frame before. A driver does wait for keys, and a place for its drivers.
"""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..scene.joints import all_fcurves, is_animated

_SETTINGS = ("field.", "collision.", "soft_body.")
_OF_CLOTH = ("].settings.", "].collision_settings.")


@contextmanager
def settings_keyed_first(scene: bpy.types.Scene, simulated: Collection[Any]) -> Iterator[None]:
    """`simulated` are the owners of the simulations."""
    gravity = {each.data_path for each in _keys(scene) if each.data_path in ("gravity", "use_gravity")}
    with ExitStack() as stack:
        for owner in (each for each in scene.objects if not each.library):
            awaited = sorted(gravity) if owner in simulated else []
            if awaited or any(_is_setting(each.data_path) for each in _keys(owner)):
                stack.enter_context(_waiting(owner, scene, awaited))
        yield


def _keys(block: Any) -> list[Any]:
    return [curve for curve in all_fcurves(block) if not curve.driver]


def _is_setting(path: str) -> bool:
    return path.startswith(_SETTINGS) or any(each in path for each in _OF_CLOTH)


@contextmanager
def _waiting(owner: bpy.types.Object, scene: bpy.types.Scene, paths: list[str]) -> Iterator[None]:
    """Drive a rotation that the object does not use. It also waits for these properties of the scene."""
    is_euler = owner.rotation_mode not in ("QUATERNION", "AXIS_ANGLE")
    unused = "delta_rotation_quaternion" if is_euler else "delta_rotation_euler"
    with ExitStack() as stack:
        if not is_animated(owner, unused):
            if not owner.animation_data:
                stack.callback(owner.animation_data_clear)
            stack.callback(setattr, owner, unused, getattr(owner, unused).copy())
            driver = owner.driver_add(unused, 1).driver
            stack.callback(owner.driver_remove, unused, 1)
            driver.expression = "0"
            for path in paths:
                target = driver.variables.new().targets[0]
                target.id_type, target.id, target.data_path = (
                    "SCENE",
                    scene,
                    f"{path}[0]" if path == "gravity" else path,
                )
        yield
