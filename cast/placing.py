"""Landmarks that a person drags about on the drawing."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from ..checks.identity import Picture
from ..core.arrays import Floats
from ..core.errors import BadInput
from ..core.files import make_folder
from ..scene import image_files
from . import figure, landmarks, parts, sheet
from .landmarks import ARM, EYES, SIDES, Landmarks
from .order import Order

_REACH = 0.04  # Of the height: how near to a dot a click must be.


@dataclass
class Board:
    """Points are in figure units. Only what is `placed` is saved, so that the rest is still found."""

    front: Picture
    points: dict[str, Floats]
    placed: Landmarks
    absent: set[str]  # Eyes that were not found wait on the face, to be dragged if they are wanted.

    @classmethod
    def of(cls, order: Order) -> Self:
        order.check()
        front = _front(order)
        placed = parts.read_landmarks(order.landmarks, front) if order.landmarks else Landmarks()
        found = landmarks.find(front, placed).points
        x, z = found["neck"]
        waiting = {f"{side}_eye": np.array([x + sign * (1 - z) / 6, (1 + z) / 2]) for side, sign in SIDES.items()}
        return cls(front, waiting | found, placed, set(EYES) - set(found))

    def near(self, point: Floats) -> str | None:
        distances = {name: float(np.linalg.norm(own - point)) for name, own in self.points.items()}
        return min((name for name in distances if distances[name] < _REACH), key=distances.__getitem__, default=None)

    def move(self, name: str, point: Floats) -> None:
        """One joint of an arm places that arm, and one eye both."""
        half_width = self.front.shape[1] / len(self.front) / 2
        self.points[name] = np.clip(point, (-half_width, 0), (half_width, 1))
        side, _, joint = name.partition("_")
        group = EYES if name in EYES else [f"{side}_{each}" for each in ARM] if joint in ARM else [name]
        still = tuple(each for each in self.placed.still_arms if each != side or joint not in ARM)
        points = self.placed.points | {each: self.points[each] for each in group}
        self.placed, self.absent = replace(self.placed, points=points, still_arms=still), self.absent - set(group)

    def lines(self) -> list[tuple[str, str]]:
        limbs = [[f"{side}_{joint}" for joint in limb] for side in SIDES for limb in (ARM, ("hip", "knee", "ankle"))]
        chains = [["neck", "hips"], *(["neck" if "shoulder" in limb[0] else "hips", *limb] for limb in limbs)]
        return [(chain[at], chain[at + 1]) for chain in chains for at in range(len(chain) - 1)]

    def save(self, order: Order) -> Path:
        path = order.landmarks or order.model.with_name(f"{order.file_stem}.landmarks.json")
        make_folder(path.parent)
        parts.write_landmarks(path, self.placed, self.front)
        return path


def _front(order: Order) -> Picture:
    """The picture whose pixels a landmark file counts."""
    if order.turnaround:
        return sheet.split(image_files.read(order.turnaround))[0].picture
    if not order.views_command:
        return figure.of_drawing(image_files.read(order.drawing), order.drawing.name)
    if not (made := order.work / "views.png").is_file():
        raise BadInput("Landmarks lie on the views tool's front view. Make the character once, and then place them.")
    return sheet.split(image_files.read(made))[0].picture
