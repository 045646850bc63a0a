"""Every event of Blender's that the sidebar listens to."""

from collections.abc import Callable

import bpy
import bpy.utils.previews

from . import (
    cache_undo,
    comparing,
    edits,
    last_report,
    loan,
    open_version,
    owners,
    repairs,
    running,
    save_as,
    thumbnails,
)
from .state import OpenFile, state


def _forget_file(*_: object) -> None:
    """Before a file is loaded, while the scene that running work may hold is still there to be put back."""
    running.stop()
    thumbnails.stop()
    repairs.drop_offer()
    comparing.drop_ghost()
    owners.stop_watching()
    cache_undo.drop_shelves()
    edits.forget_frame()
    if state.file.previews is not None:
        bpy.utils.previews.remove(state.file.previews)
    state.file = OpenFile()


_HANDLERS: dict[str, tuple[Callable[..., None], ...]] = {
    "load_pre": (_forget_file,),
    "load_post": (loan.end, last_report.on_load, open_version.protect_version),
    "save_pre": (loan.end, save_as.note_path),
    "save_post": (last_report.on_save, open_version.protect_version, save_as.carry_caches),
    "undo_post": (cache_undo.follow, loan.end),
    "redo_post": (cache_undo.follow, loan.end),
    "depsgraph_update_pre": (open_version.move_freed_caches_to_memory,),
    "depsgraph_update_post": (edits.on_update, loan.end_if_edited),
    "frame_change_pre": (open_version.move_freed_caches_to_memory,),
    "frame_change_post": (edits.on_frame,),
}


def register() -> None:
    for event, functions in _HANDLERS.items():
        handlers = getattr(bpy.app.handlers, event)
        for function in functions:
            handlers.append(bpy.app.handlers.persistent(function))
            state.on_disable.callback(handlers.remove, function)


def unregister() -> None:
    state.on_disable.close()
    _forget_file()
    state.cast = None
