"""How the shoes meet the ground. Figures are `(frames, feet)`."""

import numpy as np

from ...core.arrays import Floats, Mask
from .brief import Brief
from .intent import Intent, at_pivots, over_ground
from .performance import Performance, leg_lengths
from .phases import runs
from .resting import centred, gap_under, normal_of, resting_slope, unevenness

_FLAT_OF_LEG = 0.002
_SETTLES_OF_LEG = 0.15  # a second; a shoe that slides faster has no time to
_SHORTEST_LEVER_OF_LEG = 0.03


def support_error(brief: Brief, intent: Intent, result: Performance) -> Floats:
    return np.where(brief.support, np.abs(result.lowest - intent.clearance), 0.0)


def penetration(intent: Intent, result: Performance) -> Floats:
    before, after = intent.clearance - intent.placed.protrusion, result.lowest - result.protrusion
    return np.maximum(np.fmin(before, 0.0) - np.fmin(after, 0.0), 0.0)


def slips(intent: Intent, result: Performance) -> Floats:
    """`(frames, feet, 2)` how much further than it should a planted shoe has gone over its ground in one frame."""
    return (at_pivots(over_ground(result), intent.pivots) - intent.steps) * intent.planted[..., None]


def slide(intent: Intent, result: Performance) -> Floats:
    """`slips`, added up since touch-down."""
    steps, slid = slips(intent, result), np.zeros(intent.planted.shape)
    for foot, planted in enumerate(intent.planted.T):
        for stance in runs(planted):
            slid[stance, foot] = np.linalg.norm(steps[stance, foot].cumsum(axis=0), axis=-1)
    return slid


def tilt_error(brief: Brief, intent: Intent, result: Performance) -> Floats:
    """The angle in degrees through which a shoe could still settle, where it stands flattest and stillest.

    It is worked out from the air that this would close, so that it is small where a sole could rest in two ways.
    """
    source, leg = intent.placed, leg_lengths(result.joints).mean()
    flat = _least(brief.support, unevenness(source.outline_clearance), _FLAT_OF_LEG * leg, brief.support)
    slid = np.linalg.norm(intent.steps, axis=-1)
    slid = np.maximum(slid, np.vstack([slid[1:], slid[-1:]]))
    flat = _least(brief.support, slid, _SETTLES_OF_LEG * leg / brief.fps, flat) & np.array(brief.ankles)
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
