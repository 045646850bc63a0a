"""Find the set dressing that nothing can move and nothing reads, unless a script does."""

from typing import Any

import bpy

from .dependencies import Dependencies
from .forces import has_field
from .simulations import SCAFFOLD, objects_of


def dressing_of(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Plain meshes, empties and instances of them, with no animation, modifier, constraint or physics."""
    objects = [*objects_of(scene), *(each for each in scene.objects if SCAFFOLD in each)]
    dependencies = Dependencies(scene)
    evaluated = (each for each in dependencies.inputs(objects) if isinstance(each, bpy.types.Object))  # in any scene
    lively = dependencies.dependents([scene, *(each for each in evaluated if not _is_plain(each))])
    return set(objects) - dependencies.inputs(lively.intersection([scene, *objects]))


def can_change_shape(owner: bpy.types.Object) -> bool:
    if owner.type != "MESH":
        return owner.type not in ("EMPTY", "LIGHT", "CAMERA")
    return bool(owner.modifiers or owner.data.shape_keys or owner.data.animation_data or owner.parent)


def _is_plain(owner: Any) -> bool:
    if owner.type not in ("MESH", "EMPTY") or owner.instance_type not in ("NONE", "COLLECTION") or SCAFFOLD in owner:
        return False
    if owner.type == "MESH" and (owner.data.shape_keys or owner.data.animation_data):
        return False
    has_physics = owner.rigid_body or owner.rigid_body_constraint or has_field(owner)
    return not (owner.animation_data or owner.modifiers or owner.constraints or has_physics)
