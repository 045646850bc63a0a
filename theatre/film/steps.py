"""A film as steps of the runner: runs of pictures, the scene's own mix, and the MP4 with its gate."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from ...core.errors import BadInput
from ...core.files import make_folder
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from ...production.gate.sources import blend_path
from ...production.runner import Builtin, Call, Gate, GateCall, GateKind, Pipeline, Step, Toolbox, run
from ...production.sound.measuring import measure_sound
from ...production.store.store import Store
from ...production.versions.verify import verify
from ...production.workers.launch import run_job
from .messages import DecodeFilm, EncodeFilm, MixDown, RenderFrames, Shot, SurveyShot

# An interrupted render loses at most this many pictures.
PICTURES_A_STEP = 48
MOST_PICTURE_ERROR_PERCENT = 4.0
MOST_LOUDNESS_ERROR_LU = 0.5
TARGET_TOLERANCE_LU = 1.0
# AAC pads a sound to whole blocks.
_SOUND_SLACK_SECONDS = 0.1


class Cut(TypedDict):
    """What the film must hold: a picture for each frame, the sound, and the frame rate."""

    pictures: list[str]
    sound: str | None
    rate: tuple[int, float]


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
        shot = yield from portion(run_job(SurveyShot(blend), logs), 0.01, 0.02)
    report = yield from portion(run(_pipeline(blend, output, shot, filming), TOOLBOX, jobs=1), 0.02, 1)
    findings = [each for each in report.findings if each.status != "passed" or each.check == "film"]
    details = {"film": None if report.refusals else output, "filmed": version, "steps": report.details["steps"]}
    return Report(tuple(findings), details=details)


def _pipeline(blend: Path, output: Path, shot: Shot, filming: Filming) -> Pipeline:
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
    made, gate = tuple(each.outputs[0] for each in steps), film_gate(cut, size, filming.lufs)
    steps.append(
        Step("film", (), "encode", {**cut, "size": size}, made, (output.name,), (gate,), threads=filming.threads)
    )
    return Pipeline(output.parent, f"{output.stem}.film", tuple(steps))


def film_gate(cut: Cut, size: Sequence[int], lufs: float | None) -> Gate:
    frames, fps = len(cut["pictures"]), cut["rate"][0] / cut["rate"][1]
    bounds = {
        "frames": (frames, frames),
        "seconds": ((frames - 0.5) / fps, (frames + 0.5) / fps),
        "width": (size[0], size[0]),
        "height": (size[1], size[1]),
    }
    ceilings = {"picture_error_percent": MOST_PICTURE_ERROR_PERCENT}
    if cut["sound"]:
        bounds["sound_seconds"] = (frames / fps - _SOUND_SLACK_SECONDS, frames / fps + _SOUND_SLACK_SECONDS)
        ceilings["loudness_error_lu"] = MOST_LOUDNESS_ERROR_LU
    if lufs is not None:
        bounds["lufs"] = (lufs - TARGET_TOLERANCE_LU, lufs + TARGET_TOLERANCE_LU)
    least, most = ({name: pair[end] for name, pair in bounds.items()} for end in (0, 1))
    return Gate("film", minimum=least, maximum=most | ceilings, options=cut)


def _render(call: Call) -> Steps[None]:
    shutil.rmtree(call.outputs[0], ignore_errors=True)
    call.outputs[0].mkdir()
    yield from call.in_blender(RenderFrames(call.inputs[0], call.outputs[0], **call.options))


def _mix_down(call: Call) -> Steps[None]:
    yield from call.in_blender(MixDown(call.inputs[0], call.outputs[0], **call.options))


def _encode(call: Call) -> Steps[None]:
    sound, size, rate = (call.options[key] for key in ("sound", "size", "rate"))
    yield from call.in_blender(EncodeFilm(_pictures(call), sound and call.folder / sound, size, rate, call.outputs[0]))


def _pictures(call: Call) -> list[Path]:
    return [call.folder / picture for picture in call.options["pictures"]]


def _measure(call: GateCall) -> Steps[list[Finding]]:
    seen = yield from call.in_blender(DecodeFilm(call.file, _pictures(call), call.options["rate"]))
    figures: dict[str, float | None] = dict(seen)
    if call.options["sound"] and (heard := (yield from measure_sound(call.file)).figures):
        mixed = (yield from measure_sound(call.folder / call.options["sound"])).figures
        lufs, wanted = heard.integrated_lufs, mixed.integrated_lufs if mixed else None
        error = abs(lufs - wanted) if lufs is not None and wanted is not None else 0.0 if lufs is wanted else None
        figures |= {"sound_seconds": heard.seconds, "lufs": lufs, "loudness_error_lu": error}
    return call.judge(figures)


TOOLBOX = Toolbox(
    {"render": Builtin(_render), "mix_down": Builtin(_mix_down), "encode": Builtin(_encode)},
    {"film": GateKind(_measure)},
)
