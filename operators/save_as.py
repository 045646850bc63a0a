"""Make Save As and Save Copy keep the caches. Blender alone leaves them behind under the old name."""

from pathlib import Path

import bpy

_name_before: list[str] = []


@bpy.app.handlers.persistent
def _note_name(*_: object) -> None:
    _name_before[:] = [bpy.data.filepath]


@bpy.app.handlers.persistent
def _carry_caches(target: str, *_: object) -> None:
    source = _name_before.pop() if _name_before else ""
    if source and target and source != target:
        from ..cache_io import save_as

        if not save_as.saving:
            save_as.carry_caches(Path(source), Path(target))


def register() -> None:
    bpy.app.handlers.save_pre.append(_note_name)
    bpy.app.handlers.save_post.append(_carry_caches)


def unregister() -> None:
    bpy.app.handlers.save_pre.remove(_note_name)
    bpy.app.handlers.save_post.remove(_carry_caches)
