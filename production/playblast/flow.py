"""Playblast: render quickly, add the sound, encode, decode again, and only then give the film its name."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from ...core.errors import BadInput, StagecheckError
from ...core.files import File, flush, make_folder, patiently, writing_in
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion
from ...core.scratch import claimed, scratch
from ..gate.options import DEFAULTS, Options
from ..gate.sources import blend_path
from ..movies.messages import MixDown
from ..movies.steps import MOVIE_TOOLS, Cut, film_gate
from ..pictures import gallery
from ..pictures.engines import with_any_engine
from ..pictures.messages import Engine
from ..runner import Pipeline, Step, run
from ..store.store import Store
from ..versions.choosing import store_of, version_in
from ..versions.handing_on import faults_of, output_file
from ..workers.launch import run_job
from .messages import JoinPanes, Pane, RenderPane

_FILM = "playblast.mp4"
_MESSAGE_LETTERS = 60


@dataclass(frozen=True)
class Picture:
    """`size` is that of each version's pane, and `step` the frames that one picture is held for."""

    size: tuple[int, int] | None = None
    step: int = 1


def playblast(
    scene: File, output: File | None, versions: Sequence[str], picture: Picture, options: Options = DEFAULTS
) -> Steps[Report]:
    """No `versions` means the accepted one. A film of one version is also kept for its report."""
    working, store = blend_path(scene), store_of(scene)
    _require_sensible(versions, picture)
    names = [version_in(store, each) for each in versions or [""]]
    target = output_file(output or working.with_name(f"{working.stem}-{'-'.join(names)}.mp4"), [".mp4"], store)
    details = {"scene": working, "filmed": names, "film": None}
    findings: list[Finding] = []
    for name in names:
        findings += yield from portion(faults_of(scene, name, options), 0, 0.1)
    if Report(tuple(findings)).refusals:
        return Report(tuple(findings), details=details)

    make_folder(target.parent)
    with scratch() as work:
        panes, engine = yield from portion(_panes(store, names, picture, work, options), 0.1, 0.8)
        findings += _unplayed(panes)
        findings += yield from portion(_film(store.blend(names[-1]), panes, work, options), 0.8, 1)
        if Report(tuple(findings)).refusals:
            return Report(tuple(findings), details=details)
        if len(names) == 1:
            shot = panes[0].shot
            with suppress(StagecheckError, OSError):  # a store that we may only read still gives its film
                gallery.keep_playblast(store, names[0], work / _FILM, shot.first, shot.rate[0] / shot.rate[1])
        with claimed(target.parent, ".stagecheck-playblast-") as beside, writing_in(target.parent):
            flush(draft := Path(shutil.copyfile(work / _FILM, beside / _FILM)))
            patiently(lambda: draft.replace(target))
    return Report(tuple(findings), details={**details, "film": target, "engine": engine})


def _require_sensible(versions: Sequence[str], picture: Picture) -> None:
    if len(versions) > 2:
        raise BadInput(f"A playblast shows one version or two, not {len(versions)}.")
    if picture.step < 1:
        raise BadInput(f"A picture is held for 1 frame or more, not {picture.step}.")
    if not all(16 <= side <= 8192 and side % 2 == 0 for side in picture.size or ()):
        raise BadInput("A playblast's width and height must be even, and from 16 to 8192.")


def _panes(
    store: Store, versions: list[str], picture: Picture, work: Path, options: Options
) -> Steps[tuple[list[Pane], Engine]]:
    """The second takes its size from the first."""
    panes: list[Pane] = []
    size, rate = picture.size, None
    for done, version in enumerate(versions):
        blend, folder = store.blend(version), work / f"pane-{done}"
        message = textwrap.shorten(store.manifest(version).message, _MESSAGE_LETTERS, placeholder="...")
        label = "  ".join(filter(None, (blend.stem, version, message)))
        job = partial(
            RenderPane,
            blend=blend,
            folder=folder,
            label=label,
            size=size,
            step=picture.step,
            rate=rate,
            scripts=options.scripts,
        )
        share = done / len(versions), (done + 1) / len(versions)
        pane, engine = yield from portion(with_any_engine(job, folder, options.allowance), *share, f"{version}: ")
        panes.append(pane)
        size, rate = (pane.shot.size[0], pane.shot.size[1]), pane.shot.rate
    return panes, engine


def _film(heard: Path, panes: list[Pane], work: Path, options: Options) -> Steps[list[Finding]]:
    """Write it in `work`, with the sound of the last pane, whose file is `heard`. The findings are its gate's."""
    shot, pictures, sound = panes[-1].shot, panes[0].pictures, None
    if len(panes) > 1:
        (folder := work / "joined").mkdir()
        pictures = yield from portion(run_job(JoinPanes(panes, folder), work, options.allowance), 0, 0.3)
    if shot.has_sound:
        sound = work / "sound.wav"
        yield from portion(run_job(MixDown(heard, sound, options.scripts), work, options.allowance), 0.3, 0.4)
        before = shot.first - min(each.shot.first for each in panes)
        after = max(each.shot.last for each in panes) - shot.last
        if before or after:
            _add_silence(sound, *(frames * shot.rate[1] / shot.rate[0] for frames in (before, after)))
    cut: Cut = {"pictures": [*map(str, pictures)], "sound": str(sound) if sound else None, "rate": shot.rate}
    size, allowance = [shot.size[0] * len(panes), shot.size[1]], options.allowance
    step = Step(
        "film",
        builtin="encode",
        options={**cut, "size": size},
        outputs=(_FILM,),
        gates=(film_gate(cut, size, None),),
        time_limit=allowance.seconds,
        memory_limit_mb=allowance.memory_mb,
        threads=allowance.threads,
    )
    report = yield from portion(run(Pipeline(work, "playblast", (step,)), MOVIE_TOOLS), 0.4, 1)
    return [each for each in report.findings if each.status != "passed" or each.check == "film"]


def _add_silence(sound: Path, seconds_before: float, seconds_after: float) -> None:
    samples, rate = soundfile.read(sound, dtype="float32", always_2d=True)
    padded = np.pad(samples, ((round(seconds_before * rate), round(seconds_after * rate)), (0, 0)))
    soundfile.write(sound, padded, rate, "FLOAT")


def _unplayed(panes: list[Pane]) -> Iterator[Finding]:
    for subject in sorted({subject for pane in panes for subject in pane.unplayed}):
        cause = f"The playblast lacks {subject}: Blender as a Python module plays no fluid."
        yield Finding("film", "warning", subject, cause=cause, fix="Make it in the Blender application.")
