"""Where the live camera stands and looks on every frame. A pose is a place and XYZ Euler angles: `(..., 6)`."""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Mask
from ...solvers.planner import eased
from .. import layout
from ..book.cues import Pan, Push
from .blocking import Blocking
from .channels import Channel
from .shots import Shot, aims_at, carried, shots

_SENSOR_MM = 36
_MIDDLE_OF_THE_STAGE = np.array([0, 0, 1.0])
_NEAREST_AIM = 1.0


@dataclass(frozen=True)
class Views:
    """The live camera of each frame. A prepared stage's own camera has no pose here: NaN."""

    names: list[str]
    poses: Floats
    lenses: Floats
    size: tuple[int, int]

    def project(self, rows: slice, points: Floats) -> tuple[Floats, Mask]:
        """For `(n, 3)` or `(frames, n, 3)` points: their `(frames, n, 2)` places from the middle of the picture, in
        shares of its shorter side, and which are in frame.
        """
        poses, sides = self.poses[rows], np.array(self.size) / min(self.size)
        seen = (points - poses[:, None, :3]) @ _rotations(poses)
        scale = self.lenses[rows, None] / _SENSOR_MM * sides[0] / np.maximum(-seen[..., 2], 1e-9)
        places = seen[..., :2] * scale[..., None]
        return places, (np.abs(places) <= sides / 2).all(axis=-1)


def live_views(blocking: Blocking) -> Views:
    """Through the stock cameras. Raises NoPlace."""
    book, handheld = blocking.book, carried(blocking)[:, :6]
    names, poses, lenses = [""] * len(handheld), np.full_like(handheld, np.nan), np.ones(len(handheld))
    for shot in shots(book):
        name, rows = shot.cut.camera, shot.rows
        names[rows] = [name] * len(names[rows])
        if name in layout.CAMERA_SETUPS:
            place, aim, lenses[rows] = layout.CAMERA_SETUPS[name]
            start = np.r_[place, _looking(np.subtract(aim, place))]
            poses[rows] = (
                handheld[rows] if shot.cut.aim else moved(blocking, shot, start)[rows] if shot.moves else start
            )
    return Views(names, poses, lenses, (book.film.size[0], book.film.size[1]))


def moved(blocking: Blocking, shot: Shot, start: Floats) -> Floats:
    """`(frames, 6)`: a camera that is cut to in the pose `start`, and then pushes and pans.

    It first aims where its axis passes the middle of the stage. It rolls along that axis, and turns on its head.
    """
    times = np.clip(blocking.times, shot.cut.at, shot.until)
    place, ahead = start[:3], -_rotations(start)[:, 2]
    distance = max(float((_MIDDLE_OF_THE_STAGE - place) @ ahead), _NEAREST_AIM)
    home = place + ahead * distance
    aims, nearness = np.tile(home, (len(times), 1)), Channel(np.ones(1))
    for move in shot.moves:
        if isinstance(move, Push):
            nearness = nearness.easing(move, np.array([1 / move.to]))
        else:
            share = eased(np.clip(times - move.at, 0, move.duration), move.duration)
            aims += (_goal(blocking, move, home, times) - aims) * share[:, None]
    places = home - ahead * distance * nearness.sample(times)
    angles = np.unwrap(_looking(np.vstack([ahead, aims - places])), axis=0)
    return np.hstack([places, start[3:] + angles[1:] - angles[0]])


def _goal(blocking: Blocking, pan: Pan, home: Floats, times: Floats) -> Floats:
    if not isinstance(pan.to, str):
        return np.array([pan.to[0], 0, pan.to[1]])
    return aims_at(blocking, pan.to, times) if pan.to in blocking.movers else home


def _looking(directions: Floats) -> Floats:
    """The `(..., 3)` angles of a level camera that looks along each of `(..., 3)`."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([np.arctan2(np.hypot(x, y), -z), np.zeros_like(x), np.arctan2(-x, y)], axis=-1)


def _rotations(poses: Floats) -> Floats:
    """`(..., 3, 3)`, whose columns are the camera's right, up and back."""
    (cx, cy, cz), (sx, sy, sz) = (np.moveaxis(each(poses[..., 3:]), -1, 0) for each in (np.cos, np.sin))
    rows = [
        [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
        [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
        [-sy, sx * cy, cx * cy],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))
