"""The eight corners of every object's box, on the frames where they change. A still set costs one frame."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.motion import ChangesWriter, ObjectFacts
from ...core.arrays import Array
from ...core.recording import Timeline
from ..frame_batches import Arrays, Run
from ..set_dressing import can_change_shape
from ..shapes import box_corners, matrices, read
from ..simulations import objects_of
from . import Probe

_FILE = "objects.changes"


class _Boxes:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline, objects: list[Any], changes: ChangesWriter) -> None:
        self._scene, self._show, self._objects, self._changes = scene, timeline.show, objects, changes
        self._shifting = [row for row, each in enumerate(objects) if can_change_shape(each)]
        self._rows = np.empty(0, np.intp)  # of the objects, in `bpy.data`
        self._boxes = np.empty((len(objects), 8, 3), np.float32)
        self._before = np.full((len(objects), 22), np.nan, np.float32)

    def read(self, depsgraph: bpy.types.Depsgraph) -> Arrays:
        """Every matrix, and either every box or those that can change. Nothing, before the show."""
        if (frame := self._scene.frame_current) < self._show.start:
            return np.empty(0), np.empty(0)
        if frame == self._show.start:
            position = {each: row for row, each in enumerate(bpy.data.objects)}  # now, after every probe has attached
            self._rows = np.array([position[each] for each in self._objects], np.intp)
        poses = matrices(bpy.data.objects)
        # Boxes are slow to read. Only a script can change the others, and the last frame shows that it did.
        if frame in (self._show.start, self._show[-1]) or len(self._shifting) > len(self._objects) / 8:
            return poses, read(bpy.data.objects, "bound_box", 8, 3)[self._rows]
        boxes = np.empty((len(self._shifting), 8, 3), np.float32)
        for box, row in zip(boxes.reshape(-1, 24), self._shifting, strict=True):
            self._objects[row].bound_box.foreach_get(box)
        return poses, boxes

    def measure(self, run: Run) -> dict[str, Array]:
        if run.frames.start < self._show.start:
            return {}
        every_pose, new_boxes = run.arrays[self.read]
        poses = every_pose.take(self._rows, axis=1)
        count, objects = poses.shape[:2]
        boxes = np.repeat(self._boxes[None], count, axis=0)
        boxes[:, slice(None) if new_boxes.shape == boxes.shape else self._shifting] = new_boxes
        now = np.dstack([poses.reshape(count, objects, 16), boxes[:, :, 0], boxes[:, :, 6]])
        moved = np.nonzero((now != np.concatenate([self._before[None], now[:-1]])).any(axis=2))
        self._changes.extend(count, moved[0], moved[1], box_corners(boxes[moved], poses[moved]), poses[moved])
        self._boxes, self._before = boxes[-1], now[-1]
        return {}


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[ObjectFacts]:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    # An object that Blender does not evaluate keeps whatever matrix it last had, which says nothing.
    objects = [each for each in objects_of(scene) if each.evaluated_get(depsgraph).is_evaluated]
    changes = ChangesWriter(folder / _FILE)
    boxes = _Boxes(scene, timeline, objects, changes)
    facts: ObjectFacts = {"names": [each.name_full for each in objects], "file": _FILE}
    return Probe(facts, close=changes.close, reads=[boxes.read], measure=boxes.measure)
