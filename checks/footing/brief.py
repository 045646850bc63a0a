"""What a move was asked to be. It is fixed before the search, and the judge reads nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.findings import Finding, plain
from ...core.limits import Limit, Limits
from ...core.messages import structure
from .phases import runs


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

    def bounds(self, limit: Limit, subjects: Sequence[str]) -> Floats:
        """`(subjects,)` the limit's value for each."""
        return np.array([self.limits.of(limit, subject) for subject in subjects], float)

    def to_json(self) -> object:
        """Support is written as each foot's stances, `[first row, row after the last]`."""
        stances = [[(run.start, run.stop) for run in runs(foot)] for foot in self.support.T]
        return plain({**vars(self), "support": stances, "rows": len(self.support), "limits": self.limits.to_json()})

    @classmethod
    def from_json(cls, data: Any) -> Self:
        support = np.zeros((data["rows"], len(data["feet"])), bool)
        for foot, stances in enumerate(data["support"]):
            for start, stop in stances:
                support[start:stop, foot] = True
        arrays: Any = {"support": support, "move": np.array(data["move"]), "depth_axis": np.array(data["depth_axis"])}
        tuples: Any = {name: tuple(data[name]) for name in ("feet", "parts", "others", "cuts")}
        limits = structure(data["limits"], Limits)
        return cls(data["rig"], fps=data["fps"], max_depth=data["max_depth"], limits=limits, **arrays, **tuples)


class Refused(Exception):
    """Ends the work early, with the finding that says why nothing more can be measured."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.cause)
        self.finding = finding
