"""Watch an output across its step, to tell a rewritten file from one that was left alone.

Timestamps may be too coarse to show a quick rewrite, and a tool may copy an old one. So the old file is first dated
to a random moment decades ago: any write at all then moves it.
"""

import os
import random
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ...checks import stale_output
from ...checks.stale_output import Stamp
from ...core.findings import Finding
from .digests import Digests, files_in, settles_at_ns, stamp

_MARKS = range(631_152_000, 788_918_400, 2)  # 1990 to 1994, in the even seconds that FAT can store.


class Watch:
    """Create it before the step; `judge` after."""

    def __init__(self, folder: Path, output: str, digests: Digests) -> None:
        self._output, self._path, self._digests = output, folder / output, digests
        self._hashes = {name: digests.of(file) for name, file in self._files().items()}
        self._unmarked = self._stamps()
        mark = random.SystemRandom().choice(_MARKS)
        for name, file in self._files().items():
            # A file with another name may be somebody's input. If it cannot be marked, its change time must serve.
            if self._unmarked[name].links == 1 and not file.is_symlink() and not self._path.is_symlink():
                with suppress(OSError):
                    os.utime(file, (mark, mark))
        self._before, self._link = self._stamps(), self._link_changed_ns()
        self._siblings = self._sibling_stamps()

    def seconds_to_settle(self) -> float:
        """How long until a write is sure to move the change time too."""
        times = [settles_at_ns(each.changed_ns) for each in self._before.values() if each.changed_ns is not None]
        return min(2.0, max(0.0, (max(times, default=0) - time.time_ns()) / 1e9))

    def judge(self, declared: Collection[Path]) -> Finding:
        """`declared` are the pipeline's outputs: a parallel step may write take-2 beside take by right."""
        files = self._files()
        changed = {name for name, file in files.items() if self._digests.of(file) != self._hashes.get(name)}
        before = self._before if self._link == self._link_changed_ns() else {}
        siblings = [
            str(Path(self._output).with_name(path.name))
            for path, now in sorted(self._sibling_stamps().items())
            if now != self._siblings.get(path) and path not in declared and not self._is_backup(path, files, before)
        ]
        after = self._stamps() if self._path.exists() else None
        return stale_output.judge(self._output, before, after, changed, siblings)

    def unmark(self) -> None:
        """Give their old time back to files whose tool carried the mark over."""
        for name, file in self._files().items():
            if name in self._before and stamp(file).modified_ns == self._before[name].modified_ns:
                with suppress(OSError):
                    os.utime(file, ns=(self._unmarked[name].modified_ns,) * 2)

    def _is_backup(self, sibling: Path, files: dict[str, Path], before: dict[str, Stamp]) -> bool:
        """Some tools move the old file to a numbered name, and then do write the output."""
        written = all(stale_output.was_written(before.get(name), stamp(file)) for name, file in files.items())
        return bool(files) and written and self._digests.of(sibling) == self._hashes.get(self._output)

    def _files(self) -> dict[str, Path]:
        if self._path.is_file():
            return {self._output: self._path}
        return {str(Path(self._output, file.relative_to(self._path))): file for file in files_in(self._path)}

    def _stamps(self) -> dict[str, Stamp]:
        return {name: stamp(file) for name, file in self._files().items()}

    def _link_changed_ns(self) -> int | None:
        return self._path.lstat().st_ctime_ns if self._path.is_symlink() else None

    def _sibling_stamps(self) -> dict[Path, Stamp]:
        name, stamps = self._path.name, {}
        start = name.partition(".")[0].lower()
        with suppress(FileNotFoundError), os.scandir(self._path.parent) as entries:
            for entry in entries:
                if entry.name.lower().startswith(start) and stale_output.is_numbered_like(entry.name, name):
                    with suppress(FileNotFoundError):
                        stamps[Path(entry)] = stamp(Path(entry))
        return stamps
