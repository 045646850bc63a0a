"""Replace a scene file and its cache folder together.

No file system renames two things at once. So the renames are written down first, and whoever next finds that note
finishes them.
"""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..cache_io.folders import keep_the_rest
from ..cache_io.names import FrameName, cache_folder
from ..checks.errors import BadInput
from .files import flush, flush_tree, write_atomically
from .locks import Busy, locked


@contextmanager
def replacement(target: Path) -> Iterator[Path]:
    """A hidden name beside `target`, where relative paths mean the same. Unless swapped in, it is removed."""
    new = _hidden(target, "new.blend")
    try:
        with locked(_hidden(target, "lock"), wait_seconds=0):
            _finish(target)
            _discard(new)
            try:
                yield new
            finally:
                if not _hidden(target, "swap").exists():
                    _discard(new)
    except Busy:
        raise BadInput(f"Another Stagecheck is writing {target}. Wait for it to finish.") from None


def swap_in(target: Path, replaced: Collection[FrameName] = ()) -> None:
    """Put the replacement's cache folder, and its file if it has one, in the place of the target's."""
    new = _hidden(target, "new.blend")
    keep_the_rest(cache_folder(target), cache_folder(new), replaced)
    flush_tree(cache_folder(new))
    if new.exists():
        flush(new)
        if target.exists():
            shutil.copymode(target, new)
    if cache_folder(target).exists():
        cache_folder(new).mkdir(exist_ok=True)
    write_atomically(_hidden(target, "swap"), "format 1\n")
    _finish(target)


def finish_interrupted(target: Path) -> None:
    """Complete a swap whose writer died."""
    if _hidden(target, "swap").exists():
        with locked(_hidden(target, "lock")):
            _finish(target)


def _finish(target: Path) -> None:
    """Each step can be repeated."""
    note, new, old = (_hidden(target, ending) for ending in ("swap", "new.blend", "old"))
    if note.exists():
        if cache_folder(new).exists():
            if cache_folder(target).exists():
                cache_folder(target).rename(old)
            cache_folder(new).rename(cache_folder(target))
        if new.exists():
            new.replace(target)
        flush(target.parent)
        note.unlink()
    if old.is_symlink():
        old.unlink()
    shutil.rmtree(old, ignore_errors=True)


def _discard(new: Path) -> None:
    for leftover in (new, new.with_name(f"{new.name}@")):  # Blender writes the second, then renames it
        leftover.unlink(missing_ok=True)
    shutil.rmtree(cache_folder(new), ignore_errors=True)


def _hidden(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.stem}.stagecheck-{ending}")
