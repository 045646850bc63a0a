"""A film as steps of the runner: runs of pictures, the scene's own mix, and the MP4 with its gate."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import make_folder, sha256, write_atomically
from ...core.findings import Report
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from ...production.gate.sources import blend_path
from ...production.movies.steps import MOVIE_TOOLS, Cut, film_gate
from ...production.movies.subtitles import subrip
from ...production.runner import Builtin, Call, Gate, Pipeline, Step, Toolbox, run
from ...production.store.store import Store
from ...production.versions.verify import verify
from ...production.workers.launch import run_job
from .messages import RenderFrames, Survey, SurveyShot

# An interrupted render loses at most this many pictures.
PICTURES_A_STEP = 48


@dataclass(frozen=True)
class Filming:
    """None leaves a setting as the scene has it. `lufs` is a loudness that the film must have."""

    size: Sequence[int] | None = None
    samples: int | None = None
    step: int | None = None
    lufs: float | None = None
    threads: int | None = None
    scripts: bool = False


def record_film(scene: Path, output: Path, filming: Filming) -> Steps[Report]:
    """Film the accepted version of `scene`, never the working file. Running it again does only what is missing."""
    store, output = Store.beside(blend_path(scene)), blend_path(output)
    if output.suffix.lower() != ".mp4" or output.is_dir():
        raise BadInput(f"The film {output} must be a file whose name ends in .mp4.")
    version = store.accepted()
    intact = yield from portion(verify(scene, version, playback=False), 0, 0.01)
    if intact.refusals:
        return Report(intact.refusals, details={"film": None})
    make_folder(output.parent)
    blend = store.blend(version)
    with scratch() as logs:
        survey = yield from portion(run_job(SurveyShot(blend), logs), 0.01, 0.02)
    report = yield from portion(run(_pipeline(blend, output, survey, filming), TOOLBOX, jobs=1), 0.02, 1)
    findings = [each for each in report.findings if each.status != "passed" or each.check == "film"]
    details = {"film": None if report.refusals else output, "filmed": version, "steps": report.details["steps"]}
    if not report.refusals:
        details["subtitles"] = _leave_subtitles(output, survey)
    return Report(tuple(findings), details=details)


def _leave_subtitles(film: Path, survey: Survey) -> Path | None:
    """A player takes the file of the film's name, so an earlier film's must go. One that was edited is kept."""
    beside, own = film.with_suffix(".srt"), film.with_suffix(".frames") / "subtitles.srt"
    if beside.is_file():
        if own.is_file() and sha256(own) == sha256(beside):
            beside.unlink()
        elif survey.subtitles:
            beside.replace(film.with_suffix(f".edited-{datetime.now():%Y%m%d-%H%M%S}.srt"))
    if not survey.subtitles:
        return None
    for path in (own, beside):
        write_atomically(path, subrip(survey.subtitles))
    return beside


def _pipeline(blend: Path, output: Path, survey: Survey, filming: Filming) -> Pipeline:
    shot = survey.shot
    work, size, step = f"{output.stem}.frames", list(filming.size or shot.size), filming.step or shot.step
    frames = list(range(shot.first, shot.last + 1, step))
    # The manifest holds the hash of every cache and outside file, so it stands for them all.
    place = blend.relative_to(output.parent) if blend.is_relative_to(output.parent) else blend
    version = (str(place), str(place.with_name("manifest.json")))
    steps, pictures = [], []
    for first in range(0, len(frames), PICTURES_A_STEP):
        run_of, folder = frames[first : first + PICTURES_A_STEP], f"{work}/{frames[first]:06}"
        options = {"frames": run_of, "size": size, "samples": filming.samples, "scripts": filming.scripts}
        count = Gate("file", minimum={"files": len(run_of)}, maximum={"files": len(run_of)})
        name = f"frames {run_of[0]}-{run_of[-1]}"
        steps.append(Step(name, (), "render", options, version, (folder,), (count,), threads=filming.threads))
        pictures += [f"{folder}/{frame:06}.png" for frame in run_of for _ in range(step)]
    sound = f"{work}/sound.wav" if shot.has_sound else None
    if sound:
        steps.append(Step("sound", (), "mix_down", {"scripts": filming.scripts}, version, (sound,), (Gate("sound"),)))
    cut: Cut = {"pictures": pictures[: shot.last - shot.first + 1], "sound": sound, "rate": shot.rate}
    if survey.subtitles:
        cut["subtitles"] = survey.subtitles
    made, gate = tuple(each.outputs[0] for each in steps), film_gate(cut, size, filming.lufs)
    steps.append(
        Step("film", (), "encode", {**cut, "size": size}, made, (output.name,), (gate,), threads=filming.threads)
    )
    return Pipeline(output.parent, f"{output.stem}.film", tuple(steps))


def _render(call: Call) -> Steps[None]:
    shutil.rmtree(call.outputs[0], ignore_errors=True)
    call.outputs[0].mkdir()
    yield from call.in_blender(RenderFrames(call.inputs[0], call.outputs[0], **call.options))


TOOLBOX = MOVIE_TOOLS | Toolbox({"render": Builtin(_render)})
