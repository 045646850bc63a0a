"""The way of each foot over the plan, and its tilt, from the footholds that were chosen."""

from collections.abc import Sequence

import numpy as np

from ...checks.footing.demand import smoothed
from ...checks.footing.intent import at_pivots, bridged
from ...checks.footing.resting import centred, normal_of, resting_slope
from ...checks.footing.shoes import authored_slope
from ...core.arrays import Floats
from .footholds import Footholds, flattest
from .problem import shortest_turn, tilted
from .segment import Segment

_SETTLING_SECONDS = 0.15
_STILL_OF_LEG = 0.01
_FITS = 3  # a tilted shoe covers other ground than a level one


class Feet:
    """A shoe is tilted as a whole, so the authored roll from heel to toe stays."""

    def __init__(self, segment: Segment, body: Floats, footholds: Sequence[Footholds]) -> None:
        """`body` is its horizontal offsets, `(poses, 2)`."""
        self._segment, self._body = segment, body
        self._stances = [
            (foot, span, flattest(segment, foot, span), hold)
            for foot, spans in enumerate(segment.stances)
            for span, hold in zip(spans, footholds[foot].chosen, strict=True)
        ]

    def tilts(self) -> Floats:
        """Return the turns, `(poses, feet, 3)`, from the slope that each foot stood on to the one that it meets."""
        segment = self._segment
        tilts = np.zeros((*segment.support.shape, 3))
        for foot, span, flat, hold in self._stances:
            if segment.problem.brief.ankles[foot]:
                tilts[span, foot] = self._stance_tilt(foot, span, flat, hold) - segment.tilt_error[span, foot]
        for foot, spans in enumerate(segment.stances):
            tilts[:, foot] = bridged(tilts[:, foot], spans, segment.pace[:, foot])
        return tilts

    def shifts(self, tilts: Floats) -> Floats:
        """Return the ankles' horizontal offsets, `(poses, feet, 2)`, with which shoes so tilted gain no slide."""
        segment = self._segment
        shoes = segment.tilted_shoes(tilts)
        plain: Floats = self._body[:, None] + segment.locks
        lead = np.zeros(plain.shape)
        for foot, span, flat, hold in self._stances:
            aside = (shoes[flat, foot] - segment.shoes[flat, foot]).mean(axis=0)[:2]
            first = hold + segment.locks[flat, foot] - aside
            lead[span, foot] = self._planted(shoes[:, foot], foot, span, flat, first) - plain[span, foot]
        for foot, spans in enumerate(segment.stances):
            lead[:, foot] = bridged(lead[:, foot], spans, segment.pace[:, foot])
        return plain + lead

    def _planted(self, shoes: Floats, foot: int, span: slice, flat: int, shift: Floats) -> Floats:
        """Return the offsets, `(stance, 2)`, with which each pivot makes its step over the ground, and no more."""
        segment = self._segment
        later = np.arange(span.start + 1, span.stop)
        now, before = (at_pivots(shoes[poses], segment.pivots[later, foot]) for poses in (later, later - 1))
        lacking = segment.steps[later, foot] - (now - before)[:, :2]
        shifts = np.tile(shift, (len(later) + 1, 1))
        for _ in range(3):  # how the ground moves depends a little on where the foot is
            drift = segment.ask(segment.problem.drift, later, now, shifts[1:])[:, :2]
            shifts = np.vstack([np.zeros(2), (lacking + drift).cumsum(axis=0)])
            shifts += shift - shifts[flat - span.start]
            if not drift.any():
                break
        return shifts

    def _stance_tilt(self, foot: int, span: slice, flat: int, hold: Floats) -> Floats:
        """Return `(stance, 3)`, or `(1, 3)` if nothing moves. The footprint slides and rides with the foot."""
        segment, shoes = self._segment, self._segment.shoes[:, foot]
        poses = np.arange(span.start, span.stop)
        shifts = self._planted(shoes, foot, span, flat, hold + segment.locks[flat, foot])
        pivots = segment.pivots[poses[1:], foot]
        steps = (at_pivots(shoes[poses[1:]] - shoes[poses[:-1]], pivots))[:, :2]
        gone = np.vstack([np.zeros(2), steps.cumsum(axis=0)])
        shifts = shifts + gone - gone[flat - span.start]

        rocked = segment.problem.source.ground_steps[segment.rows[span], foot].any()
        own = poses if rocked else [flat]
        authored = authored_slope(shoes[own], segment.shoe_clearance[own, foot], clean=segment.problem.brief.clean)
        slides = np.linalg.norm(np.ptp(shifts, axis=0)) > _STILL_OF_LEG * segment.leg_length
        rises = segment.ask(segment.problem.drift, poses, shoes[flat, 0], shifts).any()
        if not (slides or rises or rocked):
            poses, shifts = poses[[flat - span.start]], shifts[[flat - span.start]]

        tilts, middle = np.zeros((len(poses), 3)), shoes[flat].mean(axis=0)
        for _ in range(_FITS):
            footprints = tilted(shoes[flat], middle, tilts)
            slopes = resting_slope(centred(footprints), segment.ground_under(poses, footprints, shifts))
            slopes = smoothed(slopes, _SETTLING_SECONDS * segment.rate) if slides else slopes
            tilts = shortest_turn(normal_of(authored), normal_of(slopes))
        return tilts
