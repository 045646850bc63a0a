"""The climbing that the new ground demands. The speed limit is for whatever a correction does beyond it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ...core.arrays import Floats, Mask
from .intent import bridged, stances

_STRIDE_SECONDS = 0.6


@dataclass(frozen=True)
class Demand:
    """Track 0 is the body's correction, and the others are the feet's."""

    paths: Floats
    """`(poses, tracks)` the plainest heights: from foothold to foothold, and the body along their mean."""
    rise: Floats
    """`(poses - 1, tracks)` how far the ground makes a height go up by the next pose."""
    fall: Floats
    """`(poses - 1, tracks)` and down."""

    @classmethod
    def of(cls, keep: Floats, clear: Floats, support: Mask, travelled: Floats, rate: float) -> Self:
        """All are `(poses, feet)`, at `rate` poses a second.

        `keep` is the height of the correction at which a shoe has the clearance that it should, and `clear` the one at
        which it just touches. Both are NaN over a void.
        """
        time = np.arange(len(keep), dtype=float)
        even, paced, changes = np.zeros(keep.shape), np.zeros(keep.shape), np.zeros((3, len(keep) - 1, keep.shape[1]))
        for foot in range(keep.shape[1]):
            spans = _footholds(support[:, foot], np.isfinite(keep[:, foot]), rate)
            held = np.nan_to_num(keep[:, [foot]])
            for index, (path, along) in enumerate(((even, time), (paced, travelled[:, foot]))):
                path[:, foot] = bridged(held, spans, along)[:, 0]
                changes[index, :, foot] = np.diff(_taut(path[:, foot], clear[:, foot], spans, along))
        body = smoothed(even.mean(axis=1), _STRIDE_SECONDS * rate)
        climb = np.diff(body)
        return cls(
            np.column_stack([body, paced]),
            np.column_stack([np.maximum(climb, 0.0), changes.max(axis=0)]),
            np.column_stack([np.maximum(-climb, 0.0), -changes.min(axis=0)]),
        )


def roll_on_tilt(ankles: Floats, tilts: Floats, support: Mask) -> Floats:
    """`(poses - 1, tracks)`: a planted foot's own roll is tilted with it, which moves its ankle by this much.

    `ankles` are the source's, `(poses, feet, 3)`, and `tilts` the angles, `(poses, feet)`. The body gets nothing.
    """
    steps = np.linalg.norm(np.diff(ankles, axis=0), axis=-1)
    return np.pad(steps * np.sin(np.minimum(tilts[:-1], tilts[1:])) * (support[:-1] & support[1:]), ((0, 0), (1, 0)))


def smoothed(values: Floats, width: float) -> Floats:
    """A running mean over about `width` rows of `values`, `(rows, ...)`. A steady climb stays as it is."""
    half = min(int(width // 2), len(values) - 1)
    padded = np.pad(values, [(half, half)] + [(0, 0)] * (values.ndim - 1), mode="reflect", reflect_type="odd")
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * half + 1, axis=0).mean(axis=-1)


def _footholds(support: Mask, known: Mask, rate: float) -> list[slice]:
    """The stances, and the first and the last pose where the shot begins or ends in a swing."""
    spans = stances(support & known, rate)
    if not known.any():
        return spans
    first, last = np.flatnonzero(known)[[0, -1]].tolist()
    if not spans or spans[0].start > first:
        spans.insert(0, slice(first, first + 1))
    return spans if spans[-1].stop > last else [*spans, slice(last, last + 1)]


def _taut(path: Floats, clear: Floats, spans: list[slice], along: Floats) -> Floats:
    """A string that is pulled tight: straight through each stance, and over whatever is in the way of each swing."""
    taut = path.copy()
    for span in spans:
        taut[span] = np.linspace(path[span.start], path[span.stop - 1], span.stop - span.start)
    for before, after in pairwise(spans):
        swing = slice(before.stop - 1, after.start + 1)
        if (clear[swing] > path[swing])[1:-1].any():
            heights = path[swing].copy()
            heights[1:-1] = np.fmax(heights, clear[swing])[1:-1]
            taut[swing] = _upper_hull(along[swing], heights)
    return taut


def _upper_hull(along: Floats, heights: Floats) -> Floats:
    corners = [0]
    while (last := corners[-1]) < len(along) - 1:
        corners.append(
            last + 1 + int(((heights[last + 1 :] - heights[last]) / (along[last + 1 :] - along[last])).argmax())
        )
    return np.interp(along, along[corners], heights[corners])
