"""The runner's steps that mix a scene's sound and encode an MP4, and the gate that judges the MP4 itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from ...core.findings import Finding
from ...core.progress import Steps
from ..runner import Builtin, Call, Gate, GateCall, GateKind, Toolbox
from ..sound.measuring import measure_sound
from .messages import DecodeFilm, EncodeFilm, MixDown
from .subtitles import Subtitle
from .text_track import add_text_track, read_text_track

MOST_PICTURE_ERROR_PERCENT = 4.0
MOST_LOUDNESS_ERROR_LU = 0.5
TARGET_TOLERANCE_LU = 1.0
# AAC pads a sound to whole blocks.
_SOUND_SLACK_SECONDS = 0.1


class Cut(TypedDict):
    """What the film must hold: a picture for each frame, the sound, the frame rate, and any subtitles."""

    pictures: list[str]
    sound: str | None
    rate: tuple[int, float]
    subtitles: NotRequired[list[Subtitle]]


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
    if subtitles := cut.get("subtitles"):
        bounds["subtitles"] = (len(subtitles), len(subtitles))
    if lufs is not None:
        bounds["lufs"] = (lufs - TARGET_TOLERANCE_LU, lufs + TARGET_TOLERANCE_LU)
    least, most = ({name: pair[end] for name, pair in bounds.items()} for end in (0, 1))
    return Gate("film", minimum=least, maximum=most | ceilings, options=cut)


def _mix_down(call: Call) -> Steps[None]:
    yield from call.in_blender(MixDown(call.inputs[0], call.outputs[0], **call.options))


def _encode(call: Call) -> Steps[None]:
    sound, size, rate = (call.options[key] for key in ("sound", "size", "rate"))
    yield from call.in_blender(EncodeFilm(_pictures(call), sound and call.folder / sound, size, rate, call.outputs[0]))
    if subtitles := call.options.get("subtitles"):
        add_text_track(call.outputs[0], subtitles)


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
    if subtitles := call.options.get("subtitles"):
        figures["subtitles"] = len({*map(tuple, subtitles)} & {*read_text_track(call.file)})
    return call.judge(figures)


MOVIE_TOOLS = Toolbox({"mix_down": Builtin(_mix_down), "encode": Builtin(_encode)}, {"film": GateKind(_measure)})
