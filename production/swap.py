"""Replace a scene file and its cache folder together.

No file system renames two things at once. So the caches go first, and the file last, under a note. Whoever finds the
note and the new file still waiting puts the old caches back. Recovery never writes the scene file: an artist may have
saved it since.
"""

import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..cache_io.folders import keep_the_rest
from ..cache_io.names import FrameName, cache_folder
from ..checks.errors import BadInput
from .files import flush, flush_tree
from .locks import Busy, locked

_NOTE_FORMAT = 1


@contextmanager
def replacement(target: Path) -> Iterator[Path]:
    """A hidden name beside `target`, where relative paths mean the same. Unless swapped in, it is removed."""
    with ExitStack() as held:
        try:
            held.enter_context(locked(_hidden(target, "lock"), wait_seconds=0))
        except Busy:
            raise BadInput(f"Another Stagecheck is writing {target}. Wait for it to finish.") from None
        _settle(target)
        held.callback(_settle, target)
        _hidden(target, "plan").write_bytes(_note(target))
        yield _hidden(target, "new.blend")


def swap_in(target: Path, replaced: Collection[FrameName] = ()) -> None:
    """Put the replacement's cache folder, and its file if it has one, in the place of the target's."""
    new, plan, note, old = (_hidden(target, ending) for ending in ("new.blend", "plan", "swap", "old"))
    caches, new_caches = cache_folder(target), cache_folder(new)
    keep_the_rest(caches, new_caches, replaced)
    if caches.exists():
        new_caches.mkdir(exist_ok=True)
    flush_tree(new_caches)
    flush(plan)
    if new.exists():
        flush(new)
        if target.exists():
            if plan.read_bytes() != _note(target):
                raise BadInput(f"{target} was saved while Stagecheck worked, so it was left as it is. Try again.")
            shutil.copymode(target, new)
    plan.replace(note)
    flush(target.parent)
    if caches.exists():
        caches.rename(old)
    if new_caches.exists():
        new_caches.rename(caches)
    if new.exists():
        new.replace(target)
    flush(target.parent)
    note.unlink()


def finish_interrupted(target: Path) -> None:
    """Make the file and its caches belong together again, if a writer died between the two."""
    if _hidden(target, "swap").exists():
        with locked(_hidden(target, "lock")):
            _settle(target)
    elif _hidden(target, "lock").exists():  # only litter, or a living writer
        with suppress(Busy, OSError), locked(_hidden(target, "lock"), wait_seconds=0):
            _settle(target)


def _settle(target: Path) -> None:
    """Undo a swap that is half done, and remove what any swap leaves. Each step can be repeated."""
    new, plan, note, old = (_hidden(target, ending) for ending in ("new.blend", "plan", "swap", "old"))
    caches, new_caches = cache_folder(target), cache_folder(new)
    if note.exists():
        is_mismatched = new.exists() and caches.exists() and not new_caches.exists()
        if is_mismatched and note.read_bytes() == _note(target):
            caches.rename(new_caches)
        if old.exists() and not caches.exists():
            old.rename(caches)
        flush(target.parent)
        note.unlink()
    if old.is_symlink():
        old.unlink()
    for leftover in (plan, new, new.with_name(f"{new.name}@")):  # Blender writes the last, then renames it
        leftover.unlink(missing_ok=True)
    for folder in (old, new_caches):
        shutil.rmtree(folder, ignore_errors=True)


def _note(target: Path) -> bytes:
    """It changes whenever the target is saved."""
    saved = [target.stat().st_size, target.stat().st_mtime_ns] if target.exists() else None
    return json.dumps({"format": _NOTE_FORMAT, "saved": saved}).encode()


def _hidden(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.stem}.stagecheck-{ending}")
