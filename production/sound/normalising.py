"""The explicit repair: one gain for the whole sound, into a new file."""

from dataclasses import replace
from pathlib import Path

from ...checks.sound.channels import layout_for
from ...checks.sound.figures import Measurement, Result
from ...checks.sound.judging import judge_sound
from ...checks.sound.measuring import measure_blocks
from ...checks.sound.shaping import rerouted
from ...checks.sound.source import Source, Unreadable, open_source
from ...checks.sound.targets import LOUDEST, QUIETEST, Target
from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from .brief import brief_for
from .measuring import decode_in_worker, existing, judge_file, measure_sound
from .writing import draft_of, write_sound

_PEAK_MARGIN_DB = 0.01
_CLOSE_ENOUGH_DB = 0.01
# Gain moves quiet passages across the absolute gate, so the first result can miss.
_MOST_PASSES = 4


def normalise_sound(path: Path, output: Path, target: Target | None = None) -> Steps[Report]:
    """Write `path` at the target's loudness as `output`. If gain alone cannot fit the target, write nothing.

    With no `target`, it aims at the middle of the project's loudness limits.
    """
    path, output = existing(path), Path(output)
    brief = brief_for(output, target)
    is_bounded = {LOUDEST.id, QUIETEST.id} <= brief.limits.subjects.get(output.name, {}).keys()
    if not brief.target or not (target or is_bounded):
        raise BadInput("Say how loud it should be, as in --target -23 or --target streaming.")
    target = brief.target
    with draft_of(output, [path]) as draft, scratch() as folder:
        try:
            source = yield from open_source(path, folder, decode_in_worker)
        except Unreadable as fault:
            return _cannot(Measurement(str(path), fault.result, fault.detail))
        before = yield from portion(measure_blocks(str(path), source, source.blocks()), 0, 0.4)
        if before.result is not Result.MEASURED:
            return _cannot(before)
        after, gain_db = yield from portion(_settle(source, before, draft, target, str(output)), 0.4, 1)
        findings = judge_file(output, after, brief)
        if any(finding.status == "refused" for finding in findings):
            return _out_of_reach(before, gain_db, target)
        draft.replace(output)
    # Turning a clipped sound down hides the clipping from the meter, but not from the ear.
    if before.figures and before.figures.clipped_samples and not before.figures.over_samples:
        findings += [finding for finding in judge_sound(before) if finding.check == "clipping"]
    details = {"output": output, "gain_db": gain_db, "sounds": [before.to_json(), after.to_json()]}
    repairs = [f"wrote {output}, with {gain_db:+.2f} dB of gain"]
    return Report(tuple(findings), details=details | {"repairs": repairs, "limits": brief.limits.to_json()})


def _settle(
    source: Source, sound: Measurement, draft: Path, target: Target, name: str
) -> Steps[tuple[Measurement, float]]:
    """Write and measure the draft until its gain is right. Returns its measurement, and that gain."""
    layout, gain_db = layout_for([source.layout]), 0.0
    for _ in range(_MOST_PASSES):
        gain_db += _gain_wanted(sound, target)
        blocks = (block * 10 ** (gain_db / 20) for block in rerouted(source.blocks(), source.layout, layout))
        yield from portion(write_sound(draft, blocks, source.rate, len(layout), source.samples or 0), 0, 0.3)
        sound = yield from portion(measure_sound(draft, name), 0.3, 1)
        if abs(_gain_wanted(sound, target)) < _CLOSE_ENOUGH_DB:
            break
    return sound, gain_db


def _gain_wanted(sound: Measurement, target: Target) -> float:
    """The gain that comes nearest to the target without lifting the true peak over its ceiling."""
    figures = sound.figures
    if not figures or figures.integrated_lufs is None or figures.true_peak_dbtp is None:
        return 0.0
    return min(target.lufs - figures.integrated_lufs, target.true_peak_dbtp - _PEAK_MARGIN_DB - figures.true_peak_dbtp)


def _cannot(sound: Measurement) -> Report:
    cause = f"{sound.name} has no loudness to normalise: {sound.detail}."
    finding = Finding("loudness", "refused", sound.name, cause=cause, fix="Make it again.")
    return Report((finding,), details={"output": None, "sounds": [sound.to_json()]})


def _out_of_reach(sound: Measurement, gain_db: float, target: Target) -> Report:
    loudness = next(finding for finding in judge_sound(sound, target) if finding.check == "loudness")
    reached = (loudness.measured or 0) + gain_db
    finding = replace(
        loudness,
        status="refused",
        cause=f"Gain alone cannot bring {sound.name} to {target.lufs:g} LUFS, within {target.tolerance_lu:g} LU: "
        f"with its true peak under {target.true_peak_dbtp:g} dBTP it reaches {reached:.2f} LUFS.",
        fix="Limit its peaks in a sound editor, choose a quieter target, or make it again.",
    )
    return Report((finding,), details={"output": None, "sounds": [sound.to_json()]})
