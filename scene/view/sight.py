"""How large something at given places looks to the live camera, and whether it is seen at all."""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Array, Floats, Mask
from .frustum import Frustum
from .snapshot import Snapshots
from .survey import live_cameras, unmeasurable
from .tracing import NOTHING, Tracer


class Sight:
    """Make one for a scene, and ask it on any frames. Without a camera that can be measured, nothing is seen."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._camera_at = live_cameras(scene)
        self._width = scene.render.resolution_x * scene.render.resolution_percentage / 100
        self._snapshots = Snapshots(scene.render.engine)

    def pixels_per_unit(self, frame: int, depsgraph: Any, points: Array) -> Floats:
        """`(n,)`: the render's pixels for a length of one unit at each of `(n, 3)`, or 0 out of frame. It is quick."""
        if unmeasurable(camera := self._camera_at(frame)):
            return np.zeros(len(points))
        frustum = Frustum.of(camera, depsgraph)
        _, w, _, is_framed = _on_screen(frustum, points)
        return np.where(is_framed, abs(frustum.projection[0, 0]) * self._width / 2 / w, 0)

    def sees(
        self, frame: int, depsgraph: Any, points: Array, slack: Array | float = 0.0, through: Collection[str] = ()
    ) -> Mask:
        """Which of `(n, 3)` are in frame, with nothing opaque more than `slack` before them.

        The objects named in `through` hide nothing. It reads all that renders, so ask only about faults.
        """
        seen = np.zeros(len(points), bool)
        if unmeasurable(camera := self._camera_at(frame)):
            return seen
        frustum = Frustum.of(camera, depsgraph)
        screen, _, depths, is_framed = _on_screen(frustum, points)
        if len(rows := np.flatnonzero(is_framed)):
            rows = rows[screen[rows, 0].argsort()]
            snapshot = self._snapshots.take(depsgraph, is_new=True)  # the frames in between went unseen
            solid = np.array([piece.owner not in through for piece in snapshot.pieces], bool)
            hits = Tracer(snapshot, frustum).trace(screen[rows], solid, far=(depths * (1 - 1e-4) - slack)[rows])
            seen[rows] = hits.pieces == NOTHING
        return seen


def _on_screen(frustum: Frustum, points: Array) -> tuple[Floats, Floats, Floats, Mask]:
    """Each point's place `(n, 2)`, its divisor for perspective, its depth, and whether it is in frame."""
    with np.errstate(all="ignore"):
        x, y, w, depths = frustum.to_screen[:, :3] @ points.T + frustum.to_screen[:, 3:]
        w = np.where(w > 0, w, np.inf)
        screen = np.column_stack([x / w, y / w])
    return screen, w, depths, (np.abs(screen) <= 1).all(axis=1) & (frustum.near <= depths) & (depths <= frustum.far)
