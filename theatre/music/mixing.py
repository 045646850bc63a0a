"""Level a play's music, effects and voices, sink the music under speech, and measure each voice against the rest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

import numpy as np

from ...checks.sound.meter import MOMENTARY_SECONDS, Meter
from ...checks.sound.source import Unreadable, open_source
from ...checks.sound.speech import loudest_lufs, lufs_during, spoken_span
from ...checks.sound.targets import Target
from ...core.arrays import Floats
from ...core.files import write_json
from ...core.findings import Finding
from ...core.progress import Progress, Steps
from ...core.scratch import scratch
from ...production.runner import Call
from ...production.sound.measuring import decode_in_worker, measure_sound
from ...production.sound.mixing import Act, mix_acts
from ...production.sound.normalising import normalise_sound
from .limiter import limit_peaks

VOICES_FORMAT = 1
_MUSIC_FADE_SECONDS, _EFFECT_FADE_SECONDS = 0.5, 0.02
# The music is down before the first word, and stays down through a pause too short for it to come back.
_SINKING_SECONDS, _RISING_SECONDS = 0.25, 0.6
_MOST_LIMITED_DB, _BETWEEN_SAMPLES_DB = 6, 0.7

Span = tuple[float, float]


class Part(TypedDict):
    """One cue's sound. `input` counts the step's inputs."""

    kind: str  # "music", "sound" or "line"
    input: int
    start: float
    seconds: float
    gain: float
    dip: float


class Spoken(TypedDict):
    """A row of `voices.json`. A silent voice has no `seconds`, and one with nothing under it no `margin_lu`."""

    seconds: float | None  # from the line's start to its last word
    margin_lu: float | None


def mix(call: Call) -> Steps[list[Finding]]:
    """Writes the mix at its target's loudness, and the figures of its voices."""
    target, seconds = Target(*call.options["target"]), call.options["seconds"]
    parts: list[Part] = call.options["parts"]
    # Gains count only against one another, so the loudest part is the one at the target.
    level = target.lufs - max(part["gain"] for part in parts)
    voices: list[tuple[Act, Span | None, float]] = []
    for part in (each for each in parts if each["kind"] == "line"):
        powers = yield from _powers(path := call.inputs[part["input"]])
        span, lufs = spoken_span(powers), level + part["gain"]
        own = lufs_during(powers, *span) if span else None
        voices.append((Act(path, part["start"], gain_db=_gain_to(lufs, own)), span, lufs))
    speech = [((act.start or 0) + span[0], (act.start or 0) + span[1]) for act, span, _ in voices if span]
    others = []
    for part in (each for each in parts if each["kind"] != "line"):
        others.append((yield from _act(part, call.inputs[part["input"]], level + part["gain"], speech)))

    with scratch() as work:
        rough, under = work / "mix.wav", work / "under.wav"
        report = yield from mix_acts(
            [*others, *(each[0] for each in voices)], rough, seconds=seconds, use_project=False
        )
        silent = [
            each for each in report.findings if each.details.get("result") == "silent" and each.check == "loudness"
        ]
        if not report.refusals:
            if voices and others:
                yield from mix_acts(others, under, seconds=seconds, use_project=False)
            rest = yield from _powers(under)
            rows = [_spoken(act.start or 0, span, lufs, rest) for act, span, lufs in voices]
            write_json(call.outputs[1], {"format": VOICES_FORMAT, "voices": rows})
            if any(part["kind"] != "music" for part in parts):
                yield from _make_room(rough, target)
            report = yield from normalise_sound(rough, call.outputs[0], target)
            report = replace(report, findings=(*silent, *report.findings))

    def named(text: str) -> str:
        return text.replace(str(rough), "the play's mix")

    told = (each for each in report.findings if each.status != "open")
    return [replace(each, subject=named(each.subject), cause=named(each.cause)) for each in told]


def _make_room(rough: Path, target: Target) -> Steps[None]:
    """Limit the peaks that keep the mix from its loudness. If that would be heard, it is left to be refused."""
    figures = (yield from measure_sound(rough)).figures
    if figures and figures.integrated_lufs is not None and figures.true_peak_dbtp is not None:
        ceiling_db = figures.integrated_lufs + target.true_peak_dbtp - target.lufs
        if 0 < figures.true_peak_dbtp - ceiling_db <= _MOST_LIMITED_DB:
            yield from limit_peaks(rough, limited := rough.with_stem("limited"), ceiling_db - _BETWEEN_SAMPLES_DB)
            limited.replace(rough)


def _act(part: Part, path: Path, lufs: float, speech: Sequence[Span]) -> Steps[Act]:
    """Music is levelled by its whole, and an effect by its loudest moment."""
    if part["kind"] == "sound":
        own = loudest_lufs((yield from _powers(path, part["seconds"])), MOMENTARY_SECONDS)
        return Act(path, part["start"], part["seconds"], _gain_to(lufs, own), fade_out=_EFFECT_FADE_SECONDS)
    figures = (yield from measure_sound(path)).figures
    gain_db = _gain_to(lufs, figures.integrated_lufs if figures else None)
    envelope = tuple((time - part["start"], -part["dip"] * depth) for time, depth in _dips(speech))
    return Act(path, part["start"], part["seconds"], gain_db, fade_out=_MUSIC_FADE_SECONDS, envelope=envelope)


def _gain_to(lufs: float, own: float | None) -> float:
    return 0.0 if own is None else lufs - own


def _dips(speech: Sequence[Span]) -> list[tuple[float, int]]:
    """Times, each with 1 where the music is down and 0 where it is up."""
    joined: list[list[float]] = []
    for start, end in sorted(speech):
        if joined and start - joined[-1][1] <= _SINKING_SECONDS + _RISING_SECONDS:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return [
        point
        for start, end in joined
        for point in ((start - _SINKING_SECONDS, 0), (start, 1), (end, 1), (end + _RISING_SECONDS, 0))
    ]


def _spoken(start: float, span: Span | None, lufs: float, rest: Floats) -> Spoken:
    under = lufs_during(rest, start + span[0], start + span[1]) if span else None
    return {"seconds": span[1] if span else None, "margin_lu": None if under is None else lufs - under}


def _powers(path: Path, seconds: float | None = None) -> Steps[Floats]:
    """Empty for a sound that cannot be read: mixing says what is wrong with it."""
    with scratch() as folder:
        try:
            source = yield from open_source(path, folder, decode_in_worker)
            meter = Meter(source.rate, source.layout, source.full_scale)
            for block in source.blocks(stop=np.inf if seconds is None else round(seconds * source.rate)):
                meter.feed(block)
                yield Progress(f"Measuring {path.name}")
        except Unreadable:
            return np.zeros(0)
    return meter.powers()
