"""Carry cache folders from one scene file's name to another's. No Blender here."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from ..core.litter import is_litter
from ..core.path_limit import require_short
from .names import FrameName, frames_in, names_in, unreadable


def copy_tree(source: Path, target: Path, *, linking: bool = False) -> None:
    """Unless `linking`, the copies share no inode with the source, and are writable even if it is not."""
    folders = []
    copies: dict[Path, Path] = {}
    for folder, _, names in os.walk(source, onerror=_unless_absent, followlinks=True):
        folders.append(target / Path(folder).relative_to(source))
        copies |= {Path(folder, name): folders[-1] / name for name in names if not is_litter(name)}
    require_short(copies.values())
    for each in folders:
        each.mkdir(parents=True, exist_ok=True)
    for file, copy in copies.items():
        if os.path.exists(file) or not os.path.islink(file):  # noqa: PTH110, PTH114 - Path raises where it may not look
            copy.unlink(missing_ok=True)
            (link_or_copy if linking else copy_file)(file, copy)


def keep_the_rest(old: Path, new: Path, replaced: Collection[FrameName] = ()) -> None:
    """Give `new`, which is about to replace `old`, whatever else `old` holds. Links stay links.

    Frames of a cache that `new` has, or that is named in `replaced`, stay behind: old frames never fill a new bake.
    """
    old_caches = frames_in(old)
    outdated = {path for name in {*frames_in(new), *replaced} for path in old_caches.get(name, {}).values()}
    for entry in map(old.joinpath, names_in(old)):
        kept = new / entry.name
        if entry not in outdated and not kept.exists():
            new.mkdir(exist_ok=True)
            if entry.is_symlink():
                kept.symlink_to(entry.readlink(), entry.is_dir())
            elif entry.is_dir():
                shutil.copytree(entry, kept, symlinks=True, copy_function=link_or_copy)
            else:
                link_or_copy(entry, kept)


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """On Windows a read-only file is copied: deleting the link would take the mark off a version's own file."""
    if os.name == "nt" and not os.access(source, os.W_OK):
        return copy_file(source, target)
    try:
        os.link(source, target)
    except OSError:  # a file system without hard links, or another file system
        copy_file(source, target)


def copy_file(source: str | Path, target: str | Path) -> None:
    """The copy is writable. A source that cannot be opened is bad input."""
    require_short([Path(target)])
    try:
        shutil.copyfile(source, target)
    except OSError as error:
        if error.filename == os.fspath(source) and error.filename2 is None:
            raise unreadable(error) from None
        raise


def _unless_absent(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise unreadable(error)
