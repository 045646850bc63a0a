"""What a move was asked to be. It is fixed before the search, and the judge reads nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.findings import Finding, plain
from ...core.limits import Limits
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

    def to_json(self) -> dict[str, Any]:
        """Support is written as each foot's stances, `[first row, row after the last]`."""
        stances = [[(run.start, run.stop) for run in runs(foot)] for foot in self.support.T]
        return plain({**vars(self), "support": stances, "rows": len(self.support), "limits": self.limits.to_json()})

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        support = np.zeros((data["rows"], len(data["feet"])), bool)
        for foot, stances in enumerate(data["support"]):
            for start, stop in stances:
                support[start:stop, foot] = True
        return cls(
            rig=data["rig"],
            feet=tuple(data["feet"]),
            parts=tuple(data["parts"]),
            others=tuple(data["others"]),
            fps=data["fps"],
            support=support,
            cuts=tuple(data["cuts"]),
            move=np.array(data["move"]),
            depth_axis=np.array(data["depth_axis"]),
            max_depth=data["max_depth"],
            limits=Limits.from_json(data["limits"]),
        )


class Refused(Exception):
    """Ends the work early, with the finding that says why nothing more can be measured."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.cause)
        self.finding = finding
