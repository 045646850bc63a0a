"""Where the action is cut, and when each foot supports the body."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Floats, Mask
from .performance import Performance, leg_lengths

SUPPORT_BAND = 0.02
"""A foot supports while its clearance is within this of the level that it stands on in its segment."""

TOUCHING = 0.015
_STILL_OF_LEG = 0.15  # a second
_ROLL_SECONDS = 0.13  # a shoe that stays this low for longer is skimming
_LONGEST_DIP = 3  # frames
_DIP_COST = 2  # a level must explain this many more frames for each one that it leaves below it
_JUMP_OF_LEG = 0.25
_JUMP_OF_NEIGHBOURS = 3.0


def runs(mask: Mask) -> list[slice]:
    """Return the stretches of consecutive true values in `mask`, `(frames,)`."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def spell(frames: Iterable[int], most: int = 6) -> str:
    """Write frame numbers as people do: `frames 3-8, 12`."""
    numbers = np.unique(np.fromiter(frames, int))
    groups = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    words = [f"{group[0]}-{group[-1]}" if len(group) > 1 else f"{group[0]}" for group in groups]
    rest = f" and {len(words) - most} more stretches" if len(words) > most else ""
    return f"{'frames' if len(numbers) > 1 else 'frame'} {', '.join(words[:most])}{rest}"


def detect_cuts(joints: Floats) -> list[int]:
    """Return the rows at which the legs, `(frames, feet, 3, 3)`, jump instead of moving.

    A jump is long for this character and far longer than the two moves on either side of it,
    so that neither a sprint nor animation on twos counts.
    """
    moves = np.linalg.norm(np.diff(joints, axis=0), axis=-1).mean(axis=(1, 2))
    padded = np.pad(moves, 2)
    around = np.max([padded[:-4], padded[1:-3], padded[3:-1], padded[4:]], axis=0)
    long = moves > _JUMP_OF_LEG * leg_lengths(joints).mean()
    return [int(row) + 1 for row in np.flatnonzero(long & (moves > _JUMP_OF_NEIGHBOURS * around))]


def segments(cuts: Iterable[int], count: int) -> list[slice]:
    """Split `count` rows at `cuts`, each of which is the first row of a segment."""
    return [slice(start, stop) for start, stop in pairwise(sorted({0, *cuts, count}))]


def detect_support(clearance: Floats, cuts: Iterable[int]) -> Mask:
    """Say which feet support, `(frames, feet)`. A foot with no terrain under it (NaN) does not."""
    known = np.where(np.isnan(clearance), np.inf, clearance)
    support = np.isfinite(known)
    for rows in segments(cuts, len(known)):
        support[rows] &= known[rows] <= [standing_level(foot) + SUPPORT_BAND for foot in known[rows].T]
    return support


def with_touches(support: Mask, source: Performance, cuts: Iterable[int], fps: float) -> Mask:
    """Add the frames on which a shoe is down though its sole is not at its usual level: it is still, or it rolls."""
    widened, lowest = support.copy(), source.lowest
    paces = np.linalg.norm(np.diff(source.outlines, axis=0) - source.ground_steps[1:], axis=-1).min(axis=-1) * fps
    paces = np.fmin(*(np.pad(paces, (ends, (0, 0)), constant_values=np.inf) for ends in ((1, 0), (0, 1))))
    widened |= (lowest <= TOUCHING) & (paces < _STILL_OF_LEG * leg_lengths(source.joints).mean())
    for rows in segments(cuts, len(support)):
        for foot, own in enumerate(widened[rows].T):
            if own.any():
                touches = lowest[rows, foot] <= max(np.nanmedian(lowest[rows, foot][own]), 0) + TOUCHING
                for _ in range(round(_ROLL_SECONDS * fps)):
                    own |= touches & (np.r_[True, own[:-1]] | np.r_[own[1:], True])  # it may go on outside
    return widened & np.isfinite(source.clearance)


def standing_level(clearance: Floats) -> float:
    """The clearance, `(frames,)`, at which a foot stands: its lowest, but for brief dips below where it mostly is."""
    if len(clearance) <= _LONGEST_DIP:
        return float(clearance.min())
    held = sliding_window_view(clearance, _LONGEST_DIP + 1).max(axis=1).min()
    levels = np.sort(clearance)
    below = np.searchsorted(levels, levels)
    within = np.searchsorted(levels, levels + SUPPORT_BAND, "right") - below
    merit = np.where((levels <= held) & np.isfinite(levels), within - _DIP_COST * below, -np.inf)
    return float(levels[merit.argmax()])
