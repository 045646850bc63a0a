"""The body and the head as separate pictures, and the landmark files that say where they meet."""

import math
from dataclasses import dataclass
from json import JSONDecodeError
from pathlib import Path

import numpy as np

from ..checks.identity import Picture, bounds
from ..core.arrays import Floats, Mask
from ..core.errors import BadInput
from ..core.files import read_json, write_json
from ..production.runner.problems import Problems
from ..scene import image_files
from . import figure, landmarks
from .grid import piece_at
from .landmarks import Landmarks
from .volume import Box

Points = dict[str, Floats]
FORMAT = 1
NAMES = (*landmarks.JOINTS, *landmarks.EYES)
_BUST = 0.3  # How far below the neck the head's picture goes, as a share of the head's height.


@dataclass(frozen=True)
class Part:
    """The front view with all but the part made transparent, and the box round what is left."""

    front: Picture
    box: Box

    @property
    def picture(self) -> Picture:
        return self.front[bounds(figure.silhouette(self.front))]


def head_mask(front: Picture, points: Points) -> Mask:
    return landmarks.head_of(figure.silhouette(front), figure.to_pixels(points["neck"], front.shape))


def part(name: str, front: Picture, points: Points) -> Part:
    """The "body" is the whole figure, to be rigged. The "head" is a bust, so that its neck has its true girth."""
    mask = figure.silhouette(front)
    if name == "head":
        head = head_mask(front, points)
        rows, columns = bounds(head)
        bust = slice(rows.stop, rows.stop + round(_BUST * (rows.stop - rows.start))), columns
        head[bust] = mask[bust]
        mask = piece_at(head, figure.to_pixels(points["neck"], front.shape))
    rows, columns = bounds(mask)
    corners = np.array([[rows.stop, columns.start], [rows.start, columns.stop]]) - 0.5
    left, bottom, right, top = figure.to_units(corners, front.shape).ravel()
    return Part(np.dstack([front[..., :3], mask]), (left, bottom, right, top))


def write_landmarks(path: Path, marks: Landmarks, front: Picture) -> None:
    """Save as x and y in pixels from the top left of the cropped front view, which is how paint programs count."""
    pixels = {
        name: figure.to_pixels(marks.points[name], front.shape)[::-1].round(1) for name in NAMES if name in marks.points
    }
    write_json(path, {"format": FORMAT, "still_arms": marks.still_arms, "points": pixels})


def read_landmarks(path: Path, front: Picture) -> Landmarks:
    """The landmarks of a file, all or some, in figure units."""
    try:
        content = read_json(path)
        version, given = content["format"], dict(content.get("points", {}))
        still = tuple(map(str, content.get("still_arms", ())))
    except JSONDecodeError as error:
        raise BadInput(f"{path.name} is not valid JSON: {error}.") from None
    except (ValueError, KeyError, TypeError):
        raise BadInput(f'{path.name} must be JSON like {{"format": 1, "points": {{"neck": [200, 150]}}}}.') from None
    if version != FORMAT:
        raise BadInput(f"{path.name} has format {version!r}; this Stagecheck reads format {FORMAT}.")
    problems, (rows, columns) = Problems(), front.shape[:2]
    problems.unknown("top level", "key", content, ("format", "points", "still_arms"))
    problems.unknown("still_arms", "side", still, landmarks.SIDES)
    problems.unknown("points", "landmark", given, NAMES)
    for name, point in given.items():
        match point:
            case [int() | float() as x, int() | float() as y] if -1 <= x <= columns and -1 <= y <= rows:
                continue
        problems.append(f"{name} must be [x, y] inside landmarks.png, which is {columns} x {rows}.")
    problems.raise_any(path.name)
    return Landmarks({name: figure.to_units(np.array(given[name][::-1]), front.shape) for name in given}, still)


def read(picture: Path, marks: Path) -> tuple[Picture, Landmarks]:
    """The front view in a picture of the body, and its landmarks."""
    front = figure.cut_out(image_files.read(picture))
    return front, read_landmarks(marks, front)


def marked(front: Picture, points: Points) -> Picture:
    """The front view, faded, with a dot on each landmark."""
    picture = np.where(front[..., 3:] >= 0.5, 0.5 + front / 2, 1).astype(np.float32)
    rows, columns = np.indices(front.shape[:2])
    for point in points.values():
        row, column = figure.to_pixels(point, front.shape)
        picture[np.hypot(rows - row, columns - column) <= math.ceil(len(front) / 140)] = (0.75, 0, 0.2, 1)
    return picture
