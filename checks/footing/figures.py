"""What a move changed, measured frame by frame between two playbacks of the real rig."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.limits import Limit
from ..replay_limit import REPLAY
from . import limits
from .brief import Brief
from .performance import ANKLE, REGIONS, Performance, bone_lengths
from .phases import runs, segments

_MM = 1000.0
_PERCENT = 100.0


@dataclass(frozen=True)
class Figure:
    """One limit's figure, in that limit's unit."""

    limit: Limit
    subjects: tuple[str, ...]
    values: Floats  # (frames, subjects); 0 where the limit does not apply, NaN where it could not be measured


def measure(brief: Brief, source: Performance, result: Performance) -> dict[Limit, Figure]:
    figures = (
        Figure(limits.SUPPORT, brief.feet, _MM * _support_error(brief, source, result)),
        Figure(limits.FOOT_SLIDE, brief.feet, _MM * _slide(brief, source, result)),
        Figure(limits.CORRECTION_SPEED, ("body", *brief.feet), _speed(brief, source, result)),
        Figure(limits.OCCLUSION, REGIONS, _PERCENT * np.maximum(result.hidden - source.hidden, 0.0)),
        Figure(limits.LIMB_LENGTH, brief.feet, _PERCENT * _stretch(source, result)),
        Figure(limits.ATTACHMENT, brief.parts, _MM * _looseness(source, result)),
        Figure(limits.PLACEMENT, (brief.rig,), _MM * _misplacement(brief, source, result)[:, None]),
        _worst_other(brief, source, result),
        Figure(limits.PENETRATION, brief.feet, _MM * _added_penetration(source, result)),
        Figure(limits.FRAMING, REGIONS, _PERCENT * np.maximum(result.outside - source.outside, 0.0)),
    )
    return {figure.limit: figure for figure in figures}


def replay(brief: Brief, live: Performance, reopened: Performance) -> Figure:
    """How far any measured point of the character lies from where it was before saving."""
    count = len(live.frames)
    distances = [
        _distance(getattr(live, name), getattr(reopened, name)).reshape(count, -1)
        for name in ("joints", "outlines", "samples", "parts")
    ]
    return Figure(REPLAY, (brief.rig,), _MM * np.hstack(distances).max(axis=1, keepdims=True))


def depth_used(brief: Brief, source: Performance, result: Performance) -> Floats:
    """`(frames,)` how much further from the camera than asked the body went."""
    return (result.hips - source.hips - brief.move)[:, :2] @ brief.depth_axis


def _support_error(brief: Brief, source: Performance, result: Performance) -> Floats:
    return np.where(brief.support, np.abs(result.clearance - source.clearance), 0.0)


def _slide(brief: Brief, source: Performance, result: Performance) -> Floats:
    """How far each planted ankle has gone sideways since touch-down, beyond what the source has."""
    shifts = (result.joints - source.joints)[:, :, ANKLE, :2]
    slide = np.zeros(brief.support.shape)
    for rows in segments(brief.cuts, len(slide)):
        for foot in range(len(brief.feet)):
            for stance in runs(brief.support[rows, foot]):
                planted = shifts[rows][stance, foot]
                slide[rows][stance, foot] = _distance(planted, planted[0])
    return slide


def _speed(brief: Brief, source: Performance, result: Performance) -> Floats:
    """The speed of the difference between the playbacks, so that the source's own motion is left out."""
    ankles = (result.joints - source.joints)[:, :, ANKLE]
    corrections = np.concatenate([(result.hips - source.hips)[:, None], ankles], axis=1)
    speed = brief.fps * np.linalg.norm(np.diff(corrections, axis=0, prepend=corrections[:1]), axis=-1)
    speed[list(brief.cuts)] = 0.0
    return speed


def _stretch(source: Performance, result: Performance) -> Floats:
    return np.abs(bone_lengths(result.joints)[..., 1] / bone_lengths(source.joints)[..., 1] - 1)


def _looseness(source: Performance, result: Performance) -> Floats:
    """How far each part is from where its bone would have taken it."""
    carried = result.anchors @ np.linalg.pinv(source.anchors)
    expected = source.parts @ carried[..., :3, :3].swapaxes(-1, -2) + carried[..., None, :3, 3]
    return _distance(result.parts, expected).max(axis=-1)


def _misplacement(brief: Brief, source: Performance, result: Performance) -> Floats:
    depth = np.clip(depth_used(brief, source, result), -brief.max_depth, brief.max_depth)
    return _distance((result.hips - source.hips - brief.move)[:, :2], depth[:, None] * brief.depth_axis)


def _worst_other(brief: Brief, source: Performance, result: Performance) -> Figure:
    """The other objects that moved, or else all of them as one subject."""
    watched = _distance(source.bystanders, result.bystanders).max(axis=-1)
    props = _distance(source.props, result.props).max(axis=-1)
    worst = _MM * np.concatenate([watched.max(axis=0), props])
    tightest = np.minimum(brief.bounds(limits.BYSTANDER, brief.others), brief.limits.of(limits.BYSTANDER))
    moved = np.flatnonzero(~(worst <= tightest))
    if not len(moved):
        values = np.maximum(watched.max(axis=1, initial=0.0), props.max(initial=0.0))
        return Figure(limits.BYSTANDER, ("all other objects",), _MM * values[:, None])
    count = watched.shape[1]
    columns = [watched[:, each] if each < count else np.full(len(watched), props[each - count]) for each in moved]
    return Figure(limits.BYSTANDER, tuple(brief.others[each] for each in moved), _MM * np.column_stack(columns))


def _added_penetration(source: Performance, result: Performance) -> Floats:
    authored, now = (-np.fmin.reduce(each.outline_clearance, axis=-1, initial=0.0) for each in (source, result))
    return np.maximum(now - authored, 0.0)


def _distance(first: Floats, second: Floats) -> Floats:
    return np.linalg.norm(first - second, axis=-1)
