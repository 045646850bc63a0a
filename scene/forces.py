"""Force fields and colliders, which act on a simulation without being named by it."""

from typing import Any

import bpy


def fields_among(objects: list[Any]) -> list[Any]:
    """The force fields, and the colliders too if any of those absorb a field."""
    owners = list(filter(has_field, objects))
    is_absorbed = any(field.use_absorption for each in owners for field in _fields(each))
    return owners + with_modifier(objects, "COLLISION") if is_absorbed else owners


def has_field(owner: bpy.types.Object) -> bool:
    return bool(_fields(owner))


def _fields(owner: bpy.types.Object) -> list[Any]:
    fields = [owner.field]
    for settings in (system.settings for system in owner.particle_systems):
        fields += [settings.force_field_1, settings.force_field_2]
    return [field for field in fields if field and field.type != "NONE"]


def with_modifier(objects: list[Any], kind: str) -> list[Any]:
    return [each for each in objects if any(modifier.type == kind for modifier in each.modifiers)]


def has_particle_field(block: Any) -> bool:
    """Whether these are the settings of particles that are force fields themselves."""
    fields = (block.force_field_1, block.force_field_2) if isinstance(block, bpy.types.ParticleSettings) else ()
    return any(field and field.type != "NONE" for field in fields)
