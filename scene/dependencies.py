"""What each simulation reads, and what reads it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import bpy

from .simulations import Cache, caches_of, objects_of

# They cannot move anything. A scene is left out too: it uses everything, and stands here for its rigid-body world.
_INERT = (bpy.types.Scene, bpy.types.Material, bpy.types.World, bpy.types.Library, bpy.types.Sound)

_Owned = TypeVar("_Owned", bound=Cache)


class Dependencies:
    """A graph of data-blocks: Blender's own references, and those that physics implies."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._uses: dict[Any, set[Any]] = defaultdict(set)
        for block, users in bpy.data.user_map().items():
            for user in users:
                if not isinstance(block, _INERT) and not isinstance(user, _INERT):
                    self._uses[user].add(block)
        objects = objects_of(scene)
        for cache in caches_of(scene):
            self._uses[cache.owner].update(cache.unnamed_inputs(objects))
            for moved in cache.moved_objects():
                self._uses[moved].add(cache.owner)

    def inputs(self, blocks: Iterable[Any]) -> set[Any]:
        """These data-blocks, and all that they read, however indirectly."""
        return _reach(blocks, self._uses)

    def dependents(self, blocks: Iterable[Any]) -> set[Any]:
        """These data-blocks, and all that read them, however indirectly."""
        used_by: dict[Any, set[Any]] = defaultdict(set)
        for user, used in self._uses.items():
            for block in used:
                used_by[block].add(user)
        return _reach(blocks, used_by)

    def independent_groups(self, simulations: Sequence[_Owned]) -> list[list[_Owned]]:
        """Split simulations so that none reads one of another group."""
        reads = {each.owner: self.inputs([each.owner]) for each in simulations}
        linked = {one: {other for other in reads if other in reads[one] or one in reads[other]} for one in reads}
        groups = dict.fromkeys(frozenset(_reach([owner], linked)) for owner in reads)
        return [[each for each in simulations if each.owner in group] for group in groups]


def _reach(start: Iterable[Any], edges: Mapping[Any, set[Any]]) -> set[Any]:
    reached = set(start)
    waiting = list(reached)
    while waiting:
        new = edges.get(waiting.pop(), set()) - reached
        reached |= new
        waiting.extend(new)
    return reached


def runs_python(blocks: Iterable[Any]) -> bool:
    """Whether a handler, or a driver of these, may read what the graph knows nothing of."""
    animations = filter(None, (getattr(block, "animation_data", None) for block in blocks))
    drivers = (curve.driver for animation in animations for curve in animation.drivers)
    return has_frame_handlers() or any(map(needs_python, drivers))


def has_frame_handlers() -> bool:
    return bool(bpy.app.handlers.frame_change_pre or bpy.app.handlers.frame_change_post)


def needs_python(driver: bpy.types.Driver) -> bool:
    return bool(driver.type == "SCRIPTED" and not driver.is_simple_expression)
