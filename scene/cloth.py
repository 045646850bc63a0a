"""A cloth's pins, and the carrier that they should follow."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .as_rendered import modifiers_from
from .simulations import SCAFFOLD, Cache, Simulation

# Blender fixes a vertex when the fourth power of its pin weight reaches 0.999. Below that, a spring only draws it.
_PINNED_WEIGHT = 0.999**0.25
_WEIGHT_MODIFIERS = {"VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY", "DYNAMIC_PAINT", "NODES"}


def pins_of(cloth: Simulation, mesh: bpy.types.Mesh) -> NDArray[np.intp]:
    """The indices of the fully pinned vertices of an evaluated mesh."""
    group = cloth.owner.vertex_groups.find(cloth.settings.settings.vertex_group_mass)
    pins = [
        vertex.index
        for vertex in (mesh.vertices if group >= 0 else ())
        if any(member.group == group and member.weight >= _PINNED_WEIGHT for member in vertex.groups)
    ]
    return np.array(pins, np.intp)


def pins_can_change(cloth: Simulation) -> bool:
    return any(modifier.type in _WEIGHT_MODIFIERS for modifier in _before(cloth))


def carriers_of(cloth: Simulation) -> list[str]:
    """What moves the pins, in the user's words."""
    owner = cloth.owner
    carriers = []
    for modifier in _before(cloth):
        target = getattr(modifier, "object", None) or getattr(modifier, "target", None)
        if isinstance(target, bpy.types.Object):
            carriers.append(f"{modifier.type.lower().replace('_', ' ')} {target.name_full}")
    if owner.parent:
        carriers.append(f"parent {owner.parent.name_full}")
    if owner.data.shape_keys:
        carriers += [f"shape key {key.name}" for key in owner.data.shape_keys.key_blocks[1:]]
    if owner.animation_data or owner.constraints:
        carriers.append("its own animation")
    return carriers


def carried_twin(scene: bpy.types.Scene, cloth: Cache) -> AbstractContextManager[bpy.types.Object]:
    """A copy of the object that stops short of its cloth. Its vertices are where the carrier puts the pins."""
    return twin_of(scene, cloth.owner, {modifier.name for modifier in modifiers_from(cloth)})


@contextmanager
def twin_of(scene: bpy.types.Scene, owner: bpy.types.Object, dropped: set[str]) -> Iterator[bpy.types.Object]:
    """A copy of the object that does not render, without these modifiers."""
    twin = owner.copy()
    try:
        for collection in twin.users_collection:  # a copy joins the rigid-body world by itself
            collection.objects.unlink(twin)
        for modifier in list(twin.modifiers):
            if modifier.name in dropped or modifier.type in ("COLLISION", "PARTICLE_SYSTEM"):
                twin.modifiers.remove(modifier)
        twin[SCAFFOLD] = True
        twin.hide_viewport, twin.hide_render = False, True
        scene.collection.objects.link(twin)
        yield twin
    finally:
        bpy.data.objects.remove(twin)


def _before(cloth: Simulation) -> list[Any]:
    stack = list(cloth.owner.modifiers)
    return [modifier for modifier in stack[: -len(modifiers_from(cloth))] if modifier.show_viewport]
