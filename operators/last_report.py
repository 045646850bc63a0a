"""The last report on the open file. It knows when the scene has changed since, and comes back with the file."""

from pathlib import Path

import bpy

from ..core.findings import Report
from . import edits
from .preferences import ADDON
from .state import Shown, state


def keep(report: Report) -> None:
    state.file.shown = Shown(report, edits.settled_state())
    _remember()


def shown() -> Shown | None:
    return state.file.shown


def last_report() -> Report | None:
    return state.file.shown.report if state.file.shown else None


def has_unsaved_edits() -> bool:
    """A script's edits leave Blender's own flag alone."""
    return bpy.data.is_dirty or edits.settled_state() != state.file.saved_state


def _remember() -> None:
    from ..production.reports.last_report_file import remember

    if (current := state.file.shown) and bpy.data.filepath:
        is_current = current.scene_state is not None and current.scene_state == state.file.saved_state
        remember(_folder(), Path(bpy.data.filepath), current.report, is_current)


def _folder() -> Path:
    if ADDON.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(ADDON, path="reports"))
    return Path(bpy.utils.user_resource("CONFIG", path="stagecheck/reports"))


def on_save(target: str = "", *_: object) -> None:
    if target == bpy.data.filepath:  # not a copy
        state.file.saved_state = edits.state(bpy.context.scene)
        _remember()


def on_load(*_: object) -> None:
    from ..production.reports.last_report_file import recall

    state.file.saved_state = edits.state(bpy.context.scene)
    if bpy.data.filepath and (recalled := recall(_folder(), Path(bpy.data.filepath))):
        report, is_current = recalled
        state.file.shown = Shown(report, state.file.saved_state if is_current else None)
