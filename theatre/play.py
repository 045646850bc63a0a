"""From a cue book to a finished film: check, make the music, build, commit, record."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import __version__
from ..core.errors import BadInput
from ..core.files import make_folder, sha256, write_atomically
from ..core.findings import Report
from ..core.locks import locked
from ..core.progress import Progress, Steps, portion, to_the_end
from ..core.toml.document import Document
from ..production.gate.commit import commit, validate
from ..production.gate.options import Options
from ..production.gate.sources import Handed, blend_path
from ..production.movies.steps import TARGET_TOLERANCE_LU
from ..production.store.store import Store
from ..production.store.swap import finish_interrupted
from ..production.workers.launch import run_job
from .book.model import Book
from .book.schema import BOOK
from .film.steps import Filming, record_film
from .last_run import ACCEPTED, Run, last_run, original, record_path, remember, run_that_wrote
from .merged_work import later_versions, with_merged_cues, would_undo
from .messages import BuildPlay
from .music.steps import has_sound, make_music, mix_path, mix_target
from .plan import check_book
from .working_file import check_out

# Settings that change the film and not the play, so that going from a draft to the final film bakes nothing.
_FILM_ONLY = ("size", "samples", "step")


@dataclass(frozen=True)
class Staging:
    """`stage` takes the place of the book's. `commands` lets its sound generators run. `name` is the scene's.

    `afresh` plays the book just as written, whatever was merged or committed since. `is_merge` marks the writer's.
    `is_trial` goes through the gate and makes no version.
    """

    stage: Path | None = None
    commands: bool = False
    name: str | None = None
    message: str | None = None
    gate: Options = field(default_factory=Options)
    afresh: bool = False
    is_merge: bool = False
    is_trial: bool = False


def scene_of(book: Book, folder: Path, name: str | None = None) -> Path:
    return blend_path(folder) / f"{name or book.path.stem}.blend"


def play(book: Book, folder: Path, staging: Staging, filming: Filming | None) -> Steps[Report]:
    """Leaves the scene, its versions and its film in `folder`, named after the book. No `filming`, no film."""
    scene = scene_of(book, folder, staging.name)
    planned = check_book(book.as_shown(_stage_file(book, scene, staging), filming.size if filming else None), scene)
    yield Progress("Checking the book", 0, planned.findings)
    if planned.refusals:
        return planned
    make_folder(record_path(scene).parent)
    with locked(record_path(scene).with_suffix(".lock"), wait_seconds=0):
        finish_interrupted(scene)
        written: str | None = book.text
        if staging.is_merge:
            written = last_run(scene).get("written")
        elif not staging.afresh:
            book, planned = yield from portion(with_merged_cues(book, planned, scene), 0, 0)
            if planned.refusals:
                return planned
        share = 1 if filming is None else 0.3
        report = _joined(planned, (yield from portion(_accept(book, written, scene, staging), 0, share)))
        if filming is None or report.refusals:
            return report
        chosen = {key: getattr(filming, key) or getattr(book.film, key) for key in _FILM_ONLY}
        # Where the project allows the mix more than a film's own tolerance, the film is only held to that mix.
        target = mix_target(book, scene) if has_sound(book) else None
        lufs = target.lufs if target and target.tolerance_lu <= TARGET_TOLERANCE_LU else None
        filming = replace(filming, lufs=lufs, **chosen)
        return _joined(report, (yield from portion(record_film(scene, scene.with_suffix(".mp4"), filming), share, 1)))


def _accept(book: Book, written: str | None, scene: Path, staging: Staging) -> Steps[Report]:
    """Build and commit, unless the accepted version is this very play already: then a film can resume."""
    stage, store = _stage_file(book, scene, staging), Store.beside(scene)
    music, mix = Report(), mix_path(scene) if has_sound(book) else None
    if mix:
        music = yield from portion(make_music(book, scene, commands=staging.commands), 0, 0.05)
        if music.refusals:
            return music
        told = ("loudness", "voice")
        music = Report(tuple(each for each in music.findings if each.status != "passed" or each.check in told))
    before = last_run(scene)
    run: Run = {**before, "book": str(original(book.path)), "written": written, "accepted": book.text}
    run["stage"] = str(stage) if stage else None
    run["fingerprint"], later = _fingerprint(book, stage, mix), [] if staging.afresh else later_versions(scene, before)
    if run["fingerprint"] == before.get("fingerprint") and (later or before["version"] == store.head()):
        report = store.report(store.accepted())
        report = replace(report, details={**report.details, "scene": scene, "unchanged": True})
    elif later:
        return _joined(music, Report((would_undo(scene, later),)))
    else:
        build, message = _Build(scene, book, stage, mix), staging.message or book.title
        run |= {"version": store.next_version(), "message": message, "incoming": before.get("incoming")}
        remember(scene, before, pending=run)
        gate = validate(build, staging.gate) if staging.is_trial else commit(build, message, staging.gate)
        report = yield from portion(gate, 0.05, 0.95)
        if not report.version:
            remember(scene, before)
            return _joined(music, replace(report, details={**report.details, "scene": build.unaccepted}))
        run["version"] = report.version
        build.unaccepted.unlink()
    remember(scene, run)
    if "incoming" in run or not scene.exists():
        write_atomically(scene.with_suffix(ACCEPTED), book.text)
        report = _joined(report, (yield from portion(to_the_end(check_out(scene, run, staging.gate)), 0.95, 1)))
    return _joined(music, report)


def _stage_file(book: Book, scene: Path, staging: Staging) -> Path | None:
    """An accepted book is played on the stage that it was accepted on."""
    if not (chosen := staging.stage or run_that_wrote(book.path).get("stage") or book.stage.file):
        return None
    stage = Path(chosen).absolute()
    if not stage.is_file():
        raise BadInput(f"The prepared stage {stage} is not a file.")
    if scene.exists() and stage.samefile(scene):
        raise BadInput(f"{stage} is both the prepared stage and the scene to write. Give the play another folder.")
    return stage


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
        book, scratch = self.book, work / "stage" / "stage.blend"
        job = BuildPlay(book.path.absolute(), book.text, self.stage, self.mix, scratch, self.unaccepted)
        yield from run_job(job, work / "logs")
        return Handed(self.unaccepted)


def _joined(first: Report, second: Report) -> Report:
    return Report(
        (*first.findings, *second.findings), second.version or first.version, {**first.details, **second.details}
    )


def _fingerprint(book: Book, stage: Path | None, mix: Path | None) -> str:
    """Of all that a build reads. Comments and spacing in the book do not count."""
    paintings = [book.stage.backdrop, *(each.painting for each in book.scenery.values())]
    paintings += [each.painting for each in book.props.values()]
    for actor in book.cast.values():
        paintings += [actor.profile.path, *(part.painting for part in actor.profile.parts)]
    hashes = [sha256(path) for path in (stage, mix, *paintings) if isinstance(path, Path)]
    data = Document(book.path, BOOK, book.text).data
    data["film"] = {key: value for key, value in data["film"].items() if key not in _FILM_ONLY}
    return hashlib.sha256(json.dumps([__version__, data, hashes]).encode()).hexdigest()
