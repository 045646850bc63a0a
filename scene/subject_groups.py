"""Look up the subjects that a limit or a waiver names together."""

from collections.abc import Collection

import bpy

from ..core.limits import ASSEMBLY, COLLECTION, is_pattern
from .joints import assemblies_of
from .simulations import caches_of


def groups_in(scene: bpy.types.Scene, names: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The members of each name that is a collection or an assembly. What an object is called means it alone."""
    if not (special := [name for name in names if is_pattern(name) or name.startswith((COLLECTION, ASSEMBLY))]):
        return {}
    groups: dict[str, Collection[bpy.types.Object]] = {}
    for collection in bpy.data.collections:
        if (name := COLLECTION + collection.name_full) in special:
            groups[name] = collection.all_objects
    if any(name.startswith(ASSEMBLY) for name in special):
        for assembly in assemblies_of(scene):
            members = {*assembly.joints, *assembly.bodies}
            groups |= {name: members for each in members if (name := ASSEMBLY + each.name_full) in special}
    caches = caches_of(scene)
    found = {}
    for name, objects in groups.items():
        subjects = {each.name_full for each in objects}
        subjects |= {cache.subject for cache in caches if cache.owner != scene and cache.owner.name_full in subjects}
        found[name] = tuple(sorted(subjects))
    taken = {each.name_full for each in (*bpy.data.objects, *bpy.data.collections)} | {each.subject for each in caches}
    return found | {name: (name,) for name in special if name in taken}
