"""When judged frames that a click on a finding has borrowed are given back: before they could get in the way."""

import bpy

from ..scene.settings.gate import BORROWED
from . import edits
from .state import state


def is_running(scene: bpy.types.Scene) -> bool:
    return BORROWED in scene


def end(*_: object) -> None:
    """Also a handler, for before a save and after a load or an undo."""
    if is_running(scene := bpy.context.scene):
        from ..production.versions.borrowing import give_back

        with edits.ignored():
            give_back(scene)


def end_if_edited(scene: bpy.types.Scene, *_: object) -> None:
    """A depsgraph handler must not change the scene, so a timer does."""
    current = state.file.shown
    is_outdated = is_running(scene) and not state.work and (not current or current.is_outdated(scene))
    if is_outdated and not bpy.app.background and not bpy.app.timers.is_registered(_end_when_idle):
        bpy.app.timers.register(_end_when_idle)


def _end_when_idle() -> float | None:
    """Not in the middle of a grab, or of our own work."""
    if any(map(_is_dragging, bpy.context.window_manager.windows)):
        return 0.2
    if not state.work:
        end()
    return None


def _is_dragging(window: bpy.types.Window) -> bool:
    return any(each.bl_idname.startswith("TRANSFORM_OT") for each in window.modal_operators)
