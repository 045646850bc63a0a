"""Where a flat figure's fingertip is, and how the figure must stand and reach to put it on a target.

Stage axes: x to the audience's right, y upstage, z up. The picture plane is x-z.
A point on a figure is a complex number, forward + up * 1j, from the floor under its rod.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats

Points = NDArray[np.complex128]

# A straight elbow may snap either way in the simulation, so an arm never quite straightens.
LEAST_BEND = np.radians(25)
MOST_BEND = np.radians(150)
# Seen nearly edge-on, a figure cannot move its hand across the picture.
LEAST_FACING = 0.3
COMFORTABLE_SHARE = 0.88
# Headings wrap behind the head, so that an arm rises in front of the body.
HEADING_CUT = np.radians(160)


@dataclass(frozen=True)
class Stance:
    """A figure's rod over time."""

    place: Floats
    """(frames, 3): the figure's foot."""
    turn: Floats
    """(frames,): about the vertical; 0 faces right."""
    incline: Floats
    """(frames,): a forward bow about the waist."""
    waist: complex

    def to_stage(self, point: Points | complex, depth: float = 0.0) -> Floats:
        """Return (frames, 3) stage positions of a point that lies ``depth`` behind the figure's plane."""
        bowed = self.waist + (point - self.waist) * np.exp(-1j * self.incline)
        plan = (bowed.real + 1j * depth) * np.exp(1j * self.turn)
        return self.place + np.stack([plan.real, plan.imag, bowed.imag], axis=-1)

    def from_picture(self, target: Floats, depth: float) -> Points:
        """Return the (frames,) points on the figure that cover (frames, 3) targets; NaN when edge-on."""
        facing = np.cos(self.turn)
        facing = np.where(np.abs(facing) < LEAST_FACING, np.nan, facing)
        apart = target - self.place
        bowed = (apart[:, 0] + np.sin(self.turn) * depth) / facing + 1j * apart[:, 2]
        return np.asarray(self.waist + (bowed - self.waist) * np.exp(1j * self.incline))


@dataclass(frozen=True)
class Arm:
    """A two-part arm, as it is painted. Its pose is (heading, reach): the fingertip from the shoulder."""

    shoulder: complex
    elbow: complex
    grip: complex
    fingertip: complex
    depth: float

    @property
    def _lengths(self) -> tuple[float, float]:
        return abs(self.elbow - self.shoulder), abs(self.fingertip - self.elbow)

    @property
    def span(self) -> tuple[float, float]:
        """The shortest and the longest reach."""
        upper, fore = self._lengths
        return abs(upper + fore * np.exp(1j * MOST_BEND)), abs(upper + fore * np.exp(1j * LEAST_BEND))

    @property
    def rest(self) -> Floats:
        """The (2,) pose in which the arm is painted, or the nearest one that it can hold."""
        return self.pose(np.array([self.fingertip]))[0][0]

    def pose(self, fingertips: Points) -> tuple[Floats, Floats]:
        """Return the (n, 2) nearest poses to (n,) fingertips, and the (n,) distances by which they miss."""
        offset = fingertips - self.shoulder
        known = np.isfinite(offset)
        offset = np.where(known, offset, self.fingertip - self.shoulder)
        heading = (np.angle(offset) - HEADING_CUT) % (2 * np.pi) + HEADING_CUT - 2 * np.pi
        reach = np.clip(np.abs(offset), *self.span)
        missed = np.where(known, np.abs(np.abs(offset) - reach), np.inf)
        return np.stack([np.unwrap(heading), reach], axis=-1), missed

    def swings(self, poses: Floats) -> tuple[Points, Points]:
        """Return the (frames,) unit rotations of upper arm and forearm from their painted pose."""
        upper, fore = self._lengths
        heading, reach = poses.T
        bends_forward = ((self.fingertip - self.elbow) / (self.elbow - self.shoulder)).imag >= 0
        opening = np.arccos(np.clip((upper**2 + reach**2 - fore**2) / (2 * upper * reach), -1, 1))
        to_elbow = upper * np.exp(1j * (heading - opening if bends_forward else heading + opening))
        to_tip = reach * np.exp(1j * heading) - to_elbow
        return to_elbow / (self.elbow - self.shoulder), to_tip / (self.fingertip - self.elbow)

    def points(self, poses: Floats) -> tuple[Points, Points, Points]:
        """Return elbow, grip and fingertip, each (frames,), for (frames, 2) poses."""
        upper, fore = self.swings(poses)
        elbow = self.shoulder + (self.elbow - self.shoulder) * upper
        return elbow, elbow + (self.grip - self.elbow) * fore, elbow + (self.fingertip - self.elbow) * fore


def solve_touch(arm: Arm, stance: Stance, target: Floats) -> tuple[Floats, Floats]:
    """Return the (frames, 2) poses that put the fingertip on (frames, 3) targets, and the (frames,) misses."""
    return arm.pose(stance.from_picture(target, arm.depth))


def standing_x(arm: Arm, arrival: Stance, target: Floats) -> float:
    """Return the x at which a figure, turned and inclined as at ``arrival``, reaches a (3,) target with ease."""
    shoulder = arrival.to_stage(arm.shoulder, arm.depth)[0]
    rise = target[2] - shoulder[2]
    ahead = np.sqrt(max((COMFORTABLE_SHARE * arm.span[1]) ** 2 - rise**2, 0.0))
    return float(arrival.place[0, 0] + target[0] - shoulder[0] - ahead * np.cos(arrival.turn[0]))
