"""Predict every joint's gap, and refuse what comes within the puppet's margin of the limit."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...checks.joint_gap import GAP
from ...core.arrays import Floats
from ...core.findings import Finding
from ...core.limits import Limits
from ...solvers.planner import shortest_passing
from .. import layout
from .blocking import Blocking
from .channels import Move
from .movers import Figure, frame_times
from .refusals import lasting, refusal, waived_as

Allowed = dict[str, float]  # millimetres, by joint

# A profile serves many projects, so a puppet is probed against the default limit.
JOINT_GAP_MM = GAP.default
# Speed and acceleration are differences of frames, so a move shows for this long after its end.
_AFTERMATH = 2 / layout.FPS


def predicted_mm(figure: Figure, times: Floats) -> dict[str, Floats]:
    """(n,) gaps of each joint, at the times of consecutive frames."""
    models = figure.actor.profile.limits.gaps
    return {joint: models[joint].gap_mm(each) for joint, each in figure.exertions(times).items() if joint in models}


def gaps(blocking: Blocking, limits: Limits, refused_lines: set[int]) -> Iterator[Finding]:
    """A finding for each joint that holds, and for each cue that opens one, unless a rule has refused it already."""
    for name, figure in blocking.figures.items():
        allowed = {}
        for joint, gap_mm in predicted_mm(figure, blocking.times).items():
            subject, worst = f"{name}.{joint}", float(gap_mm.max())
            bound = limits.of(GAP, subject) - figure.actor.profile.limits.margin_mm
            frame, cause = int(gap_mm.argmax()) + 1, _cause(figure, joint, worst, bound) if worst > bound else ""
            finding = GAP.finding(subject, worst, bound, frame=frame, cause=cause, stage="plan", owner=name)
            finding = waived_as(limits, GAP.id, subject, replace(finding, check="predicted_gap"))
            if finding.status != "refused":
                yield finding
            allowed[joint] = math.inf if finding.status != "refused" else bound
        yield from _openings(blocking, figure, allowed, refused_lines)


def _cause(figure: Figure, joint: str, gap_mm: float, allowed_mm: float) -> str:
    limit = f"limit {allowed_mm + figure.actor.profile.limits.margin_mm:.2f} mm, less a margin: {allowed_mm:.2f} mm"
    return f"{figure.actor.name}.{joint} would open {gap_mm:.2f} mm ({limit})."


def _openings(blocking: Blocking, figure: Figure, allowed: Allowed, refused: set[int]) -> Iterator[Finding]:
    times, predicted = blocking.times, predicted_mm(figure, blocking.times)
    excess = np.max([np.zeros(len(times)), *(predicted[joint] - allowed[joint] for joint in predicted)], axis=0)
    while excess.max() > 0:
        index = int(excess.argmax())
        joint = max(predicted, key=lambda each: predicted[each][index] - allowed[each])
        gap_mm, excess[index] = float(predicted[joint][index]), 0
        active = [
            (thing, move)
            for thing, channel in figure.channels.items()
            for move in channel.moves
            if move.start <= times[index] <= move.span[1] + _AFTERMATH
        ]
        cause = _cause(figure, joint, gap_mm, allowed[joint])
        figures: dict[str, Any] = {"frame": index + 1, "measured": gap_mm, "limit": allowed[joint], "unit": "mm"}
        if not active:
            fix = "It does so at rest. Raise the substeps in the puppet's profile, and probe it again."
            subject = f"{figure.actor.name}.{joint}"
            yield Finding("predicted_gap", "refused", subject, cause=cause, fix=fix, stage="plan", **figures)
            return
        if not any(move.cue.line in refused for _, move in active):
            move, fix, retime = _slowing(figure, active, allowed)
            yield refusal("predicted_gap", blocking.book, move.cue, cause, fix, retime=retime, **figures)
            active = [each for each in active if each[1] is move] if retime else active
        for _, move in active:
            excess[(move.start <= times) & (times <= move.span[1] + _AFTERMATH)] = 0


def _slowing(figure: Figure, active: list[tuple[str, Move]], allowed: Allowed) -> tuple[Move, str, dict[str, float]]:
    """Of the moves that are under way, the one that needs to be slowed least."""
    options = [
        (duration - move.duration, duration, thing, move)
        for thing, move in active
        if move.key and (duration := _passing_duration(figure, move, allowed))
    ]
    if options:
        _, duration, thing, move = min(options, key=lambda option: option[0])
        return move, *lasting(figure.channels[thing], move, duration)
    lines = " and ".join(str(line) for line in sorted({move.cue.line for _, move in active}))
    fix = f"Slow the cues on lines {lines}, or play them in turn." if active[1:] else "Slow the target that it follows."
    return active[-1][1], fix, {}


def _passing_duration(figure: Figure, move: Move, allowed: Allowed) -> float | None:
    def passes(duration: float) -> bool:
        slowed = figure.retimed(move, move.start, duration)
        times = frame_times(move.start - _AFTERMATH, move.start + duration + _AFTERMATH)
        judged = times > move.start
        return all(gap_mm[judged].max() <= allowed[joint] for joint, gap_mm in predicted_mm(slowed, times).items())

    longest = next((move.duration * 2**power for power in range(1, 7) if passes(move.duration * 2**power)), None)
    return longest and shortest_passing(longest / 2, passes, longest)
