"""Hands, knees and a seat that rest on something. They are a performance's `rests`, the hands first."""

import numpy as np

from ...core.arrays import Floats, Mask
from .brief import Brief
from .performance import Performance, leg_lengths
from .phases import runs

_TOUCH_OF_LEG = 0.03
_STILL_OF_LEG = 0.15  # a second
_SHORTEST_REST_SECONDS = 0.25
_SHORTEST_SLIDE_SECONDS = 0.75


def detect_resting(source: Performance, fps: float) -> Mask:
    """`(frames, rests)`. What only brushes past is not resting, nor is a knee that skims the ground in a stride."""
    leg = leg_lengths(source.joints).mean()
    near = np.abs(least(source.rest_clearance)) <= _TOUCH_OF_LEG * leg
    middles = source.rests.mean(axis=2)
    steps = np.diff(middles, axis=0, prepend=middles[:1]) - np.median(source.ground_steps, axis=(1, 2))[:, None]
    moves = np.linalg.norm(steps, axis=-1) * fps > _STILL_OF_LEG * leg
    for rest, own in enumerate(near.T):
        for run in runs(own):
            skims = rest >= source.arms.shape[1] and moves[run, rest].mean() > 0.5
            shortest = _SHORTEST_SLIDE_SECONDS if skims else _SHORTEST_REST_SECONDS
            own[run] = run.stop - run.start >= min(shortest * fps, len(near))
    return near


def least(clearance: Floats) -> Floats:
    return np.fmin.reduce(clearance, axis=-1)


def contact_error(brief: Brief, source: Performance, result: Performance) -> Floats:
    """`(frames, rests)` the change in clearance, or a hand's added slide if that is more. NaN with nothing under it."""
    error = np.where(brief.resting, np.abs(least(result.rest_clearance) - least(source.rest_clearance)), 0.0)
    shifts = (result.rests - source.rests).mean(axis=2)[..., :2]
    for hand in range(source.arms.shape[1]):
        for run in runs(brief.resting[:, hand]):
            for piece in np.split(np.r_[run], [cut - run.start for cut in brief.cuts if run.start < cut < run.stop]):
                slid = np.linalg.norm(shifts[piece, hand] - shifts[piece[0], hand], axis=-1)
                error[piece, hand] = np.maximum(error[piece, hand], slid)
    return error
