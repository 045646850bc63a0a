"""Make Undo and Redo take a repair's cache files along. Blender's own reach only the `.blend`.

The scene carries a name for the state of its cache folder. When an undo changes that name, the folder is shelved and
the one of that name comes back.
"""

import hashlib
import shutil
import uuid
from pathlib import Path

import bpy

from .state import state


def before_change(scene: bpy.types.Scene) -> None:
    _shelve(_state())
    scene.stagecheck.caches = uuid.uuid4().hex
    state.file.caches_on_disk = _state()


def _state() -> str:
    """All scenes of a file share its cache folder. The names come from the file, so they are not used as paths."""
    names = sorted({scene.stagecheck.caches for scene in bpy.data.scenes} - {""})
    return hashlib.sha256(repr(names).encode()).hexdigest()[:16]


def _shelves() -> Path:
    return Path(bpy.app.tempdir, "stagecheck-undo")


def _shelf(name: str) -> Path:
    return _shelves() / name


def _shelve(name: str) -> None:
    from ..cache_io.folders import copy_tree
    from ..cache_io.names import cache_folder

    shutil.rmtree(_shelf(name), ignore_errors=True)
    _shelf(name).mkdir(parents=True)
    copy_tree(cache_folder(Path(bpy.data.filepath)), _shelf(name))


def follow(*_: object) -> None:
    on_disk = state.file.caches_on_disk
    if not on_disk or (wanted := _state()) == on_disk or not _shelf(wanted).is_dir():
        return
    from ..cache_io.folders import copy_tree
    from ..cache_io.names import cache_folder, frames_in
    from ..production.store.swap import replacement, swap_in

    working = Path(bpy.data.filepath)
    _shelve(on_disk)
    with replacement(working) as new:
        copy_tree(_shelf(wanted), cache_folder(new))
        swap_in(working, replaced=frames_in(cache_folder(working)).keys())
    state.file.caches_on_disk = wanted
    for owner in bpy.context.scene.objects:
        if owner.modifiers:
            owner.update_tag()


def drop_shelves() -> None:
    if state.file.caches_on_disk:
        shutil.rmtree(_shelves(), ignore_errors=True)
