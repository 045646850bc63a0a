"""A sheet: views of one figure side by side, from the front round to the back."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture
from ..core.arrays import Floats
from ..core.errors import BadInput
from . import figure

TURNS_DEG = {3: (0, 90, 180), 4: (0, 45, 90, 180), 5: (0, 45, 90, 135, 180)}


@dataclass(frozen=True)
class Aspect:
    """A cut-out of the figure, turned `turn_deg` to face the left of the picture.

    `axis` is how far right of the cut-out's middle the figure's upright axis lies, in figure units.
    """

    picture: Picture
    turn_deg: float
    axis: float = 0.0

    @property
    def facing(self) -> Floats:
        """The direction from the figure to the viewer."""
        turn = np.radians(self.turn_deg)
        return np.array([np.sin(turn), -np.cos(turn), 0.0])

    def across(self, x: Floats, y: Floats) -> Floats:
        """How far right of the cut-out's middle a point appears."""
        return np.asarray(self.facing[0] * y - self.facing[1] * x + self.axis)

    def pixels(self, points: Floats) -> Floats:
        """The rows and columns at which `(..., 3)` points appear."""
        flat = np.stack([self.across(points[..., 0], points[..., 1]), points[..., 2]], axis=-1)
        return figure.to_pixels(flat, self.picture.shape)


def compose(pictures: list[Picture]) -> Picture:
    """Cut-outs at the height of the first, in equal cells on transparency."""
    rows = len(pictures[0])
    pictures = [figure.resized(picture, rows) for picture in pictures]
    margin = rows // 24
    cell = max(picture.shape[1] for picture in pictures) + 2 * margin
    sheet = np.zeros((rows + 2 * margin, cell * len(pictures), 4), dtype=np.float32)
    for index, picture in enumerate(pictures):
        left = index * cell + (cell - picture.shape[1]) // 2
        sheet[margin:-margin, left : left + picture.shape[1]] = picture
    return sheet


def split(sheet: Picture) -> list[Aspect]:
    """The views on a sheet, left to right, aligned with each other. The figure may turn either way."""
    mask = figure.foreground(sheet)
    pieces, _ = ndimage.label(mask, figure.TOUCHING)
    boxes = ndimage.find_objects(pieces)
    heights = np.array([rows.stop - rows.start for rows, _ in boxes])
    tall = np.flatnonzero(heights > 0.6 * heights.max(initial=0))
    if len(tall) not in TURNS_DEG:
        raise BadInput(
            f"The sheet shows {len(tall)} separate figure(s). It needs five views side by side that do not touch "
            "(front, three-quarter, side, rear three-quarter, back), or four (front, three-quarter, side, back), "
            "or three (front, side, back)."
        )
    pictures = []
    for index in sorted(tall, key=lambda index: boxes[index][1].start):
        columns = boxes[index][1]
        others = np.isin(pieces[:, columns], tall[tall != index] + 1)
        pictures.append(figure.isolate(sheet[:, columns], mask[:, columns] & ~others))
    turns = TURNS_DEG[len(tall)]
    sense = -1 if _faces_right(pictures[turns.index(90)]) else 1
    return _aligned([Aspect(picture, sense * turn) for picture, turn in zip(pictures, turns, strict=True)])


def side_of(views: list[Aspect]) -> Aspect:
    """The profile among a sheet's views."""
    return next(view for view in views if abs(view.turn_deg) == 90)


def _middles(picture: Picture) -> Floats:
    """The middle of the figure's width at 100 heights, from the top, in figure units."""
    mask = figure.silhouette(picture)[np.linspace(0, len(picture) - 1, 100).astype(int)]
    return np.asarray((mask.argmax(axis=1) - mask[:, ::-1].argmax(axis=1)) / 2 / len(picture))


def _faces_right(profile: Picture) -> bool:
    """Toes stick out farther than heels."""
    middles = _middles(profile)
    return bool(middles[96:99].mean() - middles[86:91].mean() > 0.004)


def _aligned(views: list[Aspect]) -> list[Aspect]:
    """Front and profile fix the middle of each slice of the figure; every view is shifted to agree with them."""
    side = side_of(views)
    x, y = _middles(views[0].picture), _middles(side.picture) * side.facing[0]
    return [replace(view, axis=float(np.median(_middles(view.picture) - view.across(x, y)))) for view in views]
