"""How the shoes meet the ground. Figures are `(frames, feet)`."""

import numpy as np

from ...core.arrays import Floats, Mask
from .brief import Brief
from .intent import Intent, at_pivots, over_ground
from .performance import Performance, leg_lengths
from .phases import TOUCHING, runs
from .resting import above_plane, centred, gap_under, normal_of, resting_slope, unevenness

_FLAT_OF_LEG = 0.002
_SETTLES_OF_LEG = 0.15  # a second; a shoe that slides faster has no time to
_SHORTEST_LEVER_OF_LEG = 0.03
_THINNEST_SOLE = 0.004


def support_error(brief: Brief, intent: Intent, result: Performance) -> Floats:
    """The outline spans the gap between two toes, so the skin itself must not hover either."""
    change = result.lowest - intent.clearance
    of_skin = result.skin_clearance - intent.clearance - (intent.placed.skin_clearance - intent.placed.lowest).clip(0)
    return np.where(brief.support, np.where(of_skin > np.abs(change), of_skin, np.abs(change)), 0.0)


def penetration(intent: Intent, result: Performance) -> Floats:
    before, after = intent.clearance - intent.placed.protrusion, result.lowest - result.protrusion
    return np.maximum(np.fmin(before, 0.0) - np.fmin(after, 0.0), 0.0)


def _slips(intent: Intent, result: Performance) -> Floats:
    """`(frames, feet, 2)` how much further than it should a planted shoe has gone over its ground in one frame."""
    return (at_pivots(over_ground(result), intent.pivots) - intent.steps) * intent.planted[..., None]


def slide(intent: Intent, result: Performance) -> Floats:
    """`_slips`, added up since touch-down."""
    steps, slid = _slips(intent, result), np.zeros(intent.planted.shape)
    for foot, planted in enumerate(intent.planted.T):
        for stance in runs(planted):
            slid[stance, foot] = np.linalg.norm(steps[stance, foot].cumsum(axis=0), axis=-1)
    return slid


def tilt_error(brief: Brief, intent: Intent, result: Performance) -> Floats:
    """In degrees. A shoe with no ankle of its own has none."""
    return np.maximum(_unsettled(brief, intent, result), _askew(brief, intent.placed, result)) * np.array(brief.ankles)


def slope_of_sole(source: Performance, lifts: Floats) -> Floats:
    """`(frames, feet, 2)` the slope that `lifts`, `(frames, feet, points)`, add to the part of each sole that is down.

    It fades out as a foot rolls onto less than half of its sole, or an edge.
    """
    is_down = _is_down(source)[..., None]
    count = np.maximum(is_down.sum(axis=-2, keepdims=True), 1)
    plan = source.outlines[..., :2]
    plan = (plan - (plan * is_down).sum(axis=-2, keepdims=True) / count) * is_down
    spread = plan.swapaxes(-1, -2) @ plan + count * _THINNEST_SOLE**2 * np.eye(2)
    slopes = np.linalg.pinv(spread) @ plan.swapaxes(-1, -2) @ np.nan_to_num(lifts)[..., None]
    return slopes[..., 0] * np.clip(4 * count / count.max(axis=0) - 1, 0, 1)[..., 0]


def _askew(brief: Brief, source: Performance, result: Performance) -> Floats:
    """How far a sole's angle to the ground differs from the source's while it rolls. Its skin may bend with the shin.

    Clearances tell that only in a stance that meets no edge, and is not cleaned.
    """
    if brief.clean:
        return np.zeros(brief.support.shape)
    before, after = (above_plane(each.outlines, each.outline_clearance) for each in (source, result))
    judged, is_plane = np.zeros_like(brief.support), np.isfinite(after - before).all(axis=-1)
    for foot, support in enumerate(brief.support.T):
        for stance in runs(support):
            judged[stance, foot] = is_plane[stance, foot].all()
    return np.degrees(np.arctan(np.linalg.norm(slope_of_sole(source, after - before), axis=-1))) * judged


def _is_down(played: Performance) -> Mask:
    return played.outline_clearance < np.maximum(played.lowest[..., None], 0.0) + TOUCHING


def _unsettled(brief: Brief, intent: Intent, result: Performance) -> Floats:
    """The angle through which a shoe could still settle, where it stands flattest and stillest.

    It is worked out from the air that this would close, so that it is small where a sole could rest in two ways.
    """
    source, leg = intent.placed, leg_lengths(result.joints).mean()
    flat = _least(brief.support, unevenness(source.outline_clearance), _FLAT_OF_LEG * leg, brief.support)
    slid = np.linalg.norm(intent.steps, axis=-1)
    slid = np.maximum(slid, np.vstack([slid[1:], slid[-1:]]))
    flat = _least(brief.support, slid, _SETTLES_OF_LEG * leg / brief.fps, flat)
    before, after = source.outlines[flat], result.outlines[flat]
    authored = normal_of(authored_slope(before, source.outline_clearance[flat], clean=brief.clean))
    normal = (_rotations(before, after) @ authored[..., None])[..., 0]
    slope = -normal[:, :2] / np.maximum(normal[:, 2:], 0.1)

    plan, ground = centred(after), after[..., 2] - result.outline_clearance[flat]
    best = resting_slope(plan, ground)
    air = np.maximum(gap_under(plan, ground, slope) - gap_under(plan, ground, best), 0.0)
    way = (best - slope) / np.maximum(np.linalg.norm(best - slope, axis=-1, keepdims=True), 1e-12)
    lever = np.maximum((plan @ way[..., None]).max(axis=(1, 2)), _SHORTEST_LEVER_OF_LEG * leg)
    error = np.zeros(flat.shape)
    error[flat] = np.degrees(np.arctan(air / lever / (1 + np.abs(best * slope).sum(axis=-1))))
    return error


def turns_of(intent: Intent, result: Performance) -> Floats:
    """`(frames, feet, 3)` the rotation vector that takes each shoe of the source to the result's."""
    before, after = (each.outlines.reshape(-1, *each.outlines.shape[2:]) for each in (intent.placed, result))
    turns = _rotations(before, after)
    sines = (turns - turns.swapaxes(1, 2))[:, [2, 0, 1], [1, 2, 0]] / 2
    angles = np.arccos(((np.trace(turns, axis1=1, axis2=2) - 1) / 2).clip(-1, 1))
    return (sines / np.sinc(angles / np.pi)[:, None]).reshape(*intent.planted.shape, 3)


def authored_slope(shoes: Floats, clearance: Floats, *, clean: bool) -> Floats:
    """The slope, `(n, 2)`, that standing `shoes`, `(n, points, 3)`, were animated for.

    It is that of their own ground. A clean-up takes it to be level where a shoe lies flatter on that.
    """
    slope = resting_slope(centred(shoes), shoes[..., 2] - clearance)
    return np.where((clean & (unevenness(shoes[..., 2]) < unevenness(clearance)))[:, None], 0.0, slope)


def _least(support: Mask, values: Floats, tolerance: float, among: Mask) -> Mask:
    """Of the frames `among` each stance, those whose value is within `tolerance` of their least."""
    chosen, values = np.zeros_like(support), np.where(among, values, np.inf)
    for foot in range(support.shape[1]):
        for stance in runs(support[:, foot]):
            chosen[stance, foot] = values[stance, foot] <= values[stance, foot].min() + tolerance
    return chosen & among


def _rotations(before: Floats, after: Floats) -> Floats:
    """`(n, 3, 3)` the turns that fit best, by Kabsch's method. Points on a line are not turned about it."""
    before, after = (each - each.mean(axis=1, keepdims=True) for each in (before, after))
    spread = after.swapaxes(1, 2) @ before
    left, _, right = np.linalg.svd(spread + 1e-4 * np.square(before).sum(axis=(1, 2))[:, None, None] * np.eye(3))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]
    return left @ right
