"""Find the face in a drawn head, and the eyes in that face."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from ..checks.identity import Picture, bounds, lab
from ..core.arrays import Floats, Mask
from . import figure, palette

HEAD_ROWS = 128
FULL_CONTRAST = 45.0  # ΔE76 from the skin.
SURE = 0.35  # The least likelihood at which two spots are taken for eyes. Wrong ones are worse than none.
FAINTEST = 0.45  # A round spot of full contrast has a strength of about 1.4.
_SIZES = (0.025, 0.035, 0.05, 0.07, 0.1)  # Of a spot, as a share of the face's width.


@dataclass(frozen=True)
class Face:
    """Masks of the whole figure's shape: the bare `skin`, and the `features` that it surrounds.

    `eyes` is `(2, 2)` rows and columns of the left and the right one, or None if the drawing shows no pair.
    """

    skin: Mask
    features: Mask
    eyes: Floats | None


@dataclass(frozen=True)
class _Spot:
    place: Floats
    size: float
    strength: float


def find(front: Picture, head: Mask) -> Face:
    """Each large patch of colour is tried as the skin. The face is the one with eyes, or else the one in the middle."""
    box = bounds(head)
    picture = figure.resized(np.dstack([front[box][..., :3], head[box]]), HEAD_ROWS)
    inside, colours = figure.silhouette(picture), lab(picture[..., :3])
    middle = figure.depth_inside(inside) ** 2 * np.arange(HEAD_ROWS)[:, None]
    tried = []
    for colour in palette.main_colours(colours[inside])[0][:5]:
        contrast = np.where(inside, np.linalg.norm(colours - colour, axis=-1), FULL_CONTRAST)
        pieces, count = ndimage.label(contrast < palette.ALIKE)
        skin = pieces == np.bincount(pieces.ravel(), middle.ravel(), count + 2)[1:].argmax() + 1
        if skin[HEAD_ROWS // 2 :].any() and skin.sum() > 0.08 * inside.sum():
            likelihood, eyes = _eyes(np.minimum(contrast / FULL_CONTRAST, 1), _hull(skin) & inside)
            tried.append((likelihood * (likelihood > SURE), middle[skin].sum(), skin, eyes))
    likelihood, _, skin, eyes = max(tried, key=lambda each: each[:2], default=(0, 0, inside, None))
    holes = ndimage.binary_fill_holes(skin) & ~skin
    masks = np.zeros((2, *head.shape), dtype=bool)
    for whole, small in zip(masks, (skin, holes), strict=True):
        whole[box] = figure.stretched(small, head[box].shape) & head[box]
    if not likelihood or eyes is None:
        return Face(masks[0], masks[1], None)
    return Face(masks[0], masks[1], (eyes + 0.5) * len(head[box]) / HEAD_ROWS - 0.5 + [box[0].start, box[1].start])


def _hull(mask: Mask) -> Mask:
    planes = ConvexHull(np.argwhere(ndimage.binary_dilation(np.pad(mask, 1))) - 1).equations
    return np.asarray((np.dstack([*np.indices(mask.shape), np.ones(mask.shape)]) @ planes.T <= 0).all(axis=-1))


def _spots(contrast: Floats, face: Mask, width: float) -> list[_Spot]:
    """What stands out from the skin on every side, strongest first. A line, such as a brow, is a weak spot."""
    strengths = []
    for size in np.multiply(_SIZES, width):
        down, across, skew = (ndimage.gaussian_filter(contrast, size, order) for order in ((2, 0), (0, 2), (1, 1)))
        strengths.append(4 * size**2 * np.sqrt(np.maximum(down * across - skew**2, 0)) * (down < 0))
    strength, scale = np.max(strengths, axis=0), np.argmax(strengths, axis=0)
    peaks = (strength == ndimage.maximum_filter(strength, round(0.09 * width) | 1)) & (strength > FAINTEST)
    places = np.argwhere(peaks & (figure.depth_inside(face) > 0.05 * width))
    spots = [_Spot(place, _SIZES[scale[tuple(place)]] * width, strength[tuple(place)]) for place in places]
    return sorted(spots, key=lambda spot: -spot.strength)[:24]


def _eyes(contrast: Floats, face: Mask) -> tuple[float, Floats | None]:
    """The likeliest level pair of like spots, either side of the face's middle, with bare cheeks below them."""
    rows, columns = bounds(face)
    width, height = face.sum(axis=1).max(), rows.stop - rows.start
    soft = ndimage.gaussian_filter(contrast, 0.04 * width)

    def likelihood(left: _Spot, right: _Spot) -> float:
        (tilt, apart), (row, column) = left.place - right.place, (left.place + right.place) / 2
        drop = (row - rows.start) / height
        if not 0.08 * width < apart < 0.7 * width or drop > 0.68:
            return 0.0
        below = np.array([max(0.4 * apart, 2.5 * left.size), 0])
        cheeks = ndimage.map_coordinates(soft, np.transpose([left.place + below, right.place + below]), order=0, cval=1)
        errors = [
            tilt / apart / 0.25,
            (apart / width - 0.42) / 0.33,
            (column - (columns.start + columns.stop) / 2) / width / 0.2,
            (drop - 0.38) / 0.35,
            np.log(left.size / right.size) / 1.0,
            cheeks.mean() / 0.6,
        ]
        return float(min(left.strength, right.strength) * np.exp(-np.square(errors).sum()))

    pairs = [(likelihood(*pair), pair) for pair in permutations(_spots(contrast, face, width), 2)]
    if not pairs:
        return 0.0, None
    best, eyes = max((score, index) for index, (score, _) in enumerate(pairs))
    places = np.array([[spot.place for spot in pair] for _, pair in pairs], dtype=float)
    # Heavy brows make a pair too. The eyes are then the pair straight under them.
    down, aside = np.moveaxis(places - places[eyes], -1, 0) / (places[eyes, 0, 1] - places[eyes, 1, 1] or 1)
    under = ((down > 0.08) & (down < 0.45) & (np.abs(aside) < 0.17)).all(axis=1)
    scores = np.array([score for score, _ in pairs]) * under
    return best, places[scores.argmax() if scores.max() > 0.5 * best else eyes]
