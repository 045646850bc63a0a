"""The solver, and the two simpler methods that it is compared with."""

from collections.abc import Callable

import numpy as np

from ...checks.footing.phases import segments
from ...core.arrays import Floats
from ...core.progress import Progress, Steps, portion
from .corridor import leg_range
from .depth import choose_depth
from .heights import solve_heights
from .problem import Correction, Lesson, NoAnswerError, Problem, with_height
from .segment import Segment


def propose(method: str, problem: Problem, lesson: Lesson) -> Steps[Correction]:
    """Propose a correction of the whole shot, one segment at a time."""
    pieces, lengths = [], []
    count = len(problem.brief.support)
    for span in segments(problem.brief.cuts, count):
        segment = Segment(problem, span, lesson)
        pieces.append((yield from portion(METHODS[method](segment), span.start / count, span.stop / count)))
        lengths.append(segment.lengths)
    return Correction.joined(pieces, np.concatenate(lengths))


def coordinated(segment: Segment) -> Steps[Correction]:
    """Solve the body and the feet together, over the whole sequence."""
    plan = yield from portion(choose_depth(segment), 0, 0.5)
    _require_ground(segment, segment.targets(plan.lifts))
    corridor = plan.corridor.lifted(2.5 * segment.slack)
    _require_reach(segment, corridor.out_of_reach())
    corridor = corridor.eased(segment.stride).raised(plan.roomy_floor(segment))

    heights, tilts = np.zeros(corridor.low.shape), np.zeros(plan.tilts.shape)
    for done in solve_heights(segment, plan, corridor, heights, tilts):
        yield Progress("Solving body and feet", 0.5 + 0.5 * done / len(segment))
    body = with_height(plan.across[:, 0], heights[:, 0])
    feet = with_height(plan.feet.shifts(tilts[:, 1:]), heights[:, 1:])
    return Correction(body, feet, tilts, plan.rests.hands(body, tilts[:, 0]))


def per_frame(segment: Segment) -> Steps[Correction]:
    """Give each frame its best pose among the same candidates, with no regard to its neighbours."""
    count, feet = segment.support.shape
    best = np.full(count, np.inf)
    body, soles = np.zeros((count, 3)), np.zeros((count, feet, 3))
    for depth in sorted(segment.problem.depths, key=abs):
        shift = segment.shift_at(np.full((count, feet), depth))
        targets = segment.targets(segment.lifts(segment.shoes, shift))
        fold, reach = leg_range(segment.joints, np.zeros(3))
        highest = np.fmin.reduce(targets + reach, axis=1)
        height = np.fmin(_mean_target(segment, targets), highest)
        unreached = np.fmax.reduce(targets + fold - height[:, None], axis=1, initial=0.0)
        grounded = ~(segment.support & np.isnan(targets)).any(axis=1)
        for frame in np.flatnonzero(grounded & (best > 0)):
            offset = np.append(shift[frame, 0], height[frame])
            hidden, _ = segment.sight_change(np.array([frame]), offset[None])
            fault = unreached[frame] + max(float(hidden) - segment.most_hidden, 0)
            if fault < best[frame]:
                best[frame], body[frame], soles[frame] = fault, offset, offset
                soles[frame, :, 2] = np.where(segment.support[frame], targets[frame], offset[2])
            yield Progress("Choosing a pose for each frame", float((best == 0).mean()))
    _require_ground(segment, np.where(np.isinf(best)[:, None], np.nan, soles[..., 2]))
    return Correction.level(body, soles, segment.problem.source.arms.shape[1])


def root_height(segment: Segment) -> Steps[Correction]:
    """Shift the whole character, and only raise or lower it to suit the supporting feet."""
    count, feet = segment.support.shape
    shift = segment.shift_at(np.zeros((count, feet)))
    targets = _require_ground(segment, segment.targets(segment.lifts(segment.shoes, shift)))
    body = with_height(shift[:, 0], _mean_target(segment, targets))
    yield Progress("Setting the root height", 1.0)
    return Correction.level(body, np.repeat(body[:, None], feet, axis=1), segment.problem.source.arms.shape[1])


METHODS: dict[str, Callable[[Segment], Steps[Correction]]] = {
    "root-height": root_height,
    "per-frame": per_frame,
    "coordinated": coordinated,
}


def _mean_target(segment: Segment, targets: Floats) -> Floats:
    counts = np.isfinite(targets).sum(axis=1)
    return np.where(counts > 0, np.nansum(targets, axis=1) / np.maximum(counts, 1), segment.level)


def _require_ground(segment: Segment, targets: Floats) -> Floats:
    missing = segment.support & np.isnan(targets)
    if missing.any():
        foot = int(missing.sum(axis=0).argmax())
        raise NoAnswerError("support", foot, segment.rows[missing.any(axis=1)])
    return targets


def _require_reach(segment: Segment, shortfall: Floats) -> None:
    if shortfall.any():
        foot = int(shortfall.max(axis=0).argmax())
        raise NoAnswerError("reach", foot, segment.rows[shortfall.any(axis=1)], shortfall.max())
