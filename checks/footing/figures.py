"""What a move changed, measured frame by frame between two playbacks of the real rig."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from ...core.arrays import Floats
from ...core.limits import Limit
from ..replay_limit import REPLAY
from . import knees, limits, shoes
from .brief import Brief
from .contacts import contact_error
from .intent import Intent
from .performance import REGIONS, Performance, bone_lengths
from .speed import excess_speed

_MM = 1000.0
_PERCENT = 100.0


@dataclass(frozen=True)
class Figure:
    """One limit's figure, in that limit's unit."""

    limit: Limit
    subjects: tuple[str, ...]
    values: Floats  # (frames, subjects); 0 where the limit does not apply, NaN where it could not be measured


def measure(brief: Brief, source: Performance, result: Performance) -> dict[Limit, Figure]:
    intent = Intent.of(brief, source)
    source = intent.placed
    figures = (
        Figure(limits.SUPPORT, brief.feet, _MM * shoes.support_error(brief, intent, result)),
        Figure(limits.FOOT_SLIDE, brief.feet, _MM * shoes.slide(intent, result)),
        Figure(limits.CORRECTION_SPEED, ("body", *brief.feet), excess_speed(brief, intent, result)),
        Figure(limits.OCCLUSION, REGIONS, _PERCENT * np.maximum(result.hidden - source.hidden, 0.0)),
        Figure(limits.LIMB_LENGTH, brief.feet, _PERCENT * _stretch(source, result)),
        Figure(limits.ATTACHMENT, brief.parts, _MM * _looseness(source, result)),
        Figure(limits.PLACEMENT, (brief.rig,), _MM * _misplacement(brief, source, result)[:, None]),
        _worst_other(brief, source, result),
        Figure(limits.PENETRATION, brief.feet, _MM * shoes.penetration(intent, result)),
        Figure(limits.FOOT_TILT, brief.feet, shoes.tilt_error(brief, intent, result)),
        Figure(limits.KNEE_SWING, brief.feet, knees.swing(source, result)),
        Figure(limits.KNEE_LOCK, brief.feet, knees.lock(source, result)),
        Figure(limits.KNEE_POP, brief.feet, knees.pop(brief, source, result)),
        _contacts(brief, source, result),
        Figure(limits.HOLD, (brief.rig,), _MM * _unheld(brief, result)[:, None]),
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
    return (result.hips - source.hips - brief.ride - brief.move)[:, :2] @ brief.depth_axis


def _contacts(brief: Brief, source: Performance, result: Performance) -> Figure:
    """Of those that ever rest."""
    resting = brief.resting.any(axis=0)
    names = tuple(compress(brief.rests, resting))
    return Figure(limits.CONTACT, names, _MM * contact_error(brief, source, result)[:, resting])


def _unheld(brief: Brief, result: Performance) -> Floats:
    points = np.concatenate([result.joints, result.outlines], axis=2)
    return _distance(points, np.roll(points, 1, axis=0)).max(axis=(1, 2)) * brief.held


def _stretch(source: Performance, result: Performance) -> Floats:
    return np.abs(bone_lengths(result.joints)[..., 1] / bone_lengths(source.joints)[..., 1] - 1)


def _looseness(source: Performance, result: Performance) -> Floats:
    """How far each part is from where its bone would have taken it."""
    carried = result.anchors @ np.linalg.pinv(source.anchors)
    expected = source.parts @ carried[..., :3, :3].swapaxes(-1, -2) + carried[..., None, :3, 3]
    return _distance(result.parts, expected).max(axis=-1)


def _misplacement(brief: Brief, source: Performance, result: Performance) -> Floats:
    astray = (result.hips - source.hips - brief.move)[:, :2]
    depth = np.clip(astray @ brief.depth_axis, -brief.max_depth, brief.max_depth)
    return _distance(astray, depth[:, None] * brief.depth_axis)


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


def _distance(first: Floats, second: Floats) -> Floats:
    return np.linalg.norm(first - second, axis=-1)
