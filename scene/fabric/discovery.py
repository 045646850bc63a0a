"""A scene's fabrics, with the meshes that show them and the objects that they should stay out of."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Mask
from ..forces import with_modifier
from ..shapes import box_corners, matrix_of
from ..simulations import Cache, file_caches_of, objects_of, simulations_of
from .meshes import Mesh, spread

EXEMPT = "Stagecheck Exempt"  # the name of a vertex group
_DEFORMERS = {"SURFACE_DEFORM": "target", "MESH_DEFORM": "object"}
_SAMPLES = 200


@dataclass(frozen=True, eq=False)
class Fabric:
    """`meshes` are its own object and those that follow it. It is at rest on the frame `start`."""

    cache: Cache
    start: int
    meshes: list[Any]
    colliders: list[Any]


def fabric_caches(scene: bpy.types.Scene) -> list[Cache]:
    """One for each mesh object that is cloth, a soft body or node cloth."""
    caches: list[Cache] = [each for each in simulations_of(scene) if each.is_fabric]
    caches += [each for each in file_caches_of(scene) if each.node_dynamics == "fabric"]
    return [*{each.owner: each for each in reversed(caches) if each.owner.type == "MESH"}.values()][::-1]


def fabrics_of(scene: bpy.types.Scene) -> list[Fabric]:
    if not (caches := fabric_caches(scene)):
        return []
    objects = [each for each in objects_of(scene) if each.type == "MESH"]
    owners = {each.owner for each in caches}
    leaders = {each: found for each in objects if each not in owners and (found := _leaders_of(each))}
    fabrics = []
    for cache in caches:
        meshes = [cache.owner]
        for leader in meshes:
            meshes += [each for each in leaders if leader in leaders[each] and each not in meshes]
        colliders = [each for each in _colliders_of(cache, objects) if each.type == "MESH" and each not in meshes]
        fabrics.append(Fabric(cache, cache.frames(scene).start, meshes, colliders))
    return fabrics


def stands_for(proxy: Mesh, fabric: Mesh, evaluated: Any) -> bool:
    """Whether a rendered object is what a hidden collider stands for: most of either lies along the other."""
    size = float(np.linalg.norm(np.diff(fabric.box, axis=0)))
    near = float(np.clip(np.diff(proxy.box, axis=0).min() / 2, 0.02 * size, 0.1 * size))
    corners = box_corners(np.array(evaluated.bound_box), matrix_of(evaluated))
    if not proxy.reaches(np.array([corners.min(axis=0), corners.max(axis=0)]), near):
        return False
    body = Mesh.of(evaluated)
    return body.is_measurable and any(
        np.median(other.nearest(one.vertices[spread(len(one.vertices), _SAMPLES)])[2]) <= near
        for one, other in ((body, proxy), (proxy, body))
    )


def exempt_of(evaluated: Any) -> Mask:
    """`(vertices,)`: those with more than half weight in the group that the user exempts."""
    names = [group.name.strip().casefold() for group in evaluated.vertex_groups]
    vertices = evaluated.data.vertices if evaluated.data.polygons else ()
    if EXEMPT.casefold() not in names:
        return np.zeros(len(vertices), bool)
    index = names.index(EXEMPT.casefold())
    return np.array([any(each.group == index and each.weight > 0.5 for each in one.groups) for one in vertices], bool)


def _leaders_of(follower: Any) -> set[Any]:
    """What deforms it. Nodes may read an object for any reason, so they follow only one that does not render."""
    leaders = set()
    for modifier in (each for each in follower.modifiers if each.show_render):
        if modifier.type in _DEFORMERS:
            leaders.add(getattr(modifier, _DEFORMERS[modifier.type]))
        elif modifier.type == "NODES":
            leaders |= {each for each in _read_by(modifier) if each.hide_render}
    return leaders


def _colliders_of(cache: Cache, objects: list[Any]) -> list[Any]:
    if cache.node_dynamics:
        return sorted(_read_by(cache.modifier), key=lambda each: each.name_full)
    if cache.modifier.type == "CLOTH":
        settings = cache.modifier.collision_settings
        collection, objects = (settings.collection, objects) if settings.use_collision else (None, [])
    else:
        collection = cache.modifier.settings.collision_collection
    offered = list(collection.all_objects) if collection else objects
    depsgraph = bpy.context.evaluated_depsgraph_get()
    colliders = with_modifier(offered, "COLLISION")
    return [each for each in colliders if each.collision.use and each.evaluated_get(depsgraph).is_evaluated]


def _read_by(modifier: Any) -> set[Any]:
    """The objects that a Geometry Nodes modifier is given, singly or in collections, or that its nodes name."""
    if not (tree := modifier.node_group):
        return set()
    given = [getattr(socket, "default_value", None) for node in tree.nodes for socket in node.inputs]
    for socket in tree.interface.items_tree:
        if socket.item_type == "SOCKET" and socket.in_out == "INPUT":
            if bpy.app.version < (5, 2):
                given.append(modifier.get(socket.identifier))
            else:
                given.append(getattr(getattr(modifier.properties.inputs, socket.identifier, None), "value", None))
    collected = {each for one in given if isinstance(one, bpy.types.Collection) for each in one.all_objects}
    return collected | {each for each in given if isinstance(each, bpy.types.Object)}
