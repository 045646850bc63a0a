"""Predict every joint's gap, and refuse what comes within the puppet's margin of the limit."""

from collections.abc import Iterator

import numpy as np

from ...checks.joint_gap import GAP
from ...core.findings import Finding
from ...solvers.planner import Floats, shortest_passing
from .. import layout
from .blocking import Blocking
from .channels import Move
from .movers import Figure, frame_times
from .refusals import lasting, refusal

JOINT_GAP_MM = GAP.default
# Speed and acceleration are differences of frames, so a move shows for this long after its end.
_AFTERMATH = 2 / layout.FPS


def predicted_mm(figure: Figure, times: Floats) -> dict[str, Floats]:
    """(n,) gaps of each joint, at the times of consecutive frames."""
    models = figure.actor.profile.limits.gaps
    return {joint: models[joint].gap_mm(each) for joint, each in figure.exertions(times).items() if joint in models}


def allowed_mm(figure: Figure) -> float:
    return JOINT_GAP_MM - figure.actor.profile.limits.margin_mm


def gaps(blocking: Blocking, refused_lines: set[int]) -> Iterator[Finding]:
    """A finding for each joint that holds, and for each cue that opens one, unless a rule has refused it already."""
    for name, figure in blocking.figures.items():
        predicted, allowed = predicted_mm(figure, blocking.times), allowed_mm(figure)
        for joint, gap_mm in predicted.items():
            if gap_mm.max() <= allowed:
                figures = (int(gap_mm.argmax()) + 1, float(gap_mm.max()), allowed, "mm")
                yield Finding("predicted_gap", "passed", f"{name}.{joint}", *figures, stage="plan", owner=name)
        yield from _openings(blocking, figure, predicted, refused_lines)


def _openings(blocking: Blocking, figure: Figure, predicted: dict[str, Floats], refused: set[int]) -> Iterator[Finding]:
    allowed, times = allowed_mm(figure), blocking.times
    worst = np.max([np.zeros(len(times)), *predicted.values()], axis=0)
    while worst.max() > allowed:
        index = int(worst.argmax())
        joint = max(predicted, key=lambda each: predicted[each][index])
        gap_mm, worst[index] = float(worst[index]), 0
        active = [
            (thing, move)
            for thing, channel in figure.channels.items()
            for move in channel.moves
            if move.start <= times[index] <= move.span[1] + _AFTERMATH
        ]
        subject = f"{figure.actor.name}.{joint}"
        cause = f"{subject} would open {gap_mm:.2f} mm (limit {JOINT_GAP_MM:.2f} mm, less a margin: {allowed:.2f} mm)."
        if not active:
            fix = "It does so at rest. Raise the substeps in the puppet's profile, and probe it again."
            yield Finding("predicted_gap", "refused", subject, index + 1, gap_mm, allowed, "mm", cause, fix, "plan")
            return
        if not any(move.cue.line in refused for _, move in active):
            move, fix, retime = _slowing(figure, active)
            figures = {"frame": index + 1, "measured": gap_mm, "limit": allowed, "unit": "mm", "retime": retime}
            yield refusal("predicted_gap", blocking.book, move.cue, cause, fix, **figures)
            active = [each for each in active if each[1] is move] if retime else active
        for _, move in active:
            worst[(move.start <= times) & (times <= move.span[1] + _AFTERMATH)] = 0


def _slowing(figure: Figure, active: list[tuple[str, Move]]) -> tuple[Move, str, dict[str, float]]:
    """Of the moves that are under way, the one that needs to be slowed least."""
    options = [
        (duration - move.duration, duration, thing, move)
        for thing, move in active
        if move.key and (duration := _passing_duration(figure, thing, move))
    ]
    if options:
        _, duration, thing, move = min(options, key=lambda option: option[0])
        return move, *lasting(figure.channels[thing], move, duration)
    lines = " and ".join(str(line) for line in sorted({move.cue.line for _, move in active}))
    fix = f"Slow the cues on lines {lines}, or play them in turn." if active[1:] else "Slow the target that it follows."
    return active[-1][1], fix, {}


def _passing_duration(figure: Figure, thing: str, move: Move) -> float | None:
    def passes(duration: float) -> bool:
        slowed = figure.changing(thing, figure.channels[thing].retimed(move, move.start, duration))
        times = frame_times(move.start - _AFTERMATH, move.start + duration + _AFTERMATH)
        judged = times > move.start
        return max(gap_mm[judged].max() for gap_mm in predicted_mm(slowed, times).values()) <= allowed_mm(figure)

    longest = next((move.duration * 2**power for power in range(1, 7) if passes(move.duration * 2**power)), None)
    return longest and shortest_passing(longest / 2, passes, longest)
