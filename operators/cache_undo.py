"""Make Undo and Redo take a repair's cache files along. Blender's own reach only the `.blend`.

The scene carries a name for the state of its cache folder. When an undo changes that name, the folder is shelved and
the one of that name comes back.
"""

import hashlib
import shutil
import uuid
from pathlib import Path

import bpy

from . import handlers

_on_disk: list[str] = []  # the name of the state that the folder is in; empty until a repair changes it


def before_change(scene: bpy.types.Scene) -> None:
    _shelve(_state())
    scene.stagecheck.caches = uuid.uuid4().hex
    _on_disk[:] = [_state()]


def _state() -> str:
    """All scenes of a file share its cache folder. The names come from the file, so they are not used as paths."""
    names = sorted({scene.stagecheck.caches for scene in bpy.data.scenes} - {""})
    return hashlib.sha256(repr(names).encode()).hexdigest()[:16]


def _shelves() -> Path:
    return Path(bpy.app.tempdir, "stagecheck-undo")


def _shelf(state: str) -> Path:
    return _shelves() / state


def _shelve(state: str) -> None:
    from ..cache_io.folders import copy_tree
    from ..cache_io.names import cache_folder

    shutil.rmtree(_shelf(state), ignore_errors=True)
    _shelf(state).mkdir(parents=True)
    copy_tree(cache_folder(Path(bpy.data.filepath)), _shelf(state))


@bpy.app.handlers.persistent
def _follow(*_: object) -> None:
    if not _on_disk or (wanted := _state()) == _on_disk[0] or not _shelf(wanted).is_dir():
        return
    from ..cache_io.folders import copy_tree
    from ..cache_io.names import cache_folder, frames_in
    from ..production.store.swap import replacement, swap_in

    working = Path(bpy.data.filepath)
    _shelve(_on_disk[0])
    with replacement(working) as new:
        copy_tree(_shelf(wanted), cache_folder(new))
        swap_in(working, replaced=frames_in(cache_folder(working)).keys())
    _on_disk[0] = wanted
    for owner in bpy.context.scene.objects:
        if owner.modifiers:
            owner.update_tag()


@bpy.app.handlers.persistent
def _forget(*_: object) -> None:
    if _on_disk:
        _on_disk.clear()
        shutil.rmtree(_shelves(), ignore_errors=True)


_HANDLERS = {"undo_post": _follow, "redo_post": _follow, "load_pre": _forget}


def register() -> None:
    handlers.attach(_HANDLERS)


def unregister() -> None:
    handlers.detach(_HANDLERS)
    _forget()
