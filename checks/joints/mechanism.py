"""Where the joints of a recording are, how far they open, and what moves them."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Array
from ...core.recording import Recording
from ..series import NOT_MEASURED
from .track import JOINTS


class Mechanism:
    """The joints of a recording. A joint's two anchors are its pivot, as each body sees it on the first frame.

    Here x, y and z come first in each array and the frames last, which makes NumPy several times faster.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording, self.facts = recording, recording.facts(JOINTS)
        joints, show = self.facts["joints"], recording.timeline.show
        self.frames = range(max(show.start, self.facts["first_frame"]), show.stop)
        self.pairs = np.array([joint["bodies"] for joint in joints])
        axes, pivots = _rigid(np.array([joint["pivot"] for joint in joints], float))
        turns, places = _rigid(np.array(self.facts["rest"], float)[self.pairs])
        self.anchors = np.einsum("kijb,kjb->ijb", turns, pivots[..., None] - places)
        self._frames = np.einsum("kijb,klj->iljb", turns, axes)  # the joint's axes, as each body sees them
        self.axes = self._frames[..., 0]  # they turn with the first body, as in Bullet
        self.travel = np.array([[ends or (-np.inf, np.inf) for ends in joint["travel"]] for joint in joints]).T
        self._controls = np.isin(self.pairs, self.facts["controls"])
        self._holds = np.array([not joint["is_slack"] and not joint["compounds"] for joint in joints])
        self._assemblies = np.unique([joint["assembly"] for joint in joints], return_inverse=True)[1]
        self._speeds: dict[int, Array] = {}  # by frame

    def gaps_mm(self) -> Iterator[tuple[range, Array]]:
        """Pieces of `(frames, joints)`."""
        for frames in self.recording.pieces("joints", "poses", self.frames):
            turns, anchors = self._anchors(frames)
            apart = np.einsum("kijf,kjf->ijf", turns, anchors[1] - anchors[0])
            along_axes = np.einsum("kij,kjf->ijf", self.axes, apart)
            forbidden = along_axes - np.clip(along_axes, *self.travel[..., None])
            gaps_mm = np.linalg.norm(forbidden, axis=0).T * self.recording.timeline.mm_per_unit
            yield frames, np.where(self.recording.array("joints", "enabled", frames), gaps_mm, NOT_MEASURED)

    def speeds(self, frame: int) -> Array:
        """`(joints, 2)`: of each anchor since the frame before, in m/s."""
        if frame not in self._speeds:
            timeline = self.recording.timeline
            _, anchors = self._anchors(range(max(frame - 1, timeline.first), frame + 1))
            steps = np.linalg.norm(anchors[..., -1] - anchors[..., 0], axis=1).T
            self._speeds[frame] = steps * timeline.mm_per_unit / 1000 * timeline.fps
        return self._speeds[frame]

    def turns_about_y(self, frames: range) -> Array:
        """`(joints,)`: the widest Euler angle about its own Y that each reaches, in radians."""
        turns, _ = _rigid(self.recording.array("joints", "poses", frames).swapaxes(0, 1))
        first, second = (
            np.einsum("ikjf,klj->iljf", turns[:, :, self.pairs[:, end]], self._frames[..., end]) for end in range(2)
        )
        sines = np.maximum(*(np.abs((first[:, one] * second[:, 2 - one]).sum(axis=0)) for one in (0, 2)))
        return np.arcsin(np.minimum(sines.max(axis=-1), 1))

    def names(self, joint: int) -> list[str]:
        """Of its two bodies."""
        return [self.facts["bodies"][body] for body in self.pairs[joint]]

    def around(self, joint: int) -> Array:
        """`(joints,)`: which carry a load in the same assembly."""
        return self._holds & (self._assemblies == self._assemblies[joint])

    def driver(self, joint: int, frame: int) -> tuple[str, float] | None:
        """The nearest moving control that the joint hangs from, and its speed in m/s where it is fastened."""
        speeds, controls = self.speeds(frame), self._controls
        reached, nearest = (np.arange(len(self.pairs)) == joint) & self._holds, None
        while True:
            if (ends := controls & reached[:, None]).any():
                fastest = np.unravel_index(np.where(ends, speeds, -1).argmax(), ends.shape)
                found = self.facts["bodies"][self.pairs[fastest]], float(speeds[fastest])
                if found[1] > 0:
                    return found
                nearest = nearest or found
            held = np.zeros(len(self.facts["bodies"]), bool)
            held[self.pairs[reached[:, None] & ~controls]] = True
            wider = reached | held[self.pairs].any(axis=1) & self._holds
            if (wider == reached).all():
                return nearest
            reached = wider

    def _anchors(self, frames: range) -> tuple[Array, Array]:
        """The first bodies' rotations `(3, 3, joints, frames)`, and the anchors `(2, 3, joints, frames)`."""
        turns, places = _rigid(self.recording.array("joints", "poses", frames).swapaxes(0, 1))
        own = [turns.take(bodies, axis=2) for bodies in self.pairs.T]
        anchors = [
            np.einsum("ikjf,kj->ijf", own[end], self.anchors[..., end]) + places.take(self.pairs[:, end], axis=1)
            for end in range(2)
        ]
        return own[0], np.array(anchors)


def _rigid(poses: Array) -> tuple[Array, Array]:
    """Rotation `(3, 3, ...)` and place `(3, ...)` of `(..., 3, 4)` poses.

    Bullet's joints know no scale, and so no mirroring either.
    """
    poses = np.ascontiguousarray(np.moveaxis(poses, (-2, -1), (0, 1)), float)
    x, y, z = axes = poses[:, :3].swapaxes(0, 1)
    with np.errstate(invalid="ignore", over="ignore"):  # a place that is not a number gives a gap that is none
        volume = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3))
        scales = np.maximum(np.sqrt(np.einsum("ij...,ij...->i...", axes, axes)), 1e-12) * np.where(volume < 0, -1, 1)
        return poses[:, :3] / scales, poses[:, 3]
