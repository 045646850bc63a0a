"""What a camera meets first, at chosen points of its screen."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from .frustum import Frustum, overlap, windows_of
from .snapshot import Snapshot

NOTHING = -1


@dataclass(frozen=True)
class Hits:
    """For each of `points` `(n, 2)`: the index of a piece, or NOTHING, and its depth."""

    points: Floats
    pieces: Ints
    depths: Floats

    def met(self) -> "Hits":
        found = self.pieces != NOTHING
        return Hits(self.points[found], self.pieces[found], self.depths[found])


class Tracer:
    """One snapshot through one camera. `windows`, `nearest` and `farthest` bound each piece on the screen."""

    def __init__(self, snapshot: Snapshot, frustum: Frustum) -> None:
        self.snapshot, self.frustum = snapshot, frustum
        boxes = snapshot.boxes @ frustum.to_screen.T
        self.windows = windows_of(boxes)
        self.nearest, self.farthest = boxes[..., 3].min(axis=0), boxes[..., 3].max(axis=0)

    def trace(
        self,
        points: Floats,
        among: Mask | bool = True,
        near: float | None = None,
        far: Floats | None = None,
    ) -> Hits:
        """Look through `points` `(n, 2)`, in order of x. `near` and `far` `(n,)` replace the camera's clipping."""
        near = self.frustum.near if near is None else near
        depths = np.full(len(points), self.frustum.far) if far is None else far.copy()
        pieces = np.full(len(points), NOTHING)
        if not len(points):
            return Hits(points, pieces, depths)
        x, y = points.T
        first, last = x.searchsorted(self.windows[:, 0, 0]), x.searchsorted(self.windows[:, 1, 0], "right")
        possible = among & (first < last) & overlap(self.windows, np.array([[x[0], y.min()], [x[-1], y.max()]]))
        candidates = np.flatnonzero(possible & (self.farthest >= near) & (self.nearest < depths.max()))
        origins, steps = self.frustum.rays(points)
        for piece in candidates[self.nearest[candidates].argsort()].tolist():
            span, (low, high) = slice(first[piece], last[piece]), self.windows[piece, :, 1]
            open_rays = (y[span] >= low) & (y[span] <= high) & (depths[span] > self.nearest[piece])
            if len(rays := span.start + open_rays.nonzero()[0]):
                found = self._depths(piece, points[rays], origins[rays], steps[rays], near)
                nearer = found < depths[rays]
                depths[rays[nearer]], pieces[rays[nearer]] = found[nearer], piece
        return Hits(points, pieces, depths)

    def is_inside(self, piece: int) -> bool:
        local = np.linalg.pinv(self.snapshot.matrices[piece]) @ self.frustum.to_world[:, 3]
        return self.snapshot.pieces[piece].surface.encloses(local[:3])

    def _depths(self, index: int, points: Floats, origins: Floats, steps: Floats, near: float) -> Floats:
        piece, matrix = self.snapshot.pieces[index], self.snapshot.matrices[index]
        volume = self.snapshot.volumes[index]
        if piece.opacities or not volume or not piece.surface.wants_tree(len(points)):
            return piece.surface.project(self.frustum.to_screen @ matrix, points, near, piece.opacities, volume < 0)
        to_local = np.linalg.inv(matrix[:3, :3]).T
        return near + piece.surface.cast((origins + near * steps - matrix[:3, 3]) @ to_local, steps @ to_local)
