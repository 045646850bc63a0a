"""One playback of a character, as arrays. Lengths are real metres, in world space."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np

from ...core.arrays import Floats, Ints

HIP, KNEE, ANKLE = range(3)
REGIONS = ("head", "body")


@dataclass(frozen=True)
class Performance:
    """What the real rig did on every frame."""

    frames: Ints
    """`(frames,)` frame numbers."""
    joints: Floats
    """`(frames, feet, 3, 3)` hip, knee and ankle of each leg."""
    soles: Floats
    """`(frames, feet, 3)` the mean of each foot's lowest vertices."""
    clearance: Floats
    """`(frames, feet)` from the terrain up to the sole; NaN where there is no terrain."""
    outlines: Floats
    """`(frames, feet, points, 3)` points spread over the underside and the edge of each shoe."""
    outline_clearance: Floats
    """`(frames, feet, points)` the same as `clearance`, for those points."""
    skin_clearance: Floats
    """`(frames, feet)` the least of each foot's own vertices, as a claw or a toe that bends may pass its outline."""
    ground_steps: Floats
    """`(frames, feet, points, 3)` how far the ground under each has moved since the last frame."""
    arms: Floats
    """`(frames, arms, 3, 3)` shoulder, elbow and wrist."""
    rests: Floats
    """`(frames, rests, points, 3)` vertices of each hand, each knee and the seat."""
    rest_clearance: Floats
    """`(frames, rests, points)` down to the terrain or to any other object; NaN where none is near."""
    samples: Floats
    """`(frames, regions, points, 3)` points on the surface of the head and of the body."""
    hidden: Floats
    """`(frames, regions)` share of the samples behind other objects; NaN without a camera."""
    outside: Floats
    """`(frames, regions)` share of the samples outside the picture; NaN without a camera."""
    parts: Floats
    """`(frames, parts, 4, 3)` four corners of each attached part."""
    anchors: Floats
    """`(frames, parts, 4, 4)` matrix of the bone that holds each part."""
    bystanders: Floats
    """`(frames, objects, 4, 3)` four corners of each other object that might follow the rig."""
    props: Floats
    """`(objects, 4, 3)` the same for all the rest, on the last frame."""

    @property
    def hips(self) -> Floats:
        """`(frames, 3)` the middle of the hip joints, which stands for the body."""
        middle: Floats = self.joints[:, :, HIP].mean(axis=1)
        return middle

    @property
    def lowest(self) -> Floats:
        """`(frames, feet)` the clearance of each whole shoe."""
        return np.fmin.reduce(self.outline_clearance, axis=-1)

    @property
    def protrusion(self) -> Floats:
        """`(frames, feet)` how much nearer to the ground the skin comes than the outline does."""
        return np.fmax(self.lowest - self.skin_clearance, 0.0)

    def save(self, path: Path) -> None:
        """Write the arrays to an `.npz` file."""
        np.savez(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote."""
        with np.load(path) as arrays:
            return cls(**arrays)


def bone_lengths(joints: Floats) -> Floats:
    """Return the lengths of upper and lower leg, `(..., 2)`, of `joints`, `(..., 3, 3)`."""
    lengths: Floats = np.linalg.norm(np.diff(joints, axis=-2), axis=-1)
    return lengths


def leg_lengths(joints: Floats) -> Floats:
    """Return the length of each straightened leg, `(...)`, of `joints`, `(..., 3, 3)`."""
    lengths: Floats = bone_lengths(joints).sum(axis=-1)
    return lengths
