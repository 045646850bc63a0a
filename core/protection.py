"""Keep a stored version as it was committed: nothing of ours writes into one, and Blender is not allowed to."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from .errors import BadInput

SUFFIX = ".versions"
STABLE = "accepted"  # the folder of a store that holds the accepted version's scene, for other files to link
VERSION = re.compile(r"v[0-9]{4,}")

_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def version_around(path: Path) -> Path | None:
    """The folder of the version that this path lies in or leads into, through any link and in any letter case."""
    real = Path(os.path.realpath(path))
    for folder in (real, *real.parents):
        name = folder.stem.lower()
        if folder.parent.name.lower().endswith(SUFFIX) and (name == STABLE or VERSION.fullmatch(name)):
            return folder
    return None


def require_outside_versions(path: Path) -> None:
    """Every way to write a file of the user's choosing comes through here."""
    if version := version_around(path):
        raise BadInput(
            f"{path} belongs to {version_words(version)}, which never changes. "
            "Write somewhere else, or restore the version to work on it."
        )


def version_words(folder: Path) -> str:
    return "the accepted version" if folder.name.lower() == STABLE else f"the version {folder.name}"


def protect(version: Path) -> None:
    """Make a version's files read-only, so that Blender neither saves over its scene nor deletes its frames.

    Windows deletes no read-only file. Elsewhere that is up to the folder, so the cache folders are read-only too.
    A node bake's descriptions stay writable: Blender 4.5 and 5.2 open them so, and otherwise play nothing.
    """
    for folder, _, names in os.walk(version):
        is_cache = Path(folder) not in (version, version / "logs") and os.name != "nt"
        is_node_bake = Path(folder).name == "meta"
        for path in (*(f"{folder}/{name}" for name in names), *[folder] * is_cache):
            with suppress(OSError):  # another user's, or a file system without permissions
                mode = os.lstat(path).st_mode
                wanted = mode | stat.S_IWUSR if is_node_bake and path != folder else mode & ~_WRITE
                if wanted != mode and not stat.S_ISLNK(mode):
                    os.chmod(path, wanted)  # noqa: PTH101 - a long shot has thousands
