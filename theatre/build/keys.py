"""Write sampled motion as keys."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from .. import layout

_INTERPOLATIONS = {"CONSTANT": 0, "LINEAR": 1}


def key(block: Any, path: str, values: Floats, interpolation: str = "LINEAR") -> None:
    """Key a property from `(frames,)` or `(frames, k)` values that start at frame 1, and hold them before it.

    Only the frames on which something changes get a key, so playback is exact on every frame.
    """
    animation = block.animation_data_create()
    animation.action = animation.action or bpy.data.actions.new(block.name)
    for index, column in enumerate(np.reshape(values, (len(values), -1)).T.astype(np.float32)):
        changes = np.diff(column) != 0
        kept = np.flatnonzero(np.r_[True, changes] | np.r_[changes, False])
        curve = animation.action.fcurve_ensure_for_datablock(block, path, index=index)
        curve.keyframe_points.clear()
        curve.keyframe_points.add(len(kept))
        curve.keyframe_points.foreach_set("co", np.column_stack([kept + layout.frame_at(0), column[kept]]).ravel())
        curve.keyframe_points.foreach_set("interpolation", [_INTERPOLATIONS[interpolation]] * len(kept))
        curve.update()
