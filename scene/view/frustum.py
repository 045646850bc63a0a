"""A camera's view as arrays. On its screen, the frame runs from -1 to 1 each way."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Mask

FRAME = np.array([[-1.0, -1.0], [1.0, 1.0]])
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Frustum:
    """`to_screen` `(4, 4)` takes a world point to (x·w, y·w, w, depth), with depth along the camera's axis."""

    to_world: Floats
    projection: Floats
    to_screen: Floats
    near: float
    far: float

    @classmethod
    def of(cls, camera: Any, depsgraph: Any) -> Self:
        """Blender's own projection, so lens shift, sensor fit, pixel aspect and orthographic scale are its."""
        camera, render = camera.evaluated_get(depsgraph), depsgraph.scene_eval.render
        size = {"x": render.resolution_x, "y": render.resolution_y}
        aspect = {"scale_x": render.pixel_aspect_x, "scale_y": render.pixel_aspect_y}
        projection = np.array(camera.calc_matrix_camera(depsgraph, **size, **aspect))
        unscaled = camera.matrix_world.normalized()
        to_camera = np.array(unscaled.inverted_safe())
        to_screen = np.vstack([projection[[0, 1, 3]] @ to_camera, -to_camera[2]])
        return cls(np.array(unscaled), projection, to_screen, camera.data.clip_start, camera.data.clip_end)

    @property
    def position(self) -> Floats:
        return self.to_world[:3, 3]

    def rays(self, points: Floats) -> tuple[Floats, Floats]:
        """For `(n, 2)` on the screen: world origins `(n, 3)` at depth 0, and their steps for each unit of depth."""
        scale = self.projection[[0, 1], [0, 1]]
        right_and_up, ahead = self.to_world[:3, :2].T, -self.to_world[:3, 2]
        if self.projection[3, 3]:  # orthographic
            origins = self.position + (points - self.projection[:2, 3]) / scale @ right_and_up
            return origins, np.broadcast_to(ahead, origins.shape)
        steps = ahead + (points + self.projection[:2, 2]) / scale @ right_and_up
        return np.broadcast_to(self.position, steps.shape), steps


def samples_in(window: Floats, count: int) -> Floats:
    """`(count, 2)` spread evenly over `window`, its low and high corner, in order of x.

    No two share a row or a column, so bars and slats cannot hide between them as they would on a grid.
    """
    return window[0] + _lattice(count) * (window[1] - window[0])


def windows_of(screen: Floats) -> Floats:
    """`(n, 2, 2)`: the low and high corner round each of `(corners, n, 4)`; unbounded if it reaches behind the lens."""
    ahead = screen[..., 2] > 1e-9
    points = screen[..., :2] / np.where(ahead, screen[..., 2], 1)[..., None]
    windows = np.stack([points.min(axis=0), points.max(axis=0)], axis=1)
    windows[~ahead.all(axis=0)] = FRAME * np.inf
    return windows


def overlap(windows: Floats, window: Floats) -> Mask:
    """Which of `(n, 2, 2)` meet `window`."""
    meets = (windows[:, 0] <= window[1]) & (windows[:, 1] >= window[0])
    return meets[:, 0] & meets[:, 1]


@cache
def _lattice(count: int) -> Floats:
    steps = np.arange(count) + 0.5
    return np.column_stack([steps / count, steps * _GOLDEN % 1])
