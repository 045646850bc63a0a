"""Findings for one measured sound. Three kinds of evidence stay apart: decoded, measured, listened."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace

from ...core.findings import Finding, Status
from .figures import Figures, Measurement, Result
from .targets import Target

BROKEN_ABOVE_LUFS = 0.0
USUAL_LUFS = (-40.0, -9.0)
USUAL_PEAK_DBTP = -1.0
LONG_SILENCE_SECONDS = 10.0

_FAULTS = {
    Result.MISSING: ("is missing", "Put the file back, or point to where it is now."),
    Result.UNDECODABLE: ("cannot be decoded", "Export it again, as WAV or FLAC."),
    Result.TRUNCATED: ("is truncated", "Copy or export it again."),
    Result.NOT_FINITE: ("is corrupt", "Make it again: the program that wrote it went wrong."),
    Result.UNSUPPORTED: ("was not measured", "Convert it to 48 kHz, with 8 channels at most."),
}


@dataclass(frozen=True)
class Listening:
    """A person's word that they heard the sound whose samples have this digest."""

    by: str
    when: str
    digest: str


@dataclass(frozen=True)
class Clock:
    """Places a sound's seconds on a scene's frames."""

    first_frame: float
    fps: float


def judge_sound(
    sound: Measurement, target: Target | None = None, *, part: bool = False, clock: Clock | None = None
) -> list[Finding]:
    """Whether it decoded, and how it measures. A `part` of a mix may be as quiet as it likes."""
    findings = [_decoded(sound)]
    if sound.result in _FAULTS or sound.figures is None:
        return [*findings, _measured("loudness", "not_measured", sound)]
    for finding, seconds in _measurements(sound, sound.figures, target, part):
        frame = int(clock.first_frame + seconds * clock.fps) if clock and seconds is not None else None
        findings.append(replace(finding, frame=frame))
    return findings


def judge_listening(name: str, digest: str | None, listening: Listening | None, how: str) -> Finding:
    """Open until a person has heard the samples with this digest. `how` tells them how to record that."""
    finding = Finding("listened", "open", name, fix=how, details={"evidence": "listened"})
    if listening is None:
        return replace(finding, cause=f"Nobody has recorded listening to {name}.")
    finding = replace(finding, details={**finding.details, **asdict(listening)})
    heard = f"{listening.by} listened to {name} on {listening.when[:10]}"
    if digest != listening.digest:
        return replace(finding, cause=f"{heard}, but it has changed since.")
    return replace(finding, status="passed", cause=f"{heard}.", fix="")


def _decoded(sound: Measurement) -> Finding:
    details = {"evidence": "decoded", "result": sound.result.value}
    if sound.result not in _FAULTS:
        return Finding("decoded", "passed", sound.name, details=details)
    state, fix = _FAULTS[sound.result]
    status: Status = "not_measured" if sound.result is Result.UNSUPPORTED else "refused"
    cause = f"{sound.name} {state}: {sound.detail}."
    return Finding("decoded", status, sound.name, cause=cause, fix=fix, details=details)


def _measured(check: str, status: Status, sound: Measurement) -> Finding:
    details = {"evidence": "measured", "result": sound.result.value}
    if check == "loudness" and sound.figures:
        details |= sound.to_json()["figures"]
    return Finding(check, status, sound.name, details=details)


def _measurements(
    sound: Measurement, figures: Figures, target: Target | None, part: bool
) -> Iterator[tuple[Finding, float | None]]:
    """Each finding, with the time in the sound that it points to."""
    if figures.integrated_lufs is None:
        yield _without_loudness(sound, target), None
    elif target:
        yield _against_target(sound, figures.integrated_lufs, target), figures.momentary_max_at
    else:
        yield _without_target(sound, figures.integrated_lufs, part), figures.momentary_max_at
    if figures.true_peak_dbtp is not None:
        yield _true_peak(sound, figures.true_peak_dbtp, target, part), figures.true_peak_at
    if figures.clipped_samples or figures.over_samples or not part:
        yield _clipping(sound, figures), figures.true_peak_at
    if sound.result is Result.MEASURED and not part:
        yield _silence(sound, figures), figures.longest_silence_at


def _without_loudness(sound: Measurement, target: Target | None) -> Finding:
    if sound.result is Result.TOO_SHORT:
        cause = f"{sound.name} is too short: {sound.detail}."
        return replace(_measured("loudness", "not_measured", sound), cause=cause)
    return replace(
        _measured("loudness", "refused" if target else "warning", sound),
        cause=f"{sound.name} is silent: {sound.detail}.",
        fix="Check that it is the right sound, and that it is neither muted nor turned down.",
    )


def _against_target(sound: Measurement, lufs: float, target: Target) -> Finding:
    excess = lufs - target.lufs
    finding = _measured("loudness", "passed", sound)
    bound = target.lufs + (target.tolerance_lu if excess >= 0 else -target.tolerance_lu)
    details = {**finding.details, "target": asdict(target)}
    finding = replace(finding, measured=lufs, limit=bound, unit="LUFS", details=details)
    if abs(excess) <= target.tolerance_lu:
        return finding
    return replace(
        finding,
        status="refused",
        cause=f"{sound.name} measures {lufs:+.2f} LUFS, {abs(excess):.2f} LU {'above' if excess > 0 else 'below'} "
        f"{target.name} ({target.lufs:g} LUFS, within {target.tolerance_lu:g} LU).",
        fix=f"Change its gain by {-excess:+.1f} dB, normalise it, or make it again.",
    )


def _without_target(sound: Measurement, lufs: float, part: bool) -> Finding:
    finding = replace(_measured("loudness", "passed", sound), measured=lufs, limit=BROKEN_ABOVE_LUFS, unit="LUFS")
    says = f"{sound.name} measures {lufs:+.2f} LUFS"
    if lufs > BROKEN_ABOVE_LUFS:
        cause = f"{says} (limit 0 LUFS), which nothing can play undistorted."
        return replace(finding, status="refused", cause=cause, fix="Make it again, turn it down, or normalise it.")
    quietest, loudest = USUAL_LUFS
    if part or quietest <= lufs <= loudest:
        return finding
    return replace(
        finding,
        status="warning",
        limit=loudest if lufs > loudest else quietest,
        cause=f"{says}, far {'louder' if lufs > loudest else 'quieter'} than broadcast (-23) or streaming (-14).",
        fix="Choose a loudness target, and bring it there.",
    )


def _true_peak(sound: Measurement, dbtp: float, target: Target | None, part: bool) -> Finding:
    ceiling = target.true_peak_dbtp if target else 0.0 if part else USUAL_PEAK_DBTP
    finding = replace(_measured("true_peak", "passed", sound), measured=dbtp, limit=ceiling, unit="dBTP")
    if dbtp <= ceiling:
        return finding
    return replace(
        finding,
        status="refused" if target else "warning",
        cause=f"{sound.name} peaks at {dbtp:+.2f} dBTP (limit {ceiling:g} dBTP).",
        fix=f"Lower its peaks by {dbtp - ceiling:.2f} dB, with less gain or a limiter.",
    )


def _clipping(sound: Measurement, figures: Figures) -> Finding:
    count = max(figures.clipped_samples, figures.over_samples)
    finding = replace(_measured("clipping", "passed", sound), measured=count, limit=0, unit="samples")
    if not count:
        return finding
    if figures.over_samples:
        cause, fix = f"{sound.name} has {count:,} samples at or over full scale.", "Turn it down before it is played."
    else:
        cause, fix = f"{sound.name} has {count:,} clipped samples.", "Make it again with less gain."
    return replace(finding, status="warning", cause=cause, fix=fix)


def _silence(sound: Measurement, figures: Figures) -> Finding:
    seconds = figures.longest_silence_seconds
    finding = replace(_measured("silence", "passed", sound), measured=seconds, limit=LONG_SILENCE_SECONDS, unit="s")
    if seconds <= LONG_SILENCE_SECONDS:
        return finding
    return replace(
        finding,
        status="warning",
        cause=f"{sound.name} is silent for {seconds:.1f} s, from {figures.longest_silence_at:.1f} s on.",
        fix="Check that no sound is muted or ends early there.",
    )
