"""Is this still the character that was drawn? Colours are compared in CIE Lab, over the figure alone.

Pictures are `(rows, columns, 4)` sRGB from 0 to 1, cropped to the figure, with the figure's shape as alpha.
"""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from ..core.arrays import Array, Floats, Mask, Singles
from ..core.findings import Finding
from ..core.limits import Limit

Picture = Singles

COLOUR = Limit("identity", "Colour Difference from the Drawing", 10.0, "ΔE")
OUTLINE = Limit("outline", "Area Shared with the Drawing", 50.0, "%", ceiling=False)
LIMITS = (COLOUR, OUTLINE)

_ROWS = 384
_BANDS = 24
_SLIDE = 0.08  # Of the height. A figure that lacks a limb has another middle.
_GRAIN = 0.004  # Of the height: 3 pixels in 768.
_SRGB_TO_XYZ = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
_D65 = np.array([0.95047, 1.0, 1.08883])


def lab(srgb: Array) -> Floats:
    """`(..., 3)` sRGB as CIE Lab, for D65 and the 2-degree observer."""
    encoded = np.clip(srgb, 0, 1).astype(float)
    linear = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    xyz = linear @ _SRGB_TO_XYZ.T / _D65
    x, y, z = np.moveaxis(np.where(xyz > (6 / 29) ** 3, np.cbrt(xyz), xyz * (29 / 6) ** 2 / 3 + 4 / 29), -1, 0)
    return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=-1)


def delta_e76(first: Array, second: Array) -> Floats:
    """The CIE 1976 difference between `(..., 3)` sRGB colours."""
    return np.linalg.norm(lab(first) - lab(second), axis=-1)


def bounds(mask: Mask) -> tuple[slice, slice]:
    """The rows and columns that hold all of a mask."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


@dataclass(frozen=True)
class Comparison:
    """Two figures on one canvas, and their difference at each pixel: NaN where it was not measured."""

    drawing: Picture
    other: Picture
    difference: Floats
    slide: float = 0.0  # How far right of the middle the other figure was put, as a share of the height.

    @property
    def overlap_percent(self) -> float:
        drawn, other = self.drawing[..., 3] >= 0.5, self.other[..., 3] >= 0.5
        return 100 * float((drawn & other).sum() / max((drawn | other).sum(), 1))


def compare_front(drawing: Picture, front: Picture) -> Comparison:
    """Pixel against pixel, with both at one height and slid to where they overlap most, wherever both show it."""
    drawing, front = _on_one_canvas(_without_grain(drawing), _without_grain(front))
    overlaps = [np.correlate(*rows, "same") for rows in zip(drawing[::4, :, 3], front[::4, :, 3], strict=True)]
    reach, middle = round(_SLIDE * _ROWS), drawing.shape[1] // 2
    slides = np.array(sorted(range(-reach, reach + 1), key=abs))
    slide = int(slides[np.sum(overlaps, axis=0)[middle + slides].argmax()])
    front = np.roll(front, slide, axis=1)
    shared = (drawing[..., 3] >= 0.5) & (front[..., 3] >= 0.5)
    difference = np.where(shared, delta_e76(drawing[..., :3], front[..., :3]), np.nan)
    return Comparison(drawing, front, difference, slide / _ROWS)


def compare_turned(drawing: Picture, view: Picture) -> Comparison:
    """A turned view has no matching pixels, so each is held against the nearest colour drawn at about its height."""
    from scipy.spatial import KDTree

    drawing, view = _on_one_canvas(drawing, view)
    difference, band = np.full(view.shape[:2], np.nan), _ROWS // _BANDS
    for top in range(0, _ROWS, band):
        around, rows = drawing[max(top - band, 0) : top + 2 * band], slice(top, top + band)
        drawn, seen = around[around[..., 3] >= 0.5, :3], view[rows, :, 3] >= 0.5
        if len(drawn):
            # The blend along every edge would excuse anything, so a colour must cover some of the band.
            difference[rows][seen] = KDTree(common_colours(drawn, 0.005)).query(lab(view[rows][seen, :3]))[0]
    return Comparison(drawing, view, difference)


def common_colours(pixels: Array, share: float) -> Floats:
    """In Lab, the shades of `(pixels, 3)` sRGB that, with those near them, make at least this share of it."""
    from scipy.spatial import KDTree

    shades, counts = np.unique((pixels.clip(0, 1) * 255).round().astype(int) @ [65536, 256, 1], return_counts=True)
    colours = lab(np.column_stack([shades >> 16, shades >> 8 & 255, shades & 255]) / 255)
    cells, cell = np.unique(colours // 4, axis=0, return_inverse=True)
    tree, own = KDTree(cells), np.bincount(cell.ravel(), counts)
    covers = np.array([own[near].sum() for near in tree.query_ball_point(cells, 1.8)])
    return np.asarray(colours[covers[cell.ravel()] >= min(share * len(pixels), covers.max())])


def _without_grain(figure: Picture) -> Picture:
    """No two pictures agree on where a pencil's grain or a fine check falls, so average it out, as distance does."""
    from scipy.ndimage import binary_erosion, gaussian_filter

    inside = figure[..., 3] >= 0.5
    weight = (binary_erosion(inside) + 0.01 * inside)[..., None]  # The outermost pixels are tinged by the paper.
    blur = (_GRAIN * len(figure),) * 2 + (0,)
    light = gaussian_filter(figure[..., :3].clip(0) ** 2.2 * weight, blur) / (gaussian_filter(weight, blur) + 1e-12)
    return np.dstack([light ** (1 / 2.2), figure[..., 3]]).astype(np.float32)


def _on_one_canvas(*figures: Picture) -> list[Picture]:
    half = int((max(each.shape[1] / len(each) for each in figures) / 2 + _SLIDE) * _ROWS) + 2
    return [on_canvas(each, 2 * half) for each in figures]


def on_canvas(image: Array, width: int) -> Array:
    """A cropped picture or mask at the height at which figures are compared, in the middle of a blank canvas."""
    scale = len(image) / _ROWS
    rows = ((np.arange(_ROWS) + 0.5) * scale).astype(int)
    columns = np.floor((np.arange(width) - width / 2 + 0.5) * scale + image.shape[1] / 2).astype(int)
    canvas = image[rows][:, columns.clip(0, image.shape[1] - 1)]
    canvas[:, (columns < 0) | (columns >= image.shape[1])] = 0
    return np.asarray(canvas)


def judge_colour(comparison: Comparison, subject: str, limit: float, picture: str) -> Finding:
    """The median difference against its limit. `picture` is where the caller saved `difference_picture`."""
    measured = comparison.difference[~np.isnan(comparison.difference)]
    median, worst_tenth = np.quantile(measured, [0.5, 0.9]).tolist() if len(measured) else (np.nan, np.nan)
    cause = f"{subject} differs from the drawing by a median ΔE76 of {median:.1f} (limit {limit:g})."
    fix = f"See where in {PurePath(picture).name}. Try another seed, or correct the colours."
    details = {"ninetieth_percentile": worst_tenth, "picture": picture}
    return COLOUR.finding(subject, median, limit, cause=cause, fix=fix, details=details)


def judge_outline(comparison: Comparison, subject: str, limit: float, picture: str) -> Finding:
    """Colours say nothing of a figure that is mostly somewhere else."""
    overlap = comparison.overlap_percent
    cause = f"{subject} and the drawing share {overlap:.0f}% of their area (at least {limit:g}%)."
    fix = f"See {PurePath(picture).name}. It must stand upright and face front, posed as drawn."
    return OUTLINE.finding(subject, overlap, limit, cause=cause, fix=fix, details={"picture": picture})


def difference_picture(comparisons: list[Comparison], limit: float) -> Picture:
    """The drawing and each view above, their differences below: grey is alike, red is over the limit, blue missing."""
    columns = [np.vstack([comparisons[0].drawing, np.zeros_like(comparisons[0].drawing)])]
    for index, each in enumerate(comparisons):
        unmeasured = np.isnan(each.difference)
        share = np.nan_to_num(each.difference) / max(limit, 1e-6)
        ramp = [(0.8, 0.8, 0.8), (1.0, 0.85, 0.3), (0.9, 0.2, 0.1), (0.45, 0.0, 0.05)]
        heat = np.dstack([np.interp(share, [0, 1, 1.001, 5], band) for band in zip(*ramp, strict=True)] + [~unmeasured])
        if index == 0:
            heat[unmeasured & (np.maximum(each.drawing, each.other)[..., 3] >= 0.5)] = (0.2, 0.45, 0.9, 1)
        columns.append(np.vstack([each.other, heat]))
    picture = np.hstack([np.pad(column, ((8, 8), (8, 8), (0, 0))) for column in columns])
    return np.where(picture[..., 3:] >= 0.5, np.dstack([picture[..., :3], np.ones(picture.shape[:2])]), 1).astype("f4")
