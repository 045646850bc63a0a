"""A folder of the user's own, for what only saves work. Ask outside the workers, which have their own user folders."""

import hashlib
import os
import sys
from pathlib import Path

from ...cache_io.journal import Shelf
from ...core.errors import BadInput
from ..store.store import Store

_MOST_MB = 5000


def own_folder(name: str) -> Path:
    if chosen := os.environ.get("STAGECHECK_CACHE"):
        return Path(chosen).absolute() / name
    if (addon := __name__.partition(".production.")[0]).startswith("bl_ext."):
        return Path(sys.modules["bpy"].utils.extension_path_user(addon, path=name))
    caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - pathlib raises where there is no home
    return Path(caches) / "stagecheck" / name


def key_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24]


def shelf_of(store: Store) -> Shelf:
    """Where the bakes of this store's scene are kept until one is accepted."""
    most_mb = os.environ.get("STAGECHECK_CACHE_MB", "").strip() or str(_MOST_MB)
    if not most_mb.isdecimal():
        raise BadInput(
            f'STAGECHECK_CACHE_MB is "{most_mb}". Give it a whole number of megabytes, or 0 to keep no frames.'
        )
    return Shelf(own_folder("frames"), key_of(store.folder), int(most_mb))
