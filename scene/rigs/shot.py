"""The set around a character: its terrain, what can hide it, and the camera, on every frame that has been played."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import bpy
import numpy as np

from ...checks.footing.performance import Floats, Ints, Mask
from ..exposure import as_rendered
from ..recorder import frame_restored, timeline_of
from ..temporary import changed
from .character import Character
from .scenery import Scenery
from .skin import Marks
from .spaces import in_metres, metres_per_unit, transformed

_DEEPEST = 1e4
_UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class View:
    """The camera on one frame."""

    matrix: Floats  # (4, 4), with no scale
    window: Floats  # (2, 2) the picture's lower left and upper right; for a lens, one metre in front of it
    near: float
    orthographic: bool

    @classmethod
    def of(cls, scene: bpy.types.Scene) -> Self | None:
        if not scene.camera or scene.camera.type != "CAMERA":
            return None
        camera, matrix = scene.camera.data, in_metres(scene.camera.matrix_world)
        matrix[:3, :3] /= np.linalg.norm(matrix[:3, :3], axis=0)
        corners, orthographic = np.array(camera.view_frame(scene=scene)), camera.type == "ORTHO"
        corners = corners[:, :2] * metres_per_unit() if orthographic else corners[:, :2] / -corners[:, 2:]
        window = np.array([corners.min(axis=0), corners.max(axis=0)])
        return cls(matrix, window, camera.clip_start * metres_per_unit(), orthographic)

    def look(self, points: Floats) -> tuple[Floats, Mask]:
        """Where the ray to each of `points`, `(n, 3)`, starts, and whether the point is in the picture."""
        local = (points - self.matrix[:3, 3]) @ self.matrix[:3, :3]
        distance = np.maximum(-local[:, 2:], self.near)
        seen = local[:, :2] if self.orthographic else local[:, :2] / distance
        inside = ((seen >= self.window[0]) & (seen <= self.window[1])).all(axis=1) & (distance[:, 0] > self.near)
        starts = np.column_stack([seen if self.orthographic else seen * self.near, np.full(len(seen), -self.near)])
        return transformed(self.matrix, starts), inside


class Shot:
    """Frames must be changed through `go_to`. A row counts from the scene's first frame."""

    def __init__(self, scene: bpy.types.Scene, terrain: Collection[str], occluders: Collection[str]) -> None:
        self.scene, self.timeline = scene, timeline_of(scene)
        self.frames: Ints = np.arange(scene.frame_start, scene.frame_end + 1)
        self.headroom = 0.0  # terrain up to this far above a point is its ground; higher up, it is a roof
        self.views: dict[int, View | None] = {}
        self._terrain = Scenery(terrain, self.go_to)
        self._occluders = Scenery(occluders, self.go_to)
        self._moved: set[str] = set()
        self._reshaped: set[str] = set()
        self._row: int | None = None

    def go_to(self, row: int, *, again: bool = False) -> None:
        if row == self._row and not again:
            return
        self.scene.frame_set(self.scene.frame_start + row)
        self._row = row
        if row not in self.views:
            self.views[row] = View.of(self.scene)
            for scenery in (self._terrain, self._occluders):
                scenery.note(row, self._moved, self._reshaped)
            self._moved, self._reshaped = set(), set()

    def play(self) -> Iterator[int]:
        """Go through the rows in order, after the frames on which simulations start."""
        self.views.clear()
        for frame in range(self.timeline.first, self.timeline.show_start):
            self.scene.frame_set(frame)
        for row in range(len(self.frames)):
            self.go_to(row, again=True)
            yield row

    def ground(self, rows: Ints, points: Floats) -> Floats:
        """The height of the terrain at `points`, `(n, 3)`: the first surface down from the headroom, or else up."""
        heights = np.full(len(points), np.nan)
        starts = points + _UP * self.headroom
        for way in (-_DEEPEST, _DEEPEST):
            lines = np.flatnonzero(np.isnan(heights))
            hits = self._terrain.first_hits(rows[lines], starts[lines], starts[lines] + _UP * way)
            heights[lines] = np.where(np.isfinite(hits), starts[lines, 2] + way * hits, np.nan)
        return heights

    def sight(self, row: int, points: Floats) -> tuple[Floats, Floats]:
        """The shares of `points`, `(regions, points, 3)`, that are hidden and that are outside the picture."""
        if not (view := self.views[row]):
            return np.full(len(points), np.nan), np.full(len(points), np.nan)
        ends = points.reshape(-1, 3)
        starts, inside = view.look(ends)
        hidden = inside.copy()
        hidden[inside] = self._occluders.first_hits(row, starts[inside], ends[inside]) < 1
        return hidden.reshape(len(points), -1).mean(axis=1), 1 - inside.reshape(len(points), -1).mean(axis=1)

    def watch(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        """A handler for frame changes: only there does Blender say what a frame has changed."""
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                if update.is_updated_transform:
                    self._moved.add(update.id.name)
                if update.is_updated_geometry:
                    self._reshaped.add(update.id.name)


@dataclass(frozen=True)
class Reading:
    """A character in its shot, ready to be measured."""

    shot: Shot
    character: Character
    marks: Marks


@contextmanager
def opened_shot(scene: bpy.types.Scene, members: Collection[str], terrain: Collection[str]) -> Iterator[Shot]:
    """The shot of the character whose objects are `members`. Whatever renders is evaluated meanwhile."""
    collections = list(_rendered(bpy.context.view_layer.layer_collection))
    shapes = {bone.custom_shape for each in scene.objects if each.pose for bone in each.pose.bones}
    shown = {each for group in collections for each in group.objects if not each.hide_render} - shapes
    needed = {each for each in scene.objects if each.name in terrain or each.name in members}
    shot = Shot(scene, terrain, {each.name for each in shown if each.visible_camera} - set(members))
    with frame_restored(scene), as_rendered(scene), changed(needed, "hide_viewport", False):
        bpy.app.handlers.frame_change_post.append(shot.watch)
        try:
            yield shot
        finally:
            bpy.app.handlers.frame_change_post.remove(shot.watch)


def _rendered(layer: Any) -> Iterator[bpy.types.Collection]:
    if not layer.exclude and not layer.collection.hide_render:
        yield layer.collection
        for child in layer.children:
            yield from _rendered(child)
