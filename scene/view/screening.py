"""With no subject declared, pick from bounding boxes the few frames on which the view is worth a look."""

import math
from typing import Any

import bpy
import numpy as np

from ...checks.view.sightings import LENS_METRES
from .frustum import Floats, Frustum
from .survey import live_cameras, unmeasurable

MOST_SCREENED_FRAMES = 250
MOST_LOOKS = 8
_LARGEST = 1e18
_SOLID_TYPES = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
_FRAME_CORNERS = np.array([(-0.9, -0.9), (-0.9, 0.9), (0.9, -0.9), (0.9, 0.9)])


class Screening:
    """Call `sample` on every frame of the show, then `suspects`."""

    def __init__(self, scene: bpy.types.Scene, show: range) -> None:
        self._objects, self._camera_at = scene.objects, live_cameras(scene)
        self._solid = np.zeros(0, bool)
        self._lens = LENS_METRES / scene.unit_settings.scale_length
        cuts = {marker.frame for marker in scene.timeline_markers if marker.camera and marker.frame in show}
        self._frames = {*show[:: math.ceil(len(show) / MOST_SCREENED_FRAMES) or 1], *cuts}
        self._nearness: dict[int, float] = {}

    def sample(self, frame: int, depsgraph: Any) -> None:
        if frame not in self._frames or unmeasurable(camera := self._camera_at(frame)):
            return
        if (count := len(self._objects)) != len(self._solid):
            self._solid = np.array([each.type in _SOLID_TYPES for each in self._objects], bool)
        hidden, matrices, boxes = np.empty(count, bool), np.empty((count, 4, 4), "f"), np.empty((count, 8, 3), "f")
        for name, values in (("hide_render", hidden), ("matrix_world", matrices), ("bound_box", boxes)):
            self._objects.foreach_get(name, values.ravel())
        is_finite = np.abs(matrices.sum(axis=(1, 2)) + np.abs(boxes).max(axis=(1, 2))) < _LARGEST
        if (shown := self._solid & ~hidden & is_finite).any():
            nearness = _nearness(Frustum.of(camera, depsgraph), matrices[shown], boxes[shown], self._lens)
            if nearness is not None:
                self._nearness[frame] = nearness

    def suspects(self) -> list[int]:
        """The frame with something nearest to the lens, and a spread of the others."""
        frames = list(self._nearness)
        spread = frames[:: math.ceil(len(frames) / (MOST_LOOKS - 1)) or 1]
        return sorted({*spread, *sorted(frames, key=self._nearness.__getitem__)[:1]})


def _nearness(frustum: Frustum, matrices: Floats, boxes: Floats, lens: float) -> float | None:
    """How far the nearest box is, if it is at the lens, or if one fills the view with no other in front of it.

    `matrices` `(objects, 4, 4)` are transposed, as Blender stores them, and `boxes` `(objects, 8, 3)` are local.
    """
    scales = np.maximum(np.linalg.norm(matrices[:, :3, :3], axis=2), 1e-12)
    axes, half = matrices[:, :3, :3] / scales[..., None], (boxes[:, 6] - boxes[:, 0]) / 2 * scales
    centres = np.einsum("ni,nij->nj", (boxes[:, 6] + boxes[:, 0]) / 2, matrices[:, :3, :3]) + matrices[:, 3, :3]
    outside = np.abs(np.einsum("nij,nj->ni", axes, frustum.position - centres)) - half
    nearest = float(np.abs(outside.max(axis=1)).min())
    if nearest < lens:
        return nearest
    origins, steps = frustum.rays(_FRAME_CORNERS)
    starts = np.einsum("nij,nrj->nri", axes, origins - centres[:, None])
    with np.errstate(divide="ignore", invalid="ignore"):
        planes = (np.array([-half, half])[:, :, None] - starts) / np.einsum("nij,rj->nri", axes, steps)
    enters, leaves = planes.min(axis=0).max(axis=2), planes.max(axis=0).min(axis=2)
    fills = ((enters <= leaves) & (leaves > 0)).all(axis=1)
    if not fills.any():
        return None
    wall = np.where(enters > 0, enters, leaves)[fills].max(axis=1).min()
    x, y, w, depth = frustum.to_screen[:, :3] @ centres[~fills].T + frustum.to_screen[:, 3:]
    return None if ((np.abs(x) < w) & (np.abs(y) < w) & (depth > 0) & (depth < wall)).any() else nearest
