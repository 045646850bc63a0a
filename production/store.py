"""The version store: plain files beside the scene, of which `HEAD` names the accepted version."""

import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from ..checks.errors import BadInput
from ..checks.findings import Report
from .files import flush, flush_tree, make_folder, read_json, write_atomically
from .locks import Busy, locked
from .manifest import DamagedStore, Manifest, read_manifest

_VERSION = re.compile(r"v\d{4,}")
_REFUSALS_KEPT = 10


class HeadMoved(Exception):
    """Another writer committed first. The argument is that writer's version."""


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def beside(cls, blend: Path) -> Self:
        return cls(blend.with_name(f"{blend.stem}.versions"))

    def head(self) -> str | None:
        """The accepted version's name, or None before the first commit."""
        path = self.folder / "HEAD"
        try:
            name = path.read_text(encoding="utf-8-sig", errors="replace").strip().strip('"')
        except (FileNotFoundError, NotADirectoryError):
            name = None
        if name and _VERSION.fullmatch(name) and (self.folder / name).is_dir():
            return name
        accepted = [version for version in self.versions() if version != self._pending()]
        if name is None and (not accepted or path.exists()):  # it may have appeared as we looked
            return self.head() if path.exists() else None
        fault = "is missing" if name is None else "does not name a version"
        way_back = f"Write {accepted[-1]} in it to go back to the newest one" if accepted else "Delete it to start anew"
        raise DamagedStore(f"{path} {fault}. {way_back}.")

    def accepted(self) -> str:
        if (head := self.head()) is None:
            raise BadInput(f"{self.folder} holds no accepted version. Commit the scene first.")
        return head

    def versions(self) -> list[str]:
        """The names of all version folders, oldest first."""
        names = [entry.name for entry in self.folder.glob("v*") if _VERSION.fullmatch(entry.name)]
        return sorted(names, key=_number)

    def history(self) -> list[str]:
        """The accepted version and those before it, newest first."""
        head = self.head()
        return [name for name in reversed(self.versions()) if head and _number(name) <= _number(head)]

    def manifest(self, version: str) -> Manifest:
        if version not in self.versions():
            raise BadInput(f"{self.folder} has no version {version}. It has: {', '.join(self.versions()) or 'none'}.")
        return read_manifest(self.folder / version)

    def blend(self, version: str) -> Path:
        return self.folder / version / self.manifest(version).blend

    def report(self, version: str) -> Report:
        return Report.from_json(read_json(self.folder / version / "report.json"))

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder at a version's own depth, so that relative paths survive its renaming."""
        folder = self.folder / f".staging-{uuid.uuid4().hex[:12]}"
        make_folder(self.folder)
        with self.writing():
            self._sweep()
        with locked(folder.with_suffix(".lock")):
            try:
                folder.mkdir()
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Held, briefly, for every change to the versions or to `HEAD`."""
        with locked(self.folder / ".lock"):
            yield

    def accept(self, staging: Path, parent: str | None, seal: Callable[[str], object]) -> str:
        """Make the staging folder the next version, if `HEAD` still names `parent`.

        `seal` gets the version's name, and writes the files that hold it.
        """
        flush_tree(staging)
        with self.writing():
            self._sweep()
            if (head := self.head()) != parent:
                raise HeadMoved(head)
            version = f"v{max(map(_number, self.versions()), default=0) + 1:04d}"
            seal(version)
            write_atomically(self.folder / ".pending", version)
            staging.rename(self.folder / version)
            flush(self.folder)
            write_atomically(self.folder / "HEAD", f"{version}\n")
            (self.folder / ".pending").unlink()
        return version

    def keep_refusal(self, report: Report) -> Path:
        folder = self.folder / "refused"
        folder.mkdir(exist_ok=True)
        path = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z.json"
        write_atomically(path, report.dumps())
        for old in sorted(folder.glob("*.json"))[:-_REFUSALS_KEPT]:
            for same_run in folder.glob(f"{old.stem}.*"):
                same_run.unlink(missing_ok=True)
        return path

    def _pending(self) -> str | None:
        """The version that a writer has renamed into place, or is about to, and has not yet accepted."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return (self.folder / ".pending").read_text(encoding="utf-8")
        return None

    def _sweep(self) -> None:
        """Remove what dead writers left behind."""
        if pending := self._pending():
            if _VERSION.fullmatch(pending) and pending != self.head():
                shutil.rmtree(self.folder / pending, ignore_errors=True)
            (self.folder / ".pending").unlink()
        for partial in self.folder.glob(".*.partial"):
            partial.unlink(missing_ok=True)
        for staging in {entry.with_suffix("") for entry in self.folder.glob(".staging-*")}:
            with suppress(Busy), locked(staging.with_suffix(".lock"), wait_seconds=0):
                shutil.rmtree(staging, ignore_errors=True)


def _number(version: str) -> int:
    return int(version[1:])
