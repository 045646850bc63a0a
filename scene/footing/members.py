"""Which objects make up a character, and which are its terrain."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import bpy

from ...core.errors import BadInput
from ..joints import is_simulated
from ..simulations import caches_of
from .controls import HOLDS, bone_holding, carrier_of, live_constraints, targets_of
from .shot import rendered_objects
from .spaces import metres_per_unit

_TERRAIN = re.compile(r"terrain|ground(?<!background)(?<!foreground)|floor|landscape|stair|steps|slope|ramp", re.I)
_GROWTH = re.compile(r"grass|foliage|weed|plant|cover", re.I)
_HAND = re.compile(r"hand|wrist|weapon", re.I)
_SMALLEST_PLATFORM = 0.5  # metres
_FABRIC = {"CLOTH", "SOFT_BODY"}
_DEFORMS = {"ARMATURE", "MESH_DEFORM", "SURFACE_DEFORM", "LATTICE", "HOOK"}


def named(items: Any, name: str, kind: str) -> Any:
    """The object or bone that the user means. Letter case only matters where it tells two apart."""
    matches = [each for each in items if each.name == name] or [
        each for each in items if each.name.casefold() == name.strip().casefold()
    ]
    if len(matches) == 1:
        return matches[0]
    close = get_close_matches(name, [each.name for each in items], 3, 0.5)
    raise BadInput(f"There is no {kind} called {name}." + (f" Did you mean {' or '.join(close)}?" if close else ""))


def find_rig(scene: bpy.types.Scene, name: str) -> bpy.types.Object:
    """The named armature, or else the only one that deforms anything, or else the only one."""
    rigs = [each for each in scene.objects if each.type == "ARMATURE"]
    if not rigs:
        raise BadInput("The scene has no armature. The solver moves a rigged character: add or link one.")
    if name:
        rigs = [named(rigs, name, "armature")]
    rigs = [rig for rig in rigs if _skinned(scene, rig)] or [rig for rig in rigs if _body(scene, rig)] or rigs
    if len(rigs) > 1:
        raise BadInput(f"The scene has several armatures: {_list(rigs)}. Name the rig to move.")
    rig = rigs[0]
    if rig.library:
        raise BadInput(f"{rig.name} is linked, so it can take no layer. Make a library override of it.")
    if rig.data.pose_position == "REST":
        raise BadInput(f"{rig.name} is in Rest Position, so it has no performance. Set it to Pose Position.")
    return rig


def find_members(scene: bpy.types.Scene, rig: bpy.types.Object, extra: Iterable[Any]) -> set[bpy.types.Object]:
    """The rig, its IK empties, `extra`, and all that hangs from them or is deformed by them. Never the camera."""
    aims = (aim for rule in ik_constraints(rig) for role in ("", "pole_") for aim in targets_of(rule, role))
    members = {rig, *extra, *(aim for aim in aims if getattr(aim, "type", "") == "EMPTY")}
    cameras = {scene.camera, *(marker.camera for marker in scene.timeline_markers)}
    holders = {each: _holders(each) for each in scene.objects if each not in cameras}
    while joining := {each for each, held_by in holders.items() if each not in members and held_by & members}:
        members |= joining
    return members


def ik_constraints(rig: bpy.types.Object) -> list[Any]:
    """Those with no influence too: a switch may give them some on another frame."""
    return [rule for bone in rig.pose.bones for rule in bone.constraints if rule.type == "IK" and rule.enabled]


def find_meshes(scene: bpy.types.Scene, rig: bpy.types.Object, names: Sequence[str]) -> list[bpy.types.Object]:
    """The named meshes, or else those that the rig deforms and those that its bones carry."""
    meshes = [each for each in scene.objects if each.type == "MESH"]
    if names:
        return list(dict.fromkeys(named(meshes, name, "mesh") for name in names))
    found = [each for each in _body(scene, rig) if each.name in bpy.context.view_layer.objects]
    return sorted([each for each in found if not each.hide_render] or found, key=lambda each: each.name)


def find_parts(members: Collection[Any], rig: bpy.types.Object, taken: Collection[Any], trunk: str) -> dict[str, str]:
    """Each rigid member that is not `taken` or below one that is, and the bone that holds it, or else `trunk`."""

    def anchor(part: Any) -> str | None:
        if bone := bone_holding(part, rig):
            return bone
        if part in taken:
            return None
        return anchor(part.parent) if part.parent in members and part.parent != rig else trunk

    rigid = [each for each in members if each != rig and not _deformers(each) & set(members)]
    return {each.name: bone for each in sorted(rigid, key=lambda each: each.name) if (bone := anchor(each))}


def find_terrain(scene: bpy.types.Scene, names: Sequence[str], members: Collection[Any]) -> list[str]:
    """The named objects and collections, or else those called ground and the like, or else the only mesh."""
    others = [each for each in scene.objects if each not in members]
    if names:
        chosen = [named([*scene.objects, *_collections(scene)], name, "object or collection") for name in names]
        terrain = {each for group in chosen for each in getattr(group, "all_objects", [group])} - set(members)
        if not terrain:
            raise BadInput(f"{_list(chosen)} holds nothing to stand on. Name the ground, not the character.")
    else:
        meshes = [each for each in others if each.type == "MESH" and each.data.polygons and each.visible_get()]
        meshes = [each for each in meshes if not _GROWTH.search(each.name)]
        terrain = {each for each in meshes if any(_TERRAIN.search(it.name) for it in (each, *each.users_collection))}
        if not terrain and len(meshes) != 1:
            seen = f" It could be {_list(meshes)}." if meshes else ""
            raise BadInput(f"No object is called ground, floor or terrain. Name the terrain.{seen}")
        terrain = terrain or set(meshes)
    return sorted(each.name for each in terrain)


def solid_objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """What renders and could be stood on: no character's skin, and unless it is called ground, nothing loose."""
    simulated = {cache.owner for cache in caches_of(scene)}

    def is_loose(each: bpy.types.Object) -> bool:
        is_debris = is_simulated(each) and max(each.dimensions) * metres_per_unit() < _SMALLEST_PLATFORM
        return bool(is_debris or each in simulated or _GROWTH.search(each.name))

    skinless = (each for each in rendered_objects(scene) if not each.find_armature())
    return {each for each in skinless if _TERRAIN.search(each.name) or not is_loose(each)}


def _collections(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """An object wins over a collection of the same name."""
    return [each for each in scene.collection.children_recursive if each.name not in scene.objects]


def _skinned(scene: bpy.types.Scene, rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [each for each in scene.objects if each.type == "MESH" and rig in _deformers(each)]


def _body(scene: bpy.types.Scene, rig: bpy.types.Object) -> list[bpy.types.Object]:
    """A robot may have rigid legs and skinned hands. Fabric, and what a skinned hand holds, is no part of a body."""
    skinned, shapes = _skinned(scene, rig), {bone.custom_shape for bone in rig.pose.bones}
    weighted = {group.name for each in skinned for group in each.vertex_groups}
    carried = [
        each
        for each in scene.objects
        if each.type == "MESH" and (bone := carrier_of(each, rig)) and each not in shapes and each not in skinned
        if not is_fabric(each) and not (bone in weighted and _HAND.search(bone))
    ]
    return skinned + carried


def is_fabric(mesh: bpy.types.Object) -> bool:
    return any(modifier.type in _FABRIC for modifier in mesh.modifiers)


def _deformers(each: bpy.types.Object) -> set[Any]:
    found = {getattr(it, "object", None) or getattr(it, "target", None) for it in each.modifiers if it.type in _DEFORMS}
    return found | {each.parent} if each.parent_type == "ARMATURE" else found


def _holders(each: bpy.types.Object) -> set[Any]:
    aims = {aim.id_data for rule in live_constraints(each) if rule.type in HOLDS for aim in targets_of(rule)}
    return {each.parent, *aims, *_deformers(each)}


def _list(objects: Sequence[Any], most: int = 8) -> str:
    return ", ".join(each.name for each in objects[:most]) + (" and more" if len(objects) > most else "")
