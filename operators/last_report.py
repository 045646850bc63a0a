"""The last report on the open file. It knows when the scene has changed since, and comes back with the file."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import bpy

from ..core import summary
from ..core.findings import Finding, Report
from . import edits, handlers


@dataclass
class Shown:
    """`scene_state` is that of the scene which the report judged, or None if that is known to be another."""

    report: Report
    scene_state: edits.State | None
    chosen: Finding | None = None

    @cached_property
    def findings(self) -> list[Finding]:
        return summary.readable(self.report.findings)

    @cached_property
    def marks(self) -> dict[str, Any]:
        return json.loads(self.report.attachments.get(summary.MARKS, '{"joints": {}, "cloths": {}}'))

    def find(self, check: str, subject: str) -> Finding | None:
        return next((each for each in self.findings if (each.check, each.subject) == (check, subject)), None)

    def is_outdated(self, scene: bpy.types.Scene) -> bool:
        return self.scene_state != edits.state(scene)


_shown: list[Shown] = []
_saved_state: list[edits.State] = []  # of the scene when it was last loaded or saved


def keep(report: Report) -> None:
    _shown[:] = [Shown(report, edits.settled_state())]
    _remember()


def shown() -> Shown | None:
    return _shown[0] if _shown else None


def last_report() -> Report | None:
    return _shown[0].report if _shown else None


def has_unsaved_edits() -> bool:
    """A script's edits leave Blender's own flag alone."""
    return bpy.data.is_dirty or edits.settled_state() not in _saved_state


def _remember() -> None:
    from ..production.reports.last_report_file import remember

    if _shown and bpy.data.filepath:
        remember(_folder(), Path(bpy.data.filepath), _shown[0].report, _shown[0].scene_state in _saved_state)


def _folder() -> Path:
    addon = __package__.rpartition(".")[0]
    if addon.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(addon, path="reports"))
    return Path(bpy.utils.user_resource("CONFIG", path="stagecheck/reports"))


@bpy.app.handlers.persistent
def _on_save(target: str = "", *_: object) -> None:
    if target == bpy.data.filepath:  # not a copy
        _saved_state[:] = [edits.state(bpy.context.scene)]
        _remember()


@bpy.app.handlers.persistent
def _on_load(*_: object) -> None:
    from ..production.reports.last_report_file import recall

    _saved_state[:] = [edits.state(bpy.context.scene)]
    if bpy.data.filepath and (recalled := recall(_folder(), Path(bpy.data.filepath))):
        report, is_current = recalled
        _shown[:] = [Shown(report, _saved_state[0] if is_current else None)]


@bpy.app.handlers.persistent
def _forget(*_: object) -> None:
    _shown.clear()
    _saved_state.clear()


_HANDLERS = {"load_pre": _forget, "load_post": _on_load, "save_post": _on_save}


def register() -> None:
    handlers.attach(_HANDLERS)


def unregister() -> None:
    handlers.detach(_HANDLERS)
    _forget()
