"""What a move was asked to be. It is fixed before the search, and the judge reads nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.findings import Finding, plain
from ...core.limits import Limit, Limits
from ...core.messages import structure
from .phases import runs

_LONGEST_STEPPED_POSE = 4  # frames; a longer hold is a pause, and the move after it is judged like any other


@dataclass(frozen=True)
class Brief:
    rig: str
    feet: tuple[str, ...]
    parts: tuple[str, ...]
    others: tuple[str, ...]  # the performance's bystanders, then its props
    fps: float
    support: Mask  # (frames, feet)
    cuts: tuple[int, ...]  # the rows that begin a new segment
    move: Floats  # (3,); its height only says on which level to look for the terrain
    depth_axis: Floats  # (2,) the horizontal unit vector that points away from the camera
    max_depth: float
    limits: Limits
    clean: bool
    heading: Floats  # (frames,) radians: the turn that was asked for, and that of ground which turns
    ride: Floats  # (frames, 3) how far the turn and moving ground take the hips
    held: Mask  # (frames,) the pose and the ground are those of the last frame
    rests: tuple[str, ...]  # hands, knees and the seat
    resting: Mask  # (frames, rests)
    ankles: tuple[bool, ...]  # which feet can tilt: a shin that is stood on cannot
    stretchy: tuple[str, ...]  # the feet whose legs have IK stretch

    @property
    def jumps(self) -> list[int]:
        """The rows that a correction gets to in one jump: after a cut, and after a held pose."""
        return sorted({*self.cuts, *(run.stop for run in runs(self.held))})

    def poses(self, span: slice) -> tuple[Ints, Ints]:
        """The rows of a segment that are not held, and the number of frames that the step after each stands for."""
        rows = span.start + np.flatnonzero(~self.held[span])
        frames = np.diff(rows, append=span.stop)
        return rows, np.where(frames > _LONGEST_STEPPED_POSE, 1, frames)

    def pose_rate(self, span: slice) -> float:
        """Poses a second: 12 for a segment on twos at 24 fps."""
        return self.fps / float(self.poses(span)[1].mean())

    def bounds(self, limit: Limit, subjects: Sequence[str]) -> Floats:
        """`(subjects,)` the limit's value for each."""
        return np.array([self.limits.of(limit, subject) for subject in subjects], float)

    def to_json(self) -> object:
        """Masks are written as each column's stretches, `[first row, row after the last]`."""
        masks = {"support": self.support, "resting": self.resting, "held": self.held[:, None]}
        spans = {name: [[(run.start, run.stop) for run in runs(own)] for own in mask.T] for name, mask in masks.items()}
        return plain({**vars(self), **spans, "rows": len(self.support), "limits": self.limits.to_json()})

    @classmethod
    def from_json(cls, data: Any) -> Self:
        values: Any = {name: data[name] for name in ("rig", "fps", "max_depth", "clean")}
        values |= {name: np.array(data[name], float) for name in ("move", "depth_axis", "heading", "ride")}
        values |= {
            name: tuple(data[name]) for name in ("feet", "parts", "others", "cuts", "rests", "ankles", "stretchy")
        }
        support, resting, held = (_mask(data[name], data["rows"]) for name in ("support", "resting", "held"))
        return cls(
            support=support, resting=resting, held=held[:, 0], limits=structure(data["limits"], Limits), **values
        )


def _mask(columns: Sequence[Sequence[Sequence[int]]], rows: int) -> Mask:
    mask = np.zeros((rows, len(columns)), bool)
    for column, spans in enumerate(columns):
        for start, stop in spans:
            mask[start:stop, column] = True
    return mask


class Refused(Exception):
    """Ends the work early, with the finding that says why nothing more can be measured."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.cause)
        self.finding = finding
