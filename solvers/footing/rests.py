"""Keep hands, knees and the seat on what they rest on. A hand has its arm for that; the others need the body."""

import numpy as np

from ...checks.footing.contacts import least
from ...checks.footing.phases import runs
from ...core.arrays import Floats, Mask
from .corridor import leg_range
from .problem import tilted, with_height
from .segment import Segment

_HIGHER_OF_LEG = 0.4
_LETTING_GO_SECONDS = 0.4


class Rests:
    """Where nothing is found to rest on, the body just takes the part along, and the judge says so."""

    def __init__(self, segment: Segment, body: Floats, lean: Floats) -> None:
        """Look under each resting part, for the body's offsets, `(poses, 2)`, and its lean, `(poses, 3)`."""
        placed = segment.problem.intent.placed
        self._segment, self._arms = segment, placed.arms[segment.rows]
        self._hands = self._arms.shape[1]
        self._offsets = np.full((*segment.resting.shape, 3), np.nan)
        for rest, resting in enumerate(segment.resting.T):
            for span in runs(resting):
                rows, shift = segment.rows[span], body[span]
                points = placed.rests[rows, rest]
                if rest < self._hands:
                    shift = np.broadcast_to(shift.mean(axis=0), shift.shape)
                else:
                    points = tilted(points, segment.hips[span], lean[span])
                lift = self._lift(span, points, shift, least(placed.rest_clearance[rows, rest]))
                self._offsets[span, rest] = with_height(shift, lift - segment.rest_error[span, rest])
        self._body, self._lean = body, lean

    def lost(self) -> Mask:
        """Say where, `(poses,)`, a part finds nothing to rest on."""
        return np.any(self._segment.resting & np.isnan(self._offsets[..., 2]), axis=1)

    def body_range(self) -> tuple[Floats, Floats]:
        """Return the lowest and the highest, `(poses,)`, that the body may be."""
        hands, others = np.split(self._offsets, [self._hands], axis=1)
        shoulders = self._carried(self._lean)[:, :, 0] + with_height(self._body, 0 * self._body[:, 0])[:, None]
        fold, reach = leg_range(self._arms, shoulders - hands)
        heights, slack = others[..., 2], self._segment.slack / 4
        middle = (np.fmin.reduce(heights, 1, initial=np.nan) + np.fmax.reduce(heights, 1, initial=np.nan)) / 2
        return (
            np.fmax(middle - slack, np.fmax.reduce(fold, axis=1, initial=-np.inf)),
            np.fmin(middle + slack, np.fmin.reduce(reach, axis=1, initial=np.inf)),
        )

    def hands(self, body: Floats, lean: Floats) -> Floats:
        """Return each wrist's move, `(poses, arms, 3)`, beyond the body's. It fades while the hand is free."""
        own = self._offsets[:, : self._hands] - body[:, None] - self._carried(lean)[:, :, 2]
        poses = np.arange(len(own))
        for hand in own.swapaxes(0, 1):
            known = np.flatnonzero(np.isfinite(hand[:, 2]))
            if not len(known):
                hand[:] = 0.0
                continue
            nearest = np.rint(np.interp(poses, known, np.arange(len(known)))).astype(int)
            away = np.minimum(np.abs(poses - known[nearest]) / self._segment.poses_in(_LETTING_GO_SECONDS), 1.0)
            bridged = np.column_stack([np.interp(poses, known, axis) for axis in hand[known].T])
            hand[:] = bridged * (1 + np.cos(np.pi * away))[:, None] / 2
        return own

    def _carried(self, lean: Floats) -> Floats:
        """How far the lean alone takes each joint of each arm, `(poses, arms, 3, 3)`."""
        return tilted(self._arms, self._segment.hips[:, None], lean[:, None]) - self._arms

    def _lift(self, span: slice, points: Floats, shift: Floats, clearance: Floats) -> Floats:
        """Return the rise, `(poses,)`, to the nearer of the surfaces just below and just above."""
        segment, poses = self._segment, np.arange(span.start, span.stop)
        lifts = []
        for higher in (0.0, _HIGHER_OF_LEG * segment.leg_length):
            surface = segment.ask(
                segment.problem.surface, poses[:, None], points + np.array([0, 0, higher]), shift[:, None]
            )
            lifts.append(np.fmax.reduce(surface - points[..., 2], axis=-1) + clearance)
        below, above = np.nan_to_num(np.abs(np.array(lifts) - segment.level[span]), nan=np.inf)
        return np.where(above < below, lifts[1], lifts[0])
