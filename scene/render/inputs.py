"""Stand-ins that show what a stack of modifiers gives to one of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..cloth import twin_of
from ..joints import is_animated
from ..simulations import Cache

# A copy of one would have no bake, or would act on the real simulations.
_PHYSICS = {"CLOTH", "SOFT_BODY", "DYNAMIC_PAINT", "FLUID", "COLLISION", "PARTICLE_SYSTEM", "EXPLODE"}


@contextmanager
def stack_until(scene: bpy.types.Scene, owner: Any, count: int, *, keeping: Any = None) -> Iterator[Any]:
    """A copy of the object with its first `count` modifiers, less any simulation that it is not `keeping`."""
    kept = [each for each in owner.modifiers[:count] if each == keeping or not _simulates(each)]
    with twin_of(scene, owner, {each.name for each in owner.modifiers if each not in kept}) as twin:
        yield twin


def can_be_fed_otherwise(cache: Cache) -> bool:
    """Whether it simulates points that earlier modifiers, or its own nodes, give it."""
    if cache.is_programmed:
        return True
    if not cache.is_fabric and not cache.is_painted:
        return False
    stack = cache.owner.modifiers
    return not all(map(_only_poses, stack[: stack.find(cache.modifier.name)]))


def _only_poses(modifier: Any) -> bool:
    """Hooks and armatures have no setting for renders but their switch."""
    if modifier.type not in ("HOOK", "ARMATURE") or modifier.show_viewport != modifier.show_render:
        return False
    switches = (modifier.path_from_id(name) for name in ("show_viewport", "show_render"))
    return not any(is_animated(modifier.id_data, each) for each in switches)


@contextmanager
def input_of(scene: bpy.types.Scene, cache: Cache) -> Iterator[Any]:
    """An object whose geometry is the simulation's input."""
    place, is_nodes = cache.owner.modifiers.find(cache.modifier.name), cache.modifier.type == "NODES"
    with ExitStack() as stack:
        twin = stack.enter_context(stack_until(scene, cache.owner, place + is_nodes, keeping=cache.modifier))
        if is_nodes:
            tree = cache.modifier.node_group.copy()
            stack.callback(bpy.data.node_groups.remove, tree)
            _show_feeds(tree)
            modifier = twin.modifiers[-1]
            modifier.node_group, modifier.show_render = tree, True
        yield twin


def has_node(tree: Any, kind: str) -> bool:
    """Also in the groups that it uses."""
    return bool(tree) and any(_holds(node, kind) for node in tree.nodes)


def _holds(node: Any, kind: str) -> bool:
    return not node.mute and (node.type == kind or (node.type == "GROUP" and has_node(node.node_tree, kind)))


def _simulates(modifier: Any) -> bool:
    return modifier.type in _PHYSICS or (modifier.type == "NODES" and has_node(modifier.node_group, "SIMULATION_INPUT"))


def _show_feeds(tree: Any) -> None:
    """Make the tree put out the geometry that enters its simulations: at their start, or joined in on the way."""
    starts = [node for node in tree.nodes if _holds(node, "SIMULATION_INPUT")]
    links = [link for link in tree.links if not link.is_muted]
    after = _linked(starts, [(link.from_node, link.to_node) for link in links])
    ends = [node for node in tree.nodes if node.type == "SIMULATION_OUTPUT"]
    upstream = [(link.to_node, link.from_node) for link in links]
    inside = after & _linked(ends, upstream)
    entries = [each for node in inside if node.type in ("JOIN_GEOMETRY", "SIMULATION_INPUT") for each in node.inputs]
    entries += [each for node in starts for each in _geometry(node.inputs)[:1]]  # a group's others may be colliders
    feeds = [each.from_socket for each in links if each.to_socket in entries and each.from_node not in after]
    # Blender's dynamics assets wrap their geometry in a bundle. There, the modifier's own input stands for it.
    own = [each for node in _linked(starts, upstream) if node.type == "GROUP_INPUT" for each in node.outputs[:1]]
    join = tree.nodes.new("GeometryNodeJoinGeometry")
    for feed in _geometry(feeds) or _geometry(own)[:1]:
        tree.links.new(feed, join.inputs[0])
    for output in [node for node in tree.nodes if node.type == "GROUP_OUTPUT"]:
        for socket in _geometry(output.inputs)[:1]:
            tree.links.new(join.outputs[0], socket)
    for node in starts + ends:
        tree.nodes.remove(node)


def _geometry(sockets: Any) -> list[Any]:
    return [each for each in sockets if each.type == "GEOMETRY"]


def _linked(nodes: list[Any], steps: list[tuple[Any, Any]]) -> set[Any]:
    reached = set(nodes)
    while new := {far for near, far in steps if near in reached} - reached:
        reached |= new
    return reached
