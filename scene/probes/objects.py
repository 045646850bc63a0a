"""The eight corners of every object's box, on the frames of the show where they change.

Facts: `names`, and the `file` of changes, whose format is in `checks/motion.py`. A still set costs one frame.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.motion import ChangesWriter
from ...checks.recording import Timeline
from ..shapes import box_corners, matrices, read
from ..simulations import objects_of
from . import Probe

_FILE = "objects.changes"


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    # An object that Blender does not evaluate keeps whatever matrix it last had, which says nothing.
    objects = [each for each in objects_of(scene) if each.evaluated_get(depsgraph).is_evaluated]
    changes = ChangesWriter(folder / _FILE)
    rows, before = np.empty(0, np.intp), np.empty(0)
    boxes = np.empty((len(objects), 8, 3), np.float32)
    shifting = [(row, each) for row, each in enumerate(objects) if _can_change_shape(each)]

    def sample(depsgraph: bpy.types.Depsgraph) -> dict[str, Any]:
        nonlocal rows, before
        if scene.frame_current < timeline.show_start:
            return {}
        if is_first := scene.frame_current == timeline.show_start:
            position = {each: row for row, each in enumerate(bpy.data.objects)}  # now, after every probe has attached
            rows = np.array([position[each] for each in objects], np.intp)
        # Boxes are slow to read. Only a script can change the others, and the last frame shows that it did.
        if is_first or scene.frame_current == timeline.last or len(shifting) > len(objects) / 8:
            boxes[:] = read(bpy.data.objects, "bound_box", 8, 3)[rows]
        else:
            for row, each in shifting:
                boxes[row] = each.bound_box
        poses = matrices(bpy.data.objects)[rows]
        now = np.hstack([poses.reshape(-1, 16), boxes[:, 0], boxes[:, 6]])
        moved = np.arange(len(rows)) if is_first else np.flatnonzero((now != before).any(axis=1))
        changes.append(moved, box_corners(boxes[moved], poses[moved]))
        before = now
        return {}

    return Probe({"names": [each.name_full for each in objects], "file": _FILE}, sample, changes.close)


def _can_change_shape(owner: bpy.types.Object) -> bool:
    if owner.type != "MESH":
        return owner.type not in ("EMPTY", "LIGHT", "CAMERA")
    return bool(owner.modifiers or owner.data.shape_keys or owner.data.animation_data or owner.parent)
