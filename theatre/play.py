"""From a cue book to a finished film: check, make the music, build, commit, record."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from .. import __version__
from ..cache_io.names import cache_folder
from ..checks.errors import BadInput
from ..checks.findings import Report
from ..checks.progress import Progress, Steps, portion, to_the_end
from ..production.commit import commit, scratch
from ..production.documents.document import Document
from ..production.files import make_folder, read_json, sha256, write_atomically, write_json
from ..production.gate import Options
from ..production.locks import locked
from ..production.sources import Handed, blend_path
from ..production.store import Store
from ..production.workers import run_job
from .book.model import Book, Music
from .book.schema import BOOK
from .film.steps import Filming, record_film
from .music.steps import make_music, mix_path
from .plan import check_book

RECORD_FORMAT = 1
# Settings that change the film and not the play, so that going from a draft to the final film bakes nothing.
_FILM_ONLY = ("size", "samples", "step")
_JOBS = "theatre.build.play"


@dataclass(frozen=True)
class Staging:
    """`stage` takes the place of the book's. `commands` lets its music generators run. `name` is the scene's."""

    stage: Path | None = None
    commands: bool = False
    name: str | None = None
    message: str | None = None
    gate: Options = field(default_factory=Options)


def play(book: Book, folder: Path, staging: Staging, filming: Filming | None) -> Steps[Report]:
    """Leaves the scene, its versions and its film in `folder`, named after the book. No `filming`, no film."""
    planned = check_book(book)
    yield Progress("Checking the book", 0, planned.findings)
    if planned.refusals:
        return planned
    scene = blend_path(folder) / f"{staging.name or book.path.stem}.blend"
    make_folder(scene.parent / ".stagecheck")
    with locked(_record_path(scene).with_suffix(".lock"), wait_seconds=0):
        share = 1 if filming is None else 0.3
        report = _joined(planned, (yield from portion(_accept(book, scene, staging), 0, share)))
        if filming is None or report.refusals:
            return report
        chosen = {key: getattr(filming, key) or getattr(book.film, key) for key in _FILM_ONLY}
        filming = replace(filming, lufs=book.film.loudness if book.each(Music) else None, **chosen)
        return _joined(report, (yield from portion(record_film(scene, scene.with_suffix(".mp4"), filming), share, 1)))


def _accept(book: Book, scene: Path, staging: Staging) -> Steps[Report]:
    """Build and commit, unless the accepted version is this very play already: then a film can resume."""
    stage, store = staging.stage or book.stage.file, Store.beside(scene)
    stage = stage and stage.absolute()
    if stage and not stage.is_file():
        raise BadInput(f"The prepared stage {stage} is not a file.")
    if stage and scene.exists() and stage.samefile(scene):
        raise BadInput(f"{stage} is both the prepared stage and the scene to write. Give the play another folder.")
    music, mix = Report(), mix_path(scene) if book.each(Music) else None
    if mix:
        music = yield from portion(make_music(book, scene, commands=staging.commands), 0, 0.05)
        if music.refusals:
            return music
        music = Report(tuple(each for each in music.findings if each.status != "passed" or each.check == "loudness"))
    fingerprint, before = _fingerprint(book, stage, mix), last_run(scene)
    if before.get("fingerprint") == fingerprint and before["version"] == store.head() and scene.exists():
        accepted = store.report(before["version"])
        return _joined(music, replace(accepted, details={**accepted.details, "scene": scene, "unchanged": True}))
    build = _Build(scene, book, stage, mix)
    report = yield from portion(commit(build, staging.message or book.title, staging.gate), 0.05, 0.95)
    if not report.version:
        return _joined(music, replace(report, details={**report.details, "scene": build.unaccepted}))
    build.unaccepted.unlink()
    run = {"fingerprint": fingerprint, "version": report.version, "book": book.path.absolute(), "stage": stage}
    kept = yield from portion(to_the_end(_check_out(scene, store.blend(report.version), before, run)), 0.95, 1)
    write_atomically(scene.with_suffix(".accepted.toml"), book.text)
    return _joined(music, replace(report, details={**report.details, "kept": kept}))


@dataclass(frozen=True)
class _Build:
    """A source for the gate. What it builds takes the working file's place only once it is accepted."""

    path: Path
    book: Book
    stage: Path | None
    mix: Path | None

    @property
    def unaccepted(self) -> Path:
        return self.path.with_suffix(".unaccepted.blend")

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        arguments = {"path": self.book.path.absolute(), "text": self.book.text, "stage": self.stage, "mix": self.mix}
        arguments |= {"scratch": work / "stage" / "stage.blend", "output": self.unaccepted}
        yield from run_job(f"{_JOBS}:build_play", arguments, work / "logs", name="build")
        return Handed(self.unaccepted)


def _check_out(scene: Path, accepted: Path, before: dict[str, Any], run: dict[str, Any]) -> Steps[Path | None]:
    """Make the working file a copy of the accepted version. Returns where it went, if someone had edited it."""
    kept = None
    if scene.exists() and sha256(scene) != before.get("working"):
        kept = scene.rename(scene.with_suffix(f".edited-{datetime.now():%Y%m%d-%H%M%S}.blend"))
        if cache_folder(scene).is_dir():
            cache_folder(scene).rename(cache_folder(kept))
    scene.unlink(missing_ok=True)
    write_json(_record_path(scene), {"format": RECORD_FORMAT, **run})
    with scratch() as logs:
        yield from run_job(f"{_JOBS}:check_out", {"accepted": accepted, "working": scene}, logs, name="check-out")
    write_json(_record_path(scene), {"format": RECORD_FORMAT, **run, "working": sha256(scene)})
    return kept


def _joined(first: Report, second: Report) -> Report:
    return Report(
        (*first.findings, *second.findings), second.version or first.version, {**first.details, **second.details}
    )


def _fingerprint(book: Book, stage: Path | None, mix: Path | None) -> str:
    """Of all that a build reads. Comments and spacing in the book do not count."""
    paintings = [book.stage.backdrop, *(piece.painting for piece in book.scenery.values())]
    for actor in book.cast.values():
        paintings += [actor.profile.path, *(part.painting for part in actor.profile.parts)]
    hashes = [sha256(path) for path in (stage, mix, *paintings) if isinstance(path, Path)]
    data = Document(book.path, BOOK, book.text).data
    data["film"] = {key: value for key, value in data["film"].items() if key not in _FILM_ONLY}
    return hashlib.sha256(json.dumps([__version__, data, hashes]).encode()).hexdigest()


def _record_path(scene: Path) -> Path:
    return scene.parent / ".stagecheck" / f"{scene.stem}.play.json"


def last_run(scene: Path) -> dict[str, Any]:
    """The book, stage and version of the last play that was accepted here. Without it, a play is built again."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if (record := read_json(_record_path(scene)))["format"] == RECORD_FORMAT:
            return record
    return {}
