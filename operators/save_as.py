"""Make Save As and Save Copy keep the caches. Blender alone leaves them behind under the old name."""

from pathlib import Path

import bpy

from .state import state


def note_path(*_: object) -> None:
    state.path_before_save = bpy.data.filepath


def carry_caches(target: str, *_: object) -> None:
    source, state.path_before_save = state.path_before_save, ""
    if source and target and source != target:
        from ..cache_io import save_as

        if not save_as.saving:
            save_as.carry_caches(Path(source), Path(target))
