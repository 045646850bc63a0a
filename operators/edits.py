"""Notice when the artist changes the scene. Playing, selecting and Stagecheck's own measuring are no changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy

State = tuple[Any, ...]

_NOT_CONTENT = (bpy.types.Scene, bpy.types.WindowManager, bpy.types.Screen, bpy.types.WorkSpace, bpy.types.Collection)


@dataclass
class _Watch:
    edits: int = 0
    ignoring: int = 0
    frame: float | None = None


_watch = _Watch()


def state(scene: bpy.types.Scene) -> State:
    """Equal to an earlier state if nothing was edited since. It is cheap enough for a panel to ask."""
    world, own = scene.rigidbody_world, scene.stagecheck
    # Blender reports a change of these, and a change of the selection, in the same way.
    return (
        *(_watch.edits, scene.name_full, len(scene.objects), scene.frame_start, scene.frame_end, scene.render.fps),
        *(scene.use_gravity, tuple(scene.gravity), scene.unit_settings.scale_length),
        world and (world.enabled, world.substeps_per_frame, world.solver_iterations, world.time_scale),
        world and (world.point_cache.frame_start, world.point_cache.frame_end),
        [(row.limit, row.subject, row.value) for row in own.limits],
        [(row.check, row.subject, row.reason, row.is_bounded, row.up_to) for row in own.waivers],
        [(row.check, row.severity) for row in own.severities],
    )


def settled_state() -> State:
    """Blender tells of an edit only when it next evaluates the scene, which in a script may be never."""
    bpy.context.view_layer.update()
    return state(bpy.context.scene)


def note() -> None:
    _watch.edits += 1


@contextmanager
def ignored() -> Iterator[None]:
    bpy.context.view_layer.update()
    _watch.ignoring += 1
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        _watch.ignoring -= 1


def on_update(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    has_moved_in_time = _watch.frame not in (None, scene.frame_float)
    _watch.frame = scene.frame_float
    if not _watch.ignoring and not has_moved_in_time and any(map(_is_edit, depsgraph.updates)):
        note()


def _is_edit(update: bpy.types.DepsgraphUpdate) -> bool:
    if isinstance(update.id, bpy.types.Object):
        return update.is_updated_transform or update.is_updated_geometry
    return not isinstance(update.id, _NOT_CONTENT)


def on_frame(scene: bpy.types.Scene, *_: object) -> None:
    _watch.frame = scene.frame_float


def forget_frame() -> None:
    _watch.frame = None
