"""With no subject declared, pick from bounding boxes the few frames on which the view is worth a look."""

import math
from typing import Any

import bpy
import numpy as np

from ...checks.view.sightings import LENS_METRES
from ...core.arrays import Floats
from ..set_dressing import can_change_shape
from ..shapes import read
from .frustum import Frustum
from .survey import live_cameras, unmeasurable

MOST_SCREENED_FRAMES = 250
MOST_LOOKS = 8
_LARGEST = 1e18
_SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_FRAME_CORNERS = np.array([(-0.9, -0.9), (-0.9, 0.9), (0.9, -0.9), (0.9, 0.9)])


class Screening:
    """Call `sample` on every frame of the show, then `suspects`."""

    def __init__(self, scene: bpy.types.Scene, show: range) -> None:
        self._scene, self._objects, self._camera_at = scene, scene.objects, live_cameras(scene)
        self._solid, self._boxes = np.zeros(0, bool), np.zeros((0, 8, 3), np.float32)
        self._shifting: list[tuple[int, Any]] = []  # the objects whose boxes can change, with their rows
        self._lens = LENS_METRES / scene.unit_settings.scale_length
        cuts = {marker.frame for marker in scene.timeline_markers if marker.camera and marker.frame in show}
        self._frames = {*show[:: math.ceil(len(show) / MOST_SCREENED_FRAMES) or 1], *cuts}
        self.sees_every_frame = len(self._frames) == len(show)
        self._nearness: dict[int, float] = {}

    def sample(self, depsgraph: Any) -> None:
        frame = self._scene.frame_current
        if frame not in self._frames or unmeasurable(camera := self._camera_at(frame)):
            return
        if len(self._objects) != len(self._solid):
            self._solid = np.array([each.type in _SOLID_TYPES for each in self._objects], bool)
            self._boxes = read(self._objects, "bound_box", 8, 3)
            self._shifting = [(row, each) for row, each in enumerate(self._objects) if can_change_shape(each)]
        for row, each in self._shifting:
            each.bound_box.foreach_get(self._boxes[row].ravel())
        hidden = np.empty(len(self._solid), bool)
        self._objects.foreach_get("hide_render", hidden)
        values = np.hstack([read(self._objects, "matrix_world", 16), self._boxes[:, 0], self._boxes[:, 6]]).T.copy()
        is_finite = np.abs(values).max(axis=0, initial=0) < _LARGEST
        if (shown := self._solid & ~hidden & is_finite).any():
            matrices, lows, highs = np.split(values.compress(shown, axis=1), [16, 19])
            nearness = _nearness(Frustum.of(camera, depsgraph), matrices.reshape(4, 4, -1), lows, highs, self._lens)
            if nearness is not None:
                self._nearness[frame] = nearness

    def suspects(self) -> list[int]:
        """The frame with something nearest to the lens, and a spread of the others."""
        frames = list(self._nearness)
        spread = frames[:: math.ceil(len(frames) / (MOST_LOOKS - 1)) or 1]
        return sorted({*spread, *sorted(frames, key=self._nearness.__getitem__)[:1]})


def _nearness(frustum: Frustum, matrices: Floats, lows: Floats, highs: Floats, lens: float) -> float | None:
    """How far the nearest box is, if it is at the lens, or if one fills the view with no other in front of it.

    `matrices` `(4, 4, objects)` are transposed, as Blender stores them. `lows` and `highs` `(3, objects)` are local.
    The objects come last, because NumPy is slow along a short last axis.
    """
    scaled = matrices[:3, :3]
    scales = np.maximum(np.sqrt(np.square(scaled).sum(axis=1)), 1e-12)
    axes, half = scaled / scales[:, None], (highs - lows) / 2 * scales
    centres = ((highs + lows)[:, None] / 2 * scaled).sum(axis=0) + matrices[3, :3]
    middles = (axes.astype(float) * centres).sum(axis=1)  # along each box's own axes
    outside = np.abs(frustum.position @ axes - middles) - half
    nearest = float(np.abs(outside.max(axis=0)).min())
    if nearest < lens:
        return nearest
    origins, steps = frustum.rays(_FRAME_CORNERS)
    starts, speeds = origins @ axes - middles[:, None], steps @ axes  # (3, rays, objects)
    with np.errstate(divide="ignore", invalid="ignore"):
        one, other = (-half[:, None] - starts) / speeds, (half[:, None] - starts) / speeds
    enters, leaves = np.minimum(one, other).max(axis=0), np.maximum(one, other).min(axis=0)
    fills = ((enters <= leaves) & (leaves > 0)).all(axis=0)
    if not fills.any():
        return None
    wall = np.where(enters > 0, enters, leaves)[:, fills].max(axis=0).min()
    x, y, w, depth = frustum.to_screen[:, :3] @ centres[:, ~fills] + frustum.to_screen[:, 3:]
    return None if ((np.abs(x) < w) & (np.abs(y) < w) & (depth > 0) & (depth < wall)).any() else nearest
