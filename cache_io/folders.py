"""Carry cache folders from one scene file's name to another's. No Blender here."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from .names import FrameName, frames_in


def copy_tree(source: Path, target: Path, *, linking: bool = False) -> None:
    """Unless `linking`, the copies share no inode with the source, and are writable even if it is not."""
    for folder, _, names in os.walk(source, followlinks=True):
        copy = target / Path(folder).relative_to(source)
        copy.mkdir(parents=True, exist_ok=True)
        for name in names:
            if Path(folder, name).exists():  # not a link to nowhere
                (copy / name).unlink(missing_ok=True)
                (link_or_copy if linking else shutil.copyfile)(Path(folder, name), copy / name)


def keep_the_rest(old: Path, new: Path, replaced: Collection[FrameName] = ()) -> None:
    """Give `new`, which is about to replace `old`, whatever else `old` holds.

    Frames of a cache that `new` has, or that is named in `replaced`, stay behind: old frames never fill a new bake.
    """
    old_caches = frames_in(old)
    outdated = {path for name in {*frames_in(new), *replaced} for path in old_caches.get(name, {}).values()}
    for entry in old.iterdir() if old.is_dir() else ():
        kept = new / entry.name
        if entry not in outdated and not kept.exists():
            new.mkdir(exist_ok=True)
            if entry.is_dir():
                shutil.copytree(entry, kept, copy_function=link_or_copy)
            else:
                link_or_copy(entry, kept)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links, or another file system
        shutil.copyfile(source, target)
