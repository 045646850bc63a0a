"""Render the thumbnails that the sidebar lacks, one at a time in a worker, while the artist goes on working."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy

from ..core.errors import StagecheckError
from ..core.summary import THUMBNAIL
from .running import redraw
from .state import state

if TYPE_CHECKING:
    from ..production.store.store import Store

_TICK_SECONDS = 0.2


def thumbnail_of(store: "Store", version: str) -> Path | None:
    """A panel may ask on every redraw. One that is missing is tried once for each time that the file is opened."""
    from ..production.pictures.gallery import path_of

    if (path := path_of(store, version, THUMBNAIL)).is_file():
        return path
    if (store, version) not in state.file.thumbnails:
        state.file.thumbnails[store, version] = False
        if not bpy.app.timers.is_registered(advance):
            bpy.app.timers.register(advance)
    return None


def advance() -> float | None:
    """A timer. It starts no thumbnail while a commit or its like needs the processor."""
    from ..core.processes import Allowance
    from ..production.gate.options import Options
    from ..production.pictures.flow import make_thumbnail

    file = state.file
    if not file.thumbnailing:
        if not (wanted := next((each for each, was_tried in file.thumbnails.items() if not was_tried), None)):
            return None
        if state.work:
            return _TICK_SECONDS
        options = Options(scripts=bpy.context.window_manager.stagecheck.scripts, allowance=Allowance(seconds=600))
        file.thumbnails[wanted], file.thumbnailing = True, make_thumbnail(*wanted, options)
    try:
        next(file.thumbnailing)
    except (StopIteration, StagecheckError, OSError):
        file.thumbnailing = None
        redraw(only="UI")
    return _TICK_SECONDS


def stop() -> None:
    if bpy.app.timers.is_registered(advance):
        bpy.app.timers.unregister(advance)
    if state.file.thumbnailing:
        state.file.thumbnailing.close()
