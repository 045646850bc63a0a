"""Replace a scene file and its cache folder together.

No file system renames two things at once. So the caches go first, and the file last, under a note. Whoever finds the
note and the new file still waiting puts the old caches back. Recovery never writes the scene file: an artist may have
saved it since.

A file or a folder that is a link stays one. What it leads to is replaced, from a hidden name beside that.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...cache_io.folders import copy_file, copy_tree, keep_the_rest
from ...cache_io.names import FrameName, cache_folder
from ...core.errors import BadInput, StagecheckError
from ...core.files import flush, flush_tree, make_folder, patiently, remove_tree
from ...core.locks import Busy, locked
from ...core.path_limit import require_short
from ...core.protection import require_outside_versions

_NOTE_FORMAT = 1


class _Places(NamedTuple):
    """Where the file and the caches really lie, and where their replacements wait, on the same disks."""

    file: Path
    new: Path
    caches: Path
    new_caches: Path
    old_caches: Path


@contextmanager
def replacement(target: Path) -> Iterator[Path]:
    """A hidden name beside `target`, where relative paths mean the same. Unless swapped in, it is removed."""
    require_short([_hidden(target, "new.blend@")])
    for each in (target, cache_folder(target)):
        require_outside_versions(each)
    with ExitStack() as held:
        try:
            held.enter_context(locked(_hidden(target, "lock"), wait_seconds=0))
            for real in filter(None, map(_behind_link, (target, cache_folder(target)))):
                make_folder(real.parent)
                held.enter_context(locked(_beside(real, "link-lock"), wait_seconds=0))
        except Busy:
            raise BadInput(f"Another Stagecheck is writing {target}. Wait for it to finish.") from None
        _settle(target)
        held.callback(_settle, target)
        _hidden(target, "plan").write_bytes(_note(target))
        yield _hidden(target, "new.blend")


def swap_in(target: Path, replaced: Collection[FrameName] = ()) -> None:
    """Put the replacement's cache folder, and its file if it has one, in the place of the target's."""
    made, plan, note = (_hidden(target, ending) for ending in ("new.blend", "plan", "swap"))
    file, new, caches, new_caches, old = _places(target)
    if new != made and made.exists():
        copy_file(made, new)
    if new_caches != cache_folder(made):
        copy_tree(cache_folder(made), new_caches, linking=True)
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
    _flush_folders(target, file, caches)
    if caches.exists():
        patiently(lambda: caches.rename(old))
    if new_caches.exists():
        patiently(lambda: new_caches.rename(caches))
    if new.exists():
        patiently(lambda: new.replace(file))
    _flush_folders(target, file, caches)
    note.unlink()


def finish_interrupted(target: Path) -> None:
    """Make the file and its caches belong together again, if a writer died between the two."""
    if _hidden(target, "swap").exists():
        with locked(_hidden(target, "lock")):
            _settle(target)
    elif _hidden(target, "lock").exists():  # only litter, or a living writer
        with suppress(StagecheckError, OSError), locked(_hidden(target, "lock"), wait_seconds=0):
            _settle(target)


def _settle(target: Path) -> None:
    """Undo a swap that is half done, and remove what any swap leaves. Each step can be repeated."""
    made, plan, note = (_hidden(target, ending) for ending in ("new.blend", "plan", "swap"))
    _, new, caches, new_caches, old = _places(target)
    if note.exists():
        is_mismatched = new.exists() and caches.exists() and not new_caches.exists()
        if is_mismatched and note.read_bytes() == _note(target):
            caches.rename(new_caches)
        if old.exists() and not caches.exists():
            old.rename(caches)
        _flush_folders(target, caches)
        note.unlink()
    if old.is_symlink():
        old.unlink()
    for leftover in {plan, new, made, made.with_name(f"{made.name}@")}:  # Blender writes the last, and renames it
        leftover.unlink(missing_ok=True)
    for folder in {old, new_caches, cache_folder(made)}:
        remove_tree(folder)


def _places(target: Path) -> _Places:
    made = _hidden(target, "new.blend")
    file, caches = _behind_link(target), _behind_link(cache_folder(target))
    return _Places(
        file or target,
        _beside(file, "new") if file else made,
        caches or cache_folder(target),
        _beside(caches, "new") if caches else cache_folder(made),
        _beside(caches, "old") if caches else _hidden(target, "old"),
    )


def _behind_link(path: Path) -> Path | None:
    """What a symbolic link or a Windows junction leads to, whether or not that exists."""
    try:
        path.readlink()
    except (OSError, ValueError):
        return None
    return Path(os.path.realpath(path))


def _beside(real: Path, ending: str) -> Path:
    return real.with_name(f".{real.name}.stagecheck-{ending}")


def _flush_folders(*paths: Path) -> None:
    for folder in {path.parent for path in paths}:
        flush(folder)


def _note(target: Path) -> bytes:
    """It changes whenever the target is saved."""
    saved = [target.stat().st_size, target.stat().st_mtime_ns] if target.exists() else None
    return json.dumps({"format": _NOTE_FORMAT, "saved": saved}).encode()


def _hidden(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.stem}.stagecheck-{ending}")
