"""Mix measured acts into one file, and measure the mix."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...checks.sound.channels import Layout, layout_for
from ...checks.sound.figures import Measurement
from ...checks.sound.judging import judge_sound
from ...checks.sound.measuring import measure_blocks
from ...checks.sound.shaping import rerouted, resampled, with_gain
from ...checks.sound.source import Source, Unreadable, open_source
from ...checks.sound.targets import Target
from ...core.arrays import Singles
from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from .brief import brief_for
from .measuring import decode_in_worker, judge_file, measure_sound
from .writing import draft_of, write_sound

LONGEST_MIX_SECONDS = 24 * 3600
MOST_GAIN_DB = 120
_BLOCK_SAMPLES = 1 << 15


@dataclass(frozen=True)
class Act:
    """One sound's place in a mix, in seconds. With no `start` it follows the act before; `seconds` cuts it short.

    `envelope` adds to its gain: pairs of rising seconds from its start, and decibels.
    """

    path: Path
    start: float | None = None
    seconds: float | None = None
    gain_db: float = 0.0
    fade_in: float = 0.0
    fade_out: float = 0.0
    envelope: tuple[tuple[float, float], ...] = ()

    def __post_init__(self) -> None:
        for name in ("start", "seconds", "fade_in", "fade_out"):
            _check_time(f"The {name.replace('_', '-')} of {self.path}", getattr(self, name))
        if not abs(self.gain_db) <= MOST_GAIN_DB:
            raise BadInput(f"The gain of {self.path} is {self.gain_db:g} dB; it must be within {MOST_GAIN_DB} dB of 0.")


@dataclass(frozen=True)
class _Placed:
    act: Act
    source: Source
    start: float
    seconds: float


def mix_acts(
    acts: Sequence[Act],
    output: Path,
    target: Target | None = None,
    *,
    seconds: float | None = None,
    use_project: bool = True,
) -> Steps[Report]:
    """Measure every act, mix them if none is broken, and judge the mix against `target`, or the project's limits.

    The mix has the highest rate and the widest layout among the acts, and lasts `seconds`, or until the last one ends.
    Only a mix that passes takes the name `output`; a refused one is kept as `<stem>.refused<suffix>`.
    """
    output = Path(output)
    if not acts:
        raise BadInput("There is nothing to mix: give at least one act.")
    _check_time("The length of the mix", seconds)
    paths = [Path(act.path) for act in acts]
    brief = brief_for(output, target, use_project=use_project)
    with draft_of(output, paths) as draft, scratch() as folder:
        sounds, placed = yield from portion(_measure_acts(acts, folder), 0, 0.4)
        findings = [finding for sound in sounds.values() for finding in _judge_act(sound, use_project)]
        figures = [sound.to_json() for sound in sounds.values()]
        if Report(tuple(findings)).refusals:
            return Report(
                tuple(findings), details={"output": None, "sounds": figures, "limits": brief.limits.to_json()}
            )
        yield from portion(_write_mix(draft, placed, seconds), 0.4, 0.6)
        mix = yield from portion(measure_sound(draft, str(output)), 0.6, 1)
        refused = Report(brief.waived(judge_sound(mix, brief.target))).refusals
        kept = draft.replace(output.with_name(f"{output.stem}.refused{output.suffix}") if refused else output)
    mix = replace(mix, name=str(kept))
    details = {"output": None if refused else output, "sounds": [*figures, mix.to_json()]}
    return Report((*findings, *judge_file(kept, mix, brief)), details=details | {"limits": brief.limits.to_json()})


def _check_time(what: str, seconds: float | None) -> None:
    if seconds is not None and not 0 <= seconds <= LONGEST_MIX_SECONDS:
        raise BadInput(f"{what} is {seconds:g} s; it must lie between 0 and {LONGEST_MIX_SECONDS} s.")


def _judge_act(sound: Measurement, use_project: bool) -> list[Finding]:
    """An act that could not be read cannot be mixed either, whatever the reason."""
    decoded, *measured = judge_sound(sound, part=True)
    brief = brief_for(Path(sound.name), None, use_project=use_project)
    return [decoded if sound.figures else replace(decoded, status="refused"), *brief.waived(measured)]


def _measure_acts(acts: Sequence[Act], folder: Path) -> Steps[tuple[dict[Path, Measurement], list[_Placed]]]:
    sounds: dict[Path, Measurement] = {}
    sources: dict[Path, Source] = {}
    placed, end = [], 0.0
    for done, act in enumerate(acts):
        if (path := Path(act.path)) not in sounds:
            try:
                source = sources[path] = yield from open_source(path, folder, decode_in_worker)
                measuring = measure_blocks(str(path), source, source.blocks())
                sounds[path] = yield from portion(measuring, done / len(acts), (done + 1) / len(acts))
            except Unreadable as fault:
                sounds[path] = Measurement(str(path), fault.result, fault.detail)
        if figures := sounds[path].figures:
            start = end if act.start is None else act.start
            seconds = min(figures.seconds, math.inf if act.seconds is None else act.seconds)
            placed.append(_Placed(act, sources[path], start, seconds))
            end = start + seconds
    return sounds, placed


def _write_mix(path: Path, placed: list[_Placed], seconds: float | None) -> Steps[None]:
    rate = max(each.source.rate for each in placed)
    layout = layout_for(each.source.layout for each in placed)
    samples = round(rate * (max(each.start + each.seconds for each in placed) if seconds is None else seconds))
    streams = [(round(each.start * rate), _played(each, rate, layout)) for each in placed]
    return write_sound(path, _summed(streams, len(layout), samples), rate, len(layout), samples)


def _played(placed: _Placed, rate: int, layout: Layout) -> Iterator[Singles]:
    act, source, seconds = placed.act, placed.source, placed.seconds
    squeeze = min(1, seconds / (act.fade_in + act.fade_out or math.inf))
    times = [0, act.fade_in * squeeze, seconds - act.fade_out * squeeze, seconds]
    gains = 10 ** (act.gain_db / 20) * np.array([not act.fade_in, 1, 1, not act.fade_out])
    blocks = with_gain(source.blocks(stop=round(seconds * source.rate)), source.rate, times, gains)
    if act.envelope:
        moments, decibels = np.transpose(act.envelope)
        blocks = with_gain(blocks, source.rate, moments, 10 ** (decibels / 20))
    return rerouted(resampled(blocks, source.rate, rate), source.layout, layout)


def _summed(streams: list[tuple[int, Iterator[Singles]]], channels: int, samples: int) -> Iterator[Singles]:
    """Add streams that each begin at a sample of their own."""
    reached = [start for start, _ in streams]
    total = np.zeros((0, channels), np.float32)
    for position in range(0, samples, _BLOCK_SAMPLES):
        size = min(_BLOCK_SAMPLES, samples - position)
        total = _at_least(total, size)
        for index, (_, stream) in enumerate(streams):
            while reached[index] < position + size and (block := next(stream, None)) is not None:
                offset = reached[index] - position
                total = _at_least(total, offset + len(block))
                total[offset : offset + len(block)] += block
                reached[index] += len(block)
        yield total[:size]
        total = total[size:]


def _at_least(block: Singles, samples: int) -> Singles:
    return block if len(block) >= samples else np.pad(block, ((0, samples - len(block)), (0, 0)))
