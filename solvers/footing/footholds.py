"""Where each foot comes down.

A planted foot keeps one horizontal offset for its whole stance, so it gains no slide. Where
that would put it on the edge of a step, the whole stance is nudged a little.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...checks.footing.phases import runs
from ...core.arrays import Floats
from .problem import Segment
from .trellis import cheapest_path

_SHORTEST_SWING_SECONDS = 0.1
_NUDGE_OF_LEG = 0.2
_COST_OF_BREAKING = 100.0
_COST_OF_NUDGING = 0.25
_COST_OF_SINKING = 1.0
_COST_OF_BOBBING = 5.0
_NO_GROUND = 1.0

_BEARINGS = np.arange(8) * np.pi / 4
_RING = np.column_stack([np.cos(_BEARINGS), np.sin(_BEARINGS)])
_NUDGES = np.vstack([np.zeros(2), *(radius * _RING for radius in (0.25, 0.5, 0.75, 1.0))])


@dataclass(frozen=True)
class _Options:
    """The places where one stance could be."""

    shifts: Floats
    """`(options, 2)`"""
    lifts: Floats
    """`(options, 2)` the target at touch-down and at lift-off."""
    costs: Floats
    """`(options,)`"""


def stances(segment: Segment, foot: int) -> list[slice]:
    """Return a foot's stances. Two that are parted by a mere flicker count as one."""
    merged: list[slice] = []
    for run in runs(segment.support[:, foot]):
        if merged and run.start - merged[-1].stop <= segment.frames_in(_SHORTEST_SWING_SECONDS):
            merged[-1] = slice(merged[-1].start, run.stop)
        else:
            merged.append(run)
    return merged


def place_feet(segment: Segment, body: Floats) -> Floats:
    """Return the feet's horizontal offsets, `(frames, feet, 2)`, for the body's, `(frames, 2)`."""
    feet = range(segment.support.shape[1])
    return np.stack([_place_foot(segment, foot, body) for foot in feet], axis=1)


def _place_foot(segment: Segment, foot: int, body: Floats) -> Floats:
    spans = stances(segment, foot)
    if not spans:
        return body
    planted = np.concatenate([np.arange(span.start, span.stop) for span in spans])
    holds = np.repeat(_choose_holds(segment, foot, spans, body), [span.stop - span.start for span in spans], 0)
    lead = holds - body[planted]
    frames = np.arange(len(segment))
    return body + np.column_stack([np.interp(frames, planted, axis) for axis in lead.T])


def _choose_holds(segment: Segment, foot: int, spans: list[slice], body: Floats) -> Floats:
    """Return one offset for each stance, `(stances, 2)`. Only stances in trouble are searched."""

    def options(span: slice, nudges: Floats) -> _Options:
        return _weigh(segment, foot, span, body[span].mean(axis=0), nudges)

    def swings(stops: list[_Options]) -> list[Floats]:
        return [
            _swing_costs(segment, before, after, late.start - early.stop + 1)
            for (before, after), (early, late) in zip(pairwise(stops), pairwise(spans), strict=True)
        ]

    stops = [options(span, _NUDGES[:1]) for span in spans]
    hurried = np.pad([cost.item() for cost in swings(stops)], 1) > 0
    nudges = _NUDGES * _NUDGE_OF_LEG * segment.leg_length
    for index, span in enumerate(spans):
        if stops[index].costs[0] > 0 or hurried[index] or hurried[index + 1]:
            stops[index] = options(span, nudges)
    path = cheapest_path([stop.costs for stop in stops], swings(stops))
    return np.array([stop.shifts[choice] for stop, choice in zip(stops, path, strict=True)])


def _weigh(segment: Segment, foot: int, span: slice, middle: Floats, nudges: Floats) -> _Options:
    frames = span.start + np.flatnonzero(segment.support[span, foot])
    shifts = middle + nudges
    lifts = segment.lift(frames[None, :], foot, shifts[:, None])
    flattest = len(frames) // 2
    sunk = segment.lift_to_clear(frames[[flattest]], foot, shifts) - lifts[:, flattest]
    costs = (
        _COST_OF_BREAKING * np.nan_to_num(_unevenness(segment, frames, lifts), nan=_NO_GROUND)
        + _COST_OF_SINKING * np.fmax(sunk - segment.slack, 0.0) ** 2 / segment.slack
        + _COST_OF_BOBBING * np.fmax(np.ptp(lifts, axis=1) - 2 * segment.slack, 0.0)
        + _COST_OF_NUDGING * np.linalg.norm(nudges, axis=1)
    )
    return _Options(shifts, lifts[:, [0, -1]], costs)


def _unevenness(segment: Segment, frames: Floats, lifts: Floats) -> Floats:
    """Return by how much targets, `(options, frames)`, outrun the speed limit, `(options,)`."""
    travel = segment.stride * frames
    climb = lifts - travel - np.minimum.accumulate(lifts - travel, axis=1)
    fall = np.maximum.accumulate(lifts + travel, axis=1) - lifts - travel
    excess: Floats = np.maximum(np.maximum(climb, fall).max(axis=1) - 2 * segment.slack, 0.0)
    return excess


def _swing_costs(segment: Segment, before: _Options, after: _Options, frames: int) -> Floats:
    """Price each way from one stance to the next, `(options before, options after)`."""
    across = np.linalg.norm(after.shifts[None] - before.shifts[:, None], axis=-1)
    up = np.abs(after.lifts[None, :, 0] - before.lifts[:, None, 1])
    way = np.hypot(across, np.fmax(up - 2 * segment.slack, 0.0))
    costs: Floats = _COST_OF_BREAKING * np.maximum(way - segment.stride * frames, 0.0)
    return costs
