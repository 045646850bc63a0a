"""Save a scene under another name, or in another folder, with its caches."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy

from ..core.errors import Failure
from ..core.path_limit import require_short
from ..scene.as_rendered import muted
from ..scene.opening import open_blend
from ..scene.paths import relative
from ..scene.simulations import simulations_of
from ..scene.temporary import changed
from .cache_paths import places_after_move, point_at
from .folders import copy_tree
from .names import cache_folder, frames_in

# Not empty while this module saves. The add-on's handler for Save As then has nothing to add.
saving: list[Path] = []


def open_at(
    source: Path, target: Path, *, scripts: bool = False, before_moving: Callable[[], object] = lambda: None
) -> bpy.types.Scene:
    """Open `source` as if it were `target`, so that nothing done afterwards can touch it or its caches."""
    with ExitStack() as untouched:

        @bpy.app.handlers.persistent
        def mute_unbaked(*_: object) -> None:
            # Blender evaluates a file as it opens it, which can erase an unbaked cache on disk.
            running = [each for each in simulations_of(bpy.context.scene) if each.cache.use_disk_cache]
            untouched.enter_context(muted(each for each in running if not each.is_baked))
            for cache in (each.cache for each in running if each.is_linked and not each.is_baked):
                cache.use_library_path = False  # not saved; it spares the library's folder

        bpy.app.handlers.load_post.append(mute_unbaked)
        try:
            scene = open_blend(source, scripts=scripts)
        finally:
            bpy.app.handlers.load_post.remove(mute_unbaked)
        if source != target:
            before_moving()
            save_as(target)
    return scene


def save_as(target: Path, *, copy: bool = False, linking: bool = False) -> None:
    """Save with relative paths remapped and the cache folder copied.

    With `copy`, the open file keeps its own name. With `linking`, the cache files are hard links: for scratch copies.
    Not on Windows, where a file cannot be opened under one name while another process deletes it under the other.
    """
    source = Path(bpy.data.filepath)
    require_short([target.with_name(f"{target.name}@")])  # Blender writes that, then renames it
    target.parent.mkdir(parents=True, exist_ok=True)
    carry_caches(source, target, linking=linking and os.name != "nt")
    places = places_after_move(source, target)
    with ExitStack() as stack:
        for found, place in places.items():
            written = relative(place) if target.parent == source.parent else str(place)
            stack.enter_context(changed([found.holder], found.name, written))
        save(target, copy=copy)
        if not copy:
            stack.pop_all()
    if places and not copy:
        for found, place in places.items():
            point_at(found, place)
        save(target)


def save(target: Path, *, copy: bool = False) -> None:
    with _own_save(target):
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(target), copy=copy, relative_remap=True)
        except RuntimeError as error:
            reason = " ".join(str(error).split())
            # When a write fails, Blender 4.5 and 5.2 give the reason of some earlier call, and delete what they wrote.
            if os.strerror(errno.ENOENT) in reason and target.parent.is_dir():
                free_mb = shutil.disk_usage(target.parent).free / 1e6
                reason = f"No space left for it in {target.parent}, where {free_mb:,.0f} MB are free."
            raise Failure(f"Blender could not save {target.name}: {reason}") from None


def carry_caches(source: Path, target: Path, *, linking: bool = False) -> None:
    """Copy the cache folder of `source` to that of `target`, in place of any old frames of the open scene's caches."""
    old, new = cache_folder(source), cache_folder(target)
    if not old.is_dir() or (new.exists() and new.samefile(old)):
        return
    ours = {each.frame_name for scene in bpy.data.scenes for each in simulations_of(scene)} | frames_in(old).keys()
    for name, frames in frames_in(new).items():
        for path in frames.values() if name in ours else ():
            path.unlink()
    copy_tree(old, new, linking=linking)


@contextmanager
def _own_save(target: Path) -> Iterator[None]:
    paths = bpy.context.preferences.filepaths
    backups, paths.save_version = paths.save_version, 0
    saving.append(target)
    try:
        yield
    finally:
        saving.pop()
        paths.save_version = backups
