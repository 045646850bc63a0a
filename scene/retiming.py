"""Slow a control down over some frames, by moving its keys."""

from collections.abc import Iterable
from typing import Any

import bpy

from .compat import fcurves
from .dependencies import Dependencies


def keyed_movers(scene: bpy.types.Scene, control: bpy.types.Object) -> list[bpy.types.Object]:
    """The control and whatever carries it, such as parents and armatures, where they have keys that can be edited."""
    objects = (each for each in Dependencies(scene).inputs([control]) if isinstance(each, bpy.types.Object))
    keyed = (each for each in objects if _key_frames([each]) and each.animation_data.action.is_editable)
    return sorted(keyed, key=lambda each: each.name_full)


def keys_around(movers: Iterable[bpy.types.Object], first: float, last: float) -> tuple[float, float]:
    """The nearest keys that enclose these frames, or else the outermost ones."""
    frames = _key_frames(movers)
    before = max((frame for frame in frames if frame <= first), default=min(frames))
    return before, min((frame for frame in frames if frame >= last), default=max(frames))


def stretch(movers: Iterable[bpy.types.Object], first: float, last: float, extra: float) -> None:
    """Make what is keyed from `first` to `last` take `extra` frames longer. Later keys come that much later."""
    for mover in movers:
        animation = mover.animation_data
        if animation.action.users - animation.action.use_fake_user > 1:
            animation.action = animation.action.copy()
        for curve in fcurves(mover):
            for key in curve.keyframe_points:
                for point in (key.co, key.handle_left, key.handle_right):
                    point.x += extra * min(max((point.x - first) / (last - first), 0), 1)
            curve.update()
        mover.update_tag(refresh={"TIME"})


def _key_frames(movers: Iterable[Any]) -> set[float]:
    return {key.co.x for mover in movers for curve in fcurves(mover) for key in curve.keyframe_points}
