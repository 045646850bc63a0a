"""The set around a character: its terrain, what can hide it, and the camera, on every frame that has been played."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ..as_rendered import as_rendered
from ..recorder import timeline_of
from ..temporary import changed, frame_restored
from ..view.opacity import Materials
from .camera_track import CameraPose, CameraTrack
from .character import Character
from .scenery import Scenery
from .skin import Marks

_DEEPEST = 1e4
_ABOVE_OF_HEADROOM, _BELOW_OF_HEADROOM = 0.1, 0.5  # how far from a hand to look for what it rests on
_INSIDE = (0.005, 0.01, 0.02, 0.04, 0.08)
_SIDEWAYS = np.array([(1.0, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)])
_UP = np.array([0.0, 0.0, 1.0])
_SHAPELESS = {"ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER"}


class Shot:
    """Frames must be changed through `go_to`. A row counts from the scene's first frame."""

    def __init__(self, scene: bpy.types.Scene, terrain: Collection[str], occluders: Collection[str]) -> None:
        self.scene, self.timeline = scene, timeline_of(scene)
        self.frames: Ints = np.arange(scene.frame_start, scene.frame_end + 1)
        self.headroom = 0.0  # terrain up to this far above a point is its ground; higher up, it is a roof
        self.cameras: dict[int, CameraPose | None] = {}
        self.terrain = Scenery(terrain, self.go_to)
        self._materials = Materials(scene.render.engine)
        self._occluders = Scenery(occluders, self.go_to, self._materials)
        self._moved: set[str] = set()
        self._reshaped: set[str] = set()
        self._row: int | None = None

    def go_to(self, row: int, *, again: bool = False) -> None:
        if row == self._row == self.scene.frame_current - self.scene.frame_start and not again:
            return
        self.scene.frame_set(self.scene.frame_start + row)
        self.note(row)

    def note(self, row: int) -> None:
        """Blender is on `row`. Call it where something else changes the frames."""
        self._row = row
        if row not in self.cameras:
            self.cameras[row] = CameraPose.of(self.scene)
            for scenery in (self.terrain, self._occluders):
                scenery.note(row, self._moved, self._reshaped)
            self.forget_changes()

    def forget_changes(self) -> None:
        self._moved, self._reshaped = set(), set()

    def begin_again(self) -> None:
        """Go to the first row, and take note of every row afresh from there."""
        self.cameras.clear()
        self.go_to(0, again=True)

    def play(self) -> Iterator[int]:
        """Go through the rows in order, after the frames on which simulations start."""
        self.cameras.clear()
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
            hits = self.terrain.first_hits(rows[lines], starts[lines], starts[lines] + _UP * way)
            heights[lines] = np.where(np.isfinite(hits), starts[lines, 2] + way * hits, np.nan)
        return heights

    def clearance(self, rows: Ints, points: Floats) -> Floats:
        """How far above the terrain `points`, `(n, 3)`, are. One just inside a riser counts by its way out sideways."""
        clearance = points[:, 2] - self.ground(rows, points)
        for way_out in _INSIDE:
            if len(buried := np.flatnonzero(clearance < -2 * way_out)):
                beside = (points[buried, None] + way_out * _SIDEWAYS).reshape(-1, 3)
                free = self.ground(rows[buried].repeat(len(_SIDEWAYS)), beside) < beside[:, 2] + way_out
                clearance[buried[free.reshape(len(buried), -1).any(axis=1)]] = -way_out
        return clearance

    @property
    def ground_moves(self) -> bool:
        return self.terrain.moves

    def drift(self, rows: Ints, points: Floats) -> Floats:
        """How far the terrain under `points`, `(n, 3)`, has moved since the row before: `(n, 3)`."""
        if not self.ground_moves:
            return np.zeros(points.shape)
        return self.terrain.drift(rows, np.column_stack([points[:, :2], self.ground(rows, points)]))

    def surface(self, rows: Ints, points: Floats) -> Floats:
        """The height of the terrain or of any other object just under `points`, `(n, 3)`; NaN if there is none."""
        starts, ends = (points + _UP * self.headroom * share for share in (_ABOVE_OF_HEADROOM, -_BELOW_OF_HEADROOM))
        hits = np.minimum(*(each.first_hits(rows, starts, ends) for each in (self.terrain, self._occluders)))
        return starts[:, 2] + (ends - starts)[:, 2] * np.where(np.isfinite(hits), hits, np.nan)

    def sight(self, rows: Ints | int, points: Floats) -> tuple[Floats, Floats]:
        """The shares of `points`, `(..., regions, points, 3)`, that are hidden and that are outside the picture.

        `rows` is `(...)`. Both shares are `(..., regions)`, and NaN on a row with no camera.
        """
        rows, shape = np.ravel(rows), points.shape[:-1]
        filmed = np.array([self.cameras[row] is not None for row in rows.tolist()])
        hidden, outside = np.full((2, len(rows), *shape[-2:]), np.nan)
        if filmed.any():
            rows, ends = rows[filmed], points.reshape(len(filmed), -1, 3)[filmed]
            starts, inside = CameraTrack.of(filter(None, map(self.cameras.get, rows.tolist()))).look(ends)
            blocked = inside.copy()
            blocked[inside] = self._occluders.first_hits(rows.repeat(inside.sum(1)), starts[inside], ends[inside]) < 1
            hidden[filmed], outside[filmed] = blocked.reshape(-1, *shape[-2:]), ~inside.reshape(-1, *shape[-2:])
        return hidden.reshape(shape).mean(axis=-1), outside.reshape(shape).mean(axis=-1)

    @property
    def sees_back(self) -> bool:
        """Whether `sight` can look at an earlier row without playing it again."""
        return not self._occluders.deforms

    @contextmanager
    def watching(self) -> Iterator[None]:
        bpy.app.handlers.frame_change_post.append(self._watch)
        try:
            yield
        finally:
            bpy.app.handlers.frame_change_post.remove(self._watch)

    def _watch(self, scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
        """A handler for frame changes: only there does Blender say what a frame has changed."""
        for update in depsgraph.updates:
            if isinstance(update.id, bpy.types.Object):
                if update.is_updated_transform:
                    self._moved.add(update.id.name)
                if update.is_updated_geometry:
                    self._reshaped.add(update.id.name)
            elif isinstance(update.id, bpy.types.Material) and self._materials.changes(update.id):
                self._moved.update(scene.objects.keys())  # any of them may wear it, or hold an instance that does


@dataclass(frozen=True)
class Reading:
    """A character in its shot, ready to be measured."""

    shot: Shot
    character: Character
    marks: Marks


@contextmanager
def opened_shot(scene: bpy.types.Scene, members: Collection[str], terrain: Collection[str]) -> Iterator[Shot]:
    """The shot of the character whose objects are `members`. Whatever renders is evaluated meanwhile."""
    needed = {each for each in scene.objects if each.name in terrain or each.name in members}
    shot = Shot(scene, terrain, {each.name for each in rendered_objects(scene)} - set(members))
    with frame_restored(scene), as_rendered(scene), changed(needed, "hide_viewport", False), shot.watching():
        yield shot


def rendered_objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Those that have a shape, and that the camera sees."""
    collections = list(_rendered(bpy.context.view_layer.layer_collection))
    shapes = {bone.custom_shape for each in scene.objects if each.pose for bone in each.pose.bones}
    shown = {each for group in collections for each in group.objects if not each.hide_render} - shapes
    return {each for each in shown if each.visible_camera and (each.is_instancer or each.type not in _SHAPELESS)}


def _rendered(layer: Any) -> Iterator[bpy.types.Collection]:
    if not layer.exclude and not layer.collection.hide_render:
        yield layer.collection
        for child in layer.children:
            yield from _rendered(child)
