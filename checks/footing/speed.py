"""How fast a correction moves: the difference between two playbacks, so that the source's own motion is left out."""

import numpy as np

from ...core.arrays import Floats
from .brief import Brief
from .demand import Demand, roll_on_tilt
from .intent import Intent, heading_matrices, travel
from .performance import ANKLE, Performance
from .phases import segments
from .shoes import turns_of


def excess_speed(brief: Brief, intent: Intent, result: Performance) -> Floats:
    """`(frames, tracks)` beyond what the new ground demands. Track 0 is the body."""
    corrections = _tracks(result) - _tracks(intent.placed)
    corrections[:, 1:, :2] -= intent.locks
    touching = corrections[:, 1:, 2] - result.lowest
    keep, clear = touching + intent.clearance, touching + np.fmin(intent.clearance, 0.0)
    speed, tilts = np.zeros(corrections.shape[:2]), np.linalg.norm(turns_of(intent, result)[..., :2], axis=-1)
    for span in segments(brief.cuts, len(speed)):
        rows, frames = brief.poses(span)
        travelled = travel(intent.placed.joints[rows])
        demand = Demand.of(keep[rows], clear[rows], brief.support[rows], travelled, brief.pose_rate(span))
        steps = np.diff(corrections[rows], axis=0)
        steps[..., 2] -= np.clip(steps[..., 2], -_give_or_take(demand.fall), _give_or_take(demand.rise))
        rolled = roll_on_tilt(intent.placed.joints[rows, :, ANKLE], tilts[rows], brief.support[rows])
        speed[rows[1:]] = brief.fps * np.maximum(np.linalg.norm(steps, axis=-1) - rolled, 0.0) / frames[:-1, None]
    return speed


def raw_speed(brief: Brief, source: Performance, result: Performance) -> Floats:
    """`(frames, tracks)` with climbing, riding and cleaning all counted. Only the turn that was asked for is not."""
    corrections = _tracks(result) - _tracks(source) @ heading_matrices(brief.heading[0]).T
    speed = brief.fps * np.linalg.norm(np.diff(corrections, axis=0, prepend=corrections[:1]), axis=-1)
    speed[list(brief.cuts)] = 0.0
    return speed


def _tracks(played: Performance) -> Floats:
    return np.concatenate([played.hips[:, None], played.joints[:, :, ANKLE]], axis=1)


def _give_or_take(demanded: Floats) -> Floats:
    """A hair's breadth decides on which frame a toe passes an edge, so the frames on either side count too."""
    padded = np.pad(demanded, ((1, 1), (0, 0)))
    return np.max([padded[:-2], padded[1:-1], padded[2:]], axis=0)
