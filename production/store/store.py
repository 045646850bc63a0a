"""The version store: plain files beside the scene, of which `HEAD` names the accepted version."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Self

from ...core.errors import BadInput, Failure
from ...core.files import flush, make_folder, patiently, read_json, remove_tree, write_atomically
from ...core.findings import Report
from ...core.locks import locked
from ...core.protection import SUFFIX, VERSION, protect
from ...core.scratch import claimed_name
from . import choices, lineage, remarks
from .head_file import read_head, write_head
from .lineage import number
from .manifest import REPORT, DamagedStore, Manifest, read_manifest, recover_command, way_back
from .records import now

SET_ASIDE = ".damaged"  # the ending of a version that was taken out of the history; its number is not used again

_STAGING = ".staging-"
_REFUSALS_KEPT = 10


class HeadMoved(Exception):
    """Another writer committed first. The argument is that writer's version."""


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def beside(cls, blend: Path) -> Self:
        return cls(blend.with_name(f"{blend.stem}{SUFFIX}"))

    def head(self) -> str | None:
        """The accepted version's name, or None until there is one."""
        name = read_head(self.folder)
        if name and VERSION.fullmatch(name) and (self.folder / name).is_dir():
            return name
        if name is None and not self.acceptances():
            return None
        if name != read_head(self.folder):  # a writer was at work as we looked
            return self.head()
        fault = "is missing" if name is None else "does not name a version"
        fault = f"names {name}, which is missing" if VERSION.fullmatch(name or "") else fault
        raise DamagedStore(f"{self.folder / 'HEAD'} {fault}. {way_back(self.folder)}")

    def accepted(self) -> str:
        if (head := self.head()) is None:
            advice = "Accept or name one of its takes." if self.stored() else "Commit the scene first."
            raise BadInput(f"{self.folder} holds no accepted version. {advice}")
        return head

    def versions(self) -> list[str]:
        """The names of all version folders, oldest first."""
        names = [entry.name for entry in self.folder.glob("v*") if VERSION.fullmatch(entry.name)]
        return sorted(names, key=number)

    def stored(self) -> list[str]:
        """Every version, takes too, newest first."""
        versions, pending = self.versions(), self._pending()  # in this order, because a writer may be at work
        unfinished = pending if pending != read_head(self.folder) else None
        return [name for name in reversed(versions) if name != unfinished and self._has(name)]

    def history(self) -> list[str]:
        """The accepted version and those that it grew from, newest first."""
        head = self.head()
        return list(lineage.ancestry(self.folder, head, self.versions())) if head else []

    def acceptances(self) -> list[str]:
        """The versions that have been accepted, in that order."""
        return lineage.in_order_of_acceptance(self.folder, self.stored())

    def ahead(self) -> list[str]:
        """Versions that were accepted after the one that `HEAD` names. Only damage or a hand sets `HEAD` back."""
        head, order = self.accepted(), self.acceptances()
        later = order[order.index(head) + 1 :] if head in order else order
        if later and head != self.head():  # a writer was at work as we looked
            return self.ahead()
        return [name for name in later if lineage.origin_of(self.folder, name)]  # the others may be takes

    def manifest(self, version: str) -> Manifest:
        if not self._has(version):
            raise BadInput(f"{self.folder} has no version {version}. It has: {', '.join(self.versions()) or 'none'}.")
        return read_manifest(self.folder / version)

    def blend(self, version: str) -> Path:
        return self.folder / version / self.manifest(version).blend

    def report(self, version: str) -> Report:
        path = self.folder / version / REPORT
        try:
            return Report.from_json(read_json(path))
        except (OSError, ValueError, KeyError, TypeError):
            raise DamagedStore(f"{path} is missing or damaged. Put it back from a backup.") from None

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder at a version's own depth, so that relative paths survive its renaming."""
        with self.spare_name() as folder:
            folder.mkdir()
            yield folder

    @contextmanager
    def spare_name(self) -> Iterator[Path]:
        """A name for a folder that is no version. Whatever gets it is deleted, if not by us then by the next writer."""
        make_folder(self.folder)
        with self.writing():
            self._sweep()
        try:
            with claimed_name(self.folder, _STAGING) as folder:
                yield folder
        finally:
            # What was deleted may have shared files with the head. Windows keeps one read-only mark for all names.
            with suppress(DamagedStore):
                if sys.platform == "win32" and (head := self.head()):
                    protect(self.folder / head)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Held, briefly, for every change to the versions or to `HEAD`."""
        with locked(self.folder / ".lock"):
            yield

    def next_version(self) -> str:
        """The name that the next commit gets, unless another comes first."""
        names = {entry.name.removesuffix(SET_ASIDE) for entry in self.folder.glob("v*")} - {self._pending()}
        # What was said of a version that someone has deleted must not pass to a new one.
        names |= {entry.stem for entry in (self.folder / remarks.FOLDER).glob("v*")}
        with suppress(DamagedStore):
            names |= {choice.newest for choice in choices.choices_in(self.folder)}
        numbers = [number(name) for name in (*names, self.head()) if name and VERSION.fullmatch(name)]
        return f"v{max(numbers, default=0) + 1:04d}"

    def accept(self, staging: Path, parent: str | None, version: str) -> None:
        """Make a sealed staging folder the accepted version, if `HEAD` still names `parent`."""
        with self.writing():
            self._sweep()
            if (head := self.head()) != parent or version != self.next_version():
                raise HeadMoved(head)
            write_atomically(self.folder / ".pending", version)
            try:
                patiently(lambda: staging.rename(self.folder / version))
                flush(self.folder)
                self._point_at(version)
            finally:
                with suppress(OSError):  # the next writer does it, then
                    self._sweep()

    def add_take(self, staging: Path, version: str) -> None:
        """Store a sealed staging folder, and leave `HEAD` alone."""
        with self.writing():
            self._sweep()
            if version != self.next_version():
                raise HeadMoved(self.head())
            patiently(lambda: staging.rename(self.folder / version))
            flush(self.folder)

    def choose(self, version: str, author: str) -> None:
        """Make a stored version the accepted one."""
        with self.writing():
            self._sweep()
            self.manifest(version)  # it may have been pruned meanwhile
            choices.announce(self.folder, choices.Choice(version, self.stored()[0], author, now()))
            try:
                write_head(self.folder, version)
            finally:
                with suppress(OSError):  # the next writer does it, then
                    choices.settle(self.folder)

    def reset(self, head: str | None, damaged: list[str]) -> None:
        """Within `writing`: make `HEAD` name this version, and set the damaged ones aside."""
        (self.folder / ".pending").unlink(missing_ok=True)
        choices.settle(self.folder)
        if (self.folder / "HEAD").is_dir():
            (self.folder / "HEAD").rename(self.folder / f"HEAD{SET_ASIDE}")
        if head:
            self._point_at(head)
        else:
            (self.folder / "HEAD").unlink(missing_ok=True)
        for version in damaged:
            patiently(partial((self.folder / version).rename, self.folder / f"{version}{SET_ASIDE}"))
        flush(self.folder)

    def keep_refusal(self, report: Report) -> Path:
        folder = self.folder / "refused"
        path = folder / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}Z.json"
        with self.writing():
            folder.mkdir(exist_ok=True)
            write_atomically(path, report.dumps())
            for old in sorted(folder.glob("*.json"))[:-_REFUSALS_KEPT]:
                for same_run in folder.glob(f"{old.stem}.*"):
                    same_run.unlink(missing_ok=True)
        return path

    def _point_at(self, version: str) -> None:
        """Within `writing`. A proven version stays, even if another program will not let go of `HEAD`."""
        try:
            write_head(self.folder, version)
        except PermissionError as error:
            (self.folder / ".pending").unlink(missing_ok=True)
            raise Failure(
                f"{version} is proven and stored, but {self.folder / 'HEAD'} cannot be written: {error.strerror}. "
                f"Close the program that has it open, and accept the version with `{recover_command(self.folder)}`."
            ) from None

    def _has(self, version: str) -> bool:
        return bool(VERSION.fullmatch(version)) and (self.folder / version).exists()

    def _pending(self) -> str | None:
        """The version that a writer has renamed into place, or is about to, and has not yet accepted."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return patiently(lambda: (self.folder / ".pending").read_text(encoding="utf-8", errors="replace"))
        return None

    def _sweep(self) -> None:
        """Within `writing`: remove what a writer left who died there."""
        if (pending := self._pending()) is not None:
            if VERSION.fullmatch(pending) and number(pending) > number(self.head() or "v0"):
                remove_tree(self.folder / pending)
                flush(self.folder)
            patiently((self.folder / ".pending").unlink)
        choices.settle(self.folder)
        for unfinished in (
            each for part in ("", "refused/", "notes/") for each in self.folder.glob(f"{part}.*.partial")
        ):
            with suppress(OSError):
                unfinished.unlink()
