"""The moments between frames at which a render with motion blur looks."""

from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array
from .sketches import Sketch

_OPENS = {"START": 0.0, "CENTER": -0.5, "END": -1.0}  # shutter times from the frame
_LEEWAY = 2  # times the larger of the steps to the frames before and after


def shutter_of(scene: bpy.types.Scene) -> list[float]:
    """When it opens and closes, in frames from the frame, unless that is on the frame itself."""
    render = scene.render
    if not render.use_motion_blur or render.engine == "BLENDER_WORKBENCH":
        return []
    opens = _OPENS[render.motion_blur_position]
    return [offset for share in (opens, opens + 1) if (offset := share * render.motion_blur_shutter)]


def open_shutter_on_frame(scene: bpy.types.Scene) -> str:
    """Returns a sentence for the report."""
    scene.render.motion_blur_position = "START"
    return "Set the motion blur's Position to Start on Frame. Each blur keeps its length, and follows its frame."


def is_blurred(scene: bpy.types.Scene, owner: Any) -> bool:
    return scene.render.engine != "CYCLES" or owner.cycles.use_motion_blur


def smears(
    show: range, shutter: list[float], at: Callable[[float], Sketch]
) -> Iterator[tuple[int, float, Array, Array]]:
    """For each frame and offset: how far each subject moves, and how much of that no whole frame explains."""
    for frame in show:
        now = at(frame)
        steps = [now.distances(at(other)) for other in (frame - 1, frame + 1) if other in show]
        for offset in shutter if steps else ():
            moves = now.distances(at(frame + offset))
            yield frame, offset, moves, moves - _LEEWAY * max(abs(offset), 1) * np.fmax.reduce(steps)
