"""The camera through a shot: noted on each frame, and looked through on many at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import bpy
import numpy as np

from ...core.arrays import Floats, Mask
from ..shapes import transformed
from .spaces import metres_per_unit, stacked


class CameraPose(NamedTuple):
    """The camera on one frame, in Blender's own values."""

    matrix_world: Any
    corners: Any
    clip_start: float
    orthographic: bool

    @classmethod
    def of(cls, scene: bpy.types.Scene) -> Self | None:
        if not (camera := scene.camera) or camera.type != "CAMERA":
            return None
        lens = camera.data
        return cls(camera.matrix_world.copy(), lens.view_frame(scene=scene), lens.clip_start, lens.type == "ORTHO")


@dataclass(frozen=True)
class CameraTrack:
    matrix: Floats  # (frames, 4, 4), with no scale
    window: Floats  # (frames, 2, 2) the picture's lower left and upper right; for a lens, one metre in front of it
    near: Floats  # (frames, 1, 1)
    orthographic: Mask  # (frames, 1, 1)

    @classmethod
    def of(cls, poses: Iterable[CameraPose]) -> Self:
        matrices, frames, clip_starts, kinds = zip(*poses, strict=True)
        matrix, orthographic = stacked(matrices), np.reshape(kinds, (-1, 1, 1))
        matrix[:, :3, :3] /= np.linalg.norm(matrix[:, :3, :3], axis=1, keepdims=True)
        corners = np.array([[corner[:] for corner in frame] for frame in frames])
        corners = corners[..., :2] / np.where(orthographic, 1 / metres_per_unit(), -corners[..., 2:])
        window = np.stack([corners.min(axis=1), corners.max(axis=1)], axis=1)
        return cls(matrix, window, np.reshape(clip_starts, (-1, 1, 1)) * metres_per_unit(), orthographic)

    def look(self, points: Floats) -> tuple[Floats, Mask]:
        """Where the ray to each of `points`, `(frames, n, 3)`, starts, and whether the point is in the picture."""
        local = (points - self.matrix[:, None, :3, 3]) @ self.matrix[:, :3, :3]
        distance = np.maximum(-local[..., 2:], self.near)
        seen = local[..., :2] / np.where(self.orthographic, 1.0, distance)
        within = (seen >= self.window[:, :1]) & (seen <= self.window[:, 1:]) & (distance > self.near)
        across = seen * np.where(self.orthographic, 1.0, self.near)
        starts = np.dstack([across, np.broadcast_to(-self.near, distance.shape)])
        return transformed(starts, self.matrix), within[..., 0] & within[..., 1]
