"""What a playback through the rig shows that the plan did not foresee."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...checks.footing import knees, limits
from ...checks.footing.brief import Brief
from ...checks.footing.contacts import least
from ...checks.footing.figures import Figure
from ...checks.footing.judge import beyond
from ...checks.footing.performance import ANKLE, REGIONS, Performance, bone_lengths
from ...checks.footing.phases import segments
from ...checks.footing.resting import normal_of
from ...checks.footing.shoes import slope_of_sole
from ...core.arrays import Floats, Mask
from ...core.limits import Limit
from ...solvers.footing.problem import Correction, Lesson, Problem, shortest_turn, tilted

_NEAR_MISS = 3  # times the limit; the plan only guesses heights, but it cannot have overlooked more than this
_OF_A_FOOT = (
    *(limits.SUPPORT, limits.PENETRATION, limits.FOOT_SLIDE, limits.FOOT_TILT),
    *(limits.KNEE_LOCK, limits.KNEE_POP, limits.CORRECTION_SPEED),
)
_MOST_PROTRUSION = 0.015  # more than this is an edge under the shoe, and no fault of its skin
_UP = np.array([0.0, 0.0, 1.0])
_NO_ROOM = 3  # times the limit of speed. A plan that needs this much has found no footholds, and knows it.
_GIVE = 0.001
_MOST_HASTE = 0.005
_AIM_OF_LIMIT = 0.8
_PROGRESS = 0.7  # of the last proposal's excess
_MISSES_AT_A_DEPTH = 3


def learn(
    problem: Problem, lesson: Lesson, correction: Correction, result: Performance, figures: Mapping[Limit, Figure]
) -> Lesson | None:
    """`figures` are the judge's, of `result`. None if no limit is broken that the next plan could keep."""
    brief, placed = problem.brief, problem.intent.placed
    broken = {limit: beyond(figure, brief) for limit, figure in figures.items()}
    speed = figures[limits.CORRECTION_SPEED]
    if (speed.values > _NO_ROOM * brief.bounds(speed.limit, speed.subjects)).any():
        return None
    excess = _excess(brief, figures)
    misses = lesson.misses + (excess > _PROGRESS * lesson.excess) * (lesson.excess > 0)
    depth = (correction.body - brief.move)[:, :2] @ brief.depth_axis
    left = _overlooked(problem, correction, broken[limits.OCCLUSION].any(axis=1))
    left |= (misses >= _MISSES_AT_A_DEPTH).any(axis=1)
    if not (excess.any() or left.any() or broken[limits.CORRECTION_SPEED].any() or broken[limits.CONTACT].any()):
        return None

    warp = _warp(problem, correction, result)
    protrusion = (result.protrusion - placed.protrusion).clip(0, _MOST_PROTRUSION)
    lifted = (least(result.rest_clearance) - least(problem.source.rest_clearance)) * brief.resting
    of_the_skin = replace(
        Lesson.none(problem),
        warp=warp,
        protrusion=np.maximum(lesson.protrusion, protrusion * broken[limits.PENETRATION]),
        tilt_error=shortest_turn(_UP, normal_of(slope_of_sole(placed, warp[..., 2]))),
        rest_error=lesson.rest_error + broken[limits.CONTACT].any() * np.nan_to_num(lifted),
        blocked=lesson.blocked.copy(),
    )
    if left.any():
        of_the_skin.blocked[left, np.abs(problem.depths - depth[left, None]).argmin(axis=1)] = True
        return of_the_skin
    shortest, longest = _spans(problem, result, broken)
    return replace(
        of_the_skin,
        haste=lesson.haste + broken[limits.CORRECTION_SPEED] * _haste(brief, speed),
        shortest=np.maximum(lesson.shortest, shortest * (misses > 0)),  # it leaves less room, so it is tried second
        longest=np.minimum(lesson.longest, longest),
        excess=excess,
        misses=misses,
        depth=depth,
    )


def _excess(brief: Brief, figures: Mapping[Limit, Figure]) -> Floats:
    """`Lesson.excess`. A fault may come a frame sooner or later the next time."""
    feet = len(brief.feet)
    shares = [figures[limit].values[:, -feet:] / (brief.bounds(limit, brief.feet) + 1e-12) for limit in _OF_A_FOOT]
    return maximum_filter1d(np.fmax.reduce(shares, initial=1.0) - 1, 3, axis=0)


def _warp(problem: Problem, correction: Correction, result: Performance) -> Floats:
    """A skinned shoe is not quite stiff, and a shin that is stood on turns as the leg bends."""
    placed = problem.intent.placed
    unmoved = result.outlines - correction.feet[:, :, None]
    return tilted(unmoved, placed.joints[:, :, ANKLE], -correction.tilts[:, 1:]) - placed.outlines


def _haste(brief: Brief, speed: Figure) -> Floats:
    spare = np.nan_to_num(speed.values - _AIM_OF_LIMIT * brief.bounds(speed.limit, speed.subjects))
    return np.minimum(spare / brief.fps, _MOST_HASTE)


def _spans(problem: Problem, result: Performance, broken: Mapping[Limit, Mask]) -> tuple[Floats, Floats]:
    """A knee that locked keeps the source's bend. One that popped bends sooner, straightens later, and no further."""
    brief, authored, played = problem.brief, knees.bend(problem.source.joints), knees.bend(result.joints)
    wanted = np.where(broken[limits.KNEE_LOCK], np.minimum(authored, knees.STRAIGHT) + 2, played)
    rate = _AIM_OF_LIMIT * brief.bounds(limits.KNEE_POP, brief.feet) / brief.fps
    for span in segments(brief.cuts, len(played)):
        rows, frames = brief.poses(span)
        steps = knees.own_steps(authored[rows]) + rate * frames[:-1, None]
        gone = np.vstack([0 * rate, steps.cumsum(axis=0)])
        onwards = np.maximum.accumulate(wanted[rows] + gone) - gone
        backwards = np.maximum.accumulate((wanted[rows] - gone)[::-1])[::-1] + gone
        wanted[rows] = np.where(broken[limits.KNEE_POP].any(axis=0), np.maximum(onwards, backwards), wanted[rows])
    upper, lower = np.moveaxis(bone_lengths(result.joints), -1, 0)
    spans = np.sqrt(upper**2 + lower**2 + 2 * upper * lower * np.cos(np.radians(wanted)))
    is_raised = wanted > played + 0.1
    is_kept = maximum_filter1d(broken[limits.KNEE_POP], 3, axis=0) & ~is_raised
    return np.where(is_kept, spans - _GIVE, 0.0), np.where(is_raised, spans - _GIVE, np.inf)


def _overlooked(problem: Problem, correction: Correction, hidden: Mask) -> Mask:
    """Of the frames that were `hidden`, those on which the plan thought the view clear, or nearly."""
    brief, placed, rows = problem.brief, problem.intent.placed, np.flatnonzero(hidden)
    overlooked = np.zeros_like(hidden)
    for row in rows.tolist():
        foreseen = problem.sight(row, placed.samples[row] + correction.body[row])[0] - placed.hidden[row]
        overlooked[row] = (100 * foreseen <= _NEAR_MISS * brief.bounds(limits.OCCLUSION, REGIONS)).all()
    return overlooked
