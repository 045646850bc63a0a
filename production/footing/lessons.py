"""What a playback through the rig shows that the plan did not foresee."""

import numpy as np

from ...checks.footing import limits
from ...checks.footing.contacts import least
from ...checks.footing.figures import measure
from ...checks.footing.judge import beyond
from ...checks.footing.performance import ANKLE, REGIONS, Performance
from ...checks.footing.shoes import slips, turns_of
from ...core.arrays import Floats, Mask
from ...solvers.footing.problem import Correction, Lesson, Problem, tilted

_NEAR_MISS = 3  # times the limit; the plan only guesses heights, but it cannot have overlooked more than this
_SAME = 2e-4


def learn(problem: Problem, lesson: Lesson, correction: Correction, result: Performance) -> Lesson | None:
    """None if no limit is broken that the next plan could keep."""
    brief, intent = problem.brief, problem.intent
    broken = {limit: beyond(figure, brief) for limit, figure in measure(brief, problem.source, result).items()}
    sunk = (broken[limits.SUPPORT] | broken[limits.PENETRATION]).any(axis=0)
    slid = broken[limits.FOOT_SLIDE].any(axis=0)[:, None]
    askew = broken[limits.FOOT_TILT].any(axis=0)[:, None]
    left = (least(result.rest_clearance) - least(problem.source.rest_clearance)) * brief.resting
    learnt = Lesson(
        np.where(sunk, _sole_error(problem, correction, lesson, result), lesson.sole_error)
        if sunk.any()
        else lesson.sole_error,
        lesson.slip_error + slid * slips(intent, result),
        lesson.rest_error + broken[limits.CONTACT].any() * np.nan_to_num(left),
        np.where(askew, turns_of(intent, result) - correction.tilts[:, 1:], lesson.tilt_error),
        lesson.blocked | _blocked(problem, correction, broken[limits.OCCLUSION].any(axis=1)),
    )
    same = all(
        np.allclose(*pair, atol=_SAME) for pair in zip(vars(learnt).values(), vars(lesson).values(), strict=True)
    )
    return None if same else learnt


def _sole_error(problem: Problem, correction: Correction, lesson: Lesson, result: Performance) -> Floats:
    """A skinned shoe is not quite stiff, and a shin that is stood on turns as the leg bends."""
    placed, tilts = problem.intent.placed, correction.tilts[:, 1:] + lesson.tilt_error
    shoes = tilted(placed.outlines, placed.joints[:, :, ANKLE], tilts) + correction.feet[:, :, None]
    rows = np.repeat(np.arange(len(shoes)), shoes[0].size // 3)
    planned = shoes[..., 2] - problem.ground(rows, shoes.reshape(-1, 3)).reshape(shoes.shape[:-1])
    return np.nan_to_num(result.lowest - least(planned) - np.maximum(result.protrusion - placed.protrusion, 0.0))


def _blocked(problem: Problem, correction: Correction, hidden: Mask) -> Mask:
    brief, placed = problem.brief, problem.intent.placed
    blocked = np.zeros((len(hidden), len(problem.depths)), bool)
    depth = (correction.body - brief.move)[:, :2] @ brief.depth_axis
    for row in np.flatnonzero(hidden).tolist():
        foreseen = problem.sight(row, placed.samples[row] + correction.body[row])[0] - placed.hidden[row]
        if (100 * foreseen <= _NEAR_MISS * brief.bounds(limits.OCCLUSION, REGIONS)).all():
            blocked[row, np.abs(problem.depths - depth[row]).argmin()] = True
    return blocked
