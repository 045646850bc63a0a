"""Tell a figure from its background, and resample it."""

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, bounds, lab
from ..core.arrays import Array, Floats, Mask
from ..core.errors import BadInput

SMALLEST_FIGURE_PX = 64
PAPER_TOLERANCE = 6.0  # ΔE76 from the paper's colour, before its grain is added.
TALLEST_FIGURE_PX = 1024
_WIDEST_LINE, _WIDEST_GAP = 0.012, 0.025  # Of the figure's height: half of a line's width, and a gap in it.
TOUCHING = np.ones((3, 3), dtype=bool)


def foreground(picture: Picture) -> Mask:
    """What is opaque or, in a picture without transparency, what the paper around the edge does not reach."""
    opaque = picture[..., 3] >= 0.5
    if _border(opaque).mean() < 0.9:
        return _with_insides(opaque)
    colours = lab(picture[..., :3])
    distance = np.linalg.norm(colours - _paper(colours), axis=-1)
    grain = float(np.median(_border(distance)))
    if grain > PAPER_TOLERANCE:
        raise BadInput("The background is not plain. Put the figure on one colour, or on transparency.")
    regions, _ = ndimage.label((distance < PAPER_TOLERANCE + 3 * grain) | ~opaque)
    outside = np.setdiff1d(_border(regions), [0])
    return _with_insides(~np.isin(regions, outside))


def _with_insides(drawn: Mask) -> Mask:
    """Fill lines with nothing between them: on transparency, or on paper that gets in where they do not meet."""
    if not drawn.any():
        return drawn
    height = len(drawn[bounds(drawn)])
    width = _WIDEST_LINE * height
    solid = depth_inside(drawn) > width
    bare = drawn & (ndimage.distance_transform_edt(~solid) > 1.5 * width) if solid.any() else drawn
    if bare.sum() <= 0.05 * drawn.sum():
        return drawn
    enclosed = drawn | closed(drawn, int(np.ceil(_WIDEST_GAP / 2 * height)), fill=True)
    return enclosed if enclosed.sum() > 1.5 * drawn.sum() else drawn


def closed(mask: Mask, reach: int, *, fill: bool = False) -> Mask:
    """The mask with its gaps of up to twice `reach` bridged, and with `fill` all that it then goes round."""
    grown = ndimage.distance_transform_edt(~np.pad(mask, reach + 1)) <= reach
    shrunk = ndimage.distance_transform_edt(ndimage.binary_fill_holes(grown) if fill else grown) > reach
    return np.asarray(shrunk[reach + 1 : -reach - 1, reach + 1 : -reach - 1])


def _border(image: Array) -> Floats:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]).astype(float)


def _paper(colours: Floats) -> Floats:
    """The background's colour at each pixel: a gradient fitted to the edge, less where the figure touches it."""
    rows, columns = np.indices(colours.shape[:2])
    plane = np.dstack([np.ones(rows.shape), rows, columns])
    places, seen = _border(plane), _border(colours)
    expected = np.median(seen, axis=0)
    for _ in range(3):
        error = np.linalg.norm(seen - expected, axis=1)
        typical = error <= np.quantile(error, 0.7)
        gradient = np.linalg.lstsq(places[typical], seen[typical], rcond=None)[0]
        expected = places @ gradient
    return np.asarray(plane @ gradient)


def cut_out(picture: Picture) -> Picture:
    """The picture's one figure, cropped, on transparency. Specks and captions are dropped."""
    return isolate(picture, foreground(picture))


def isolate(picture: Picture, mask: Mask) -> Picture:
    """The largest piece of `mask` with the pieces that nearly touch it, joined to it and cropped."""
    pieces, count = ndimage.label(mask, TOUCHING)
    if not count:
        raise BadInput("The picture shows no figure: it is all background.")
    areas = np.bincount(pieces.ravel())[1:]
    figure = pieces == areas.argmax() + 1
    size = max(mask[bounds(figure)].shape)
    gap, nearest = ndimage.distance_transform_edt(~figure, return_indices=True)
    rows, columns = np.indices(mask.shape)
    for piece in np.flatnonzero(areas > 0.004 * areas.max()) + 1:
        share, closest = areas[piece - 1] / areas.max(), ndimage.minimum_position(gap, pieces, piece)
        as_tall = np.ptp(rows[pieces == piece]) > 0.8 * size
        if gap[closest] and as_tall and share > 0.3:
            raise BadInput("The picture shows several figures. Give one; a sheet of views goes in as the turnaround.")
        if 0 < gap[closest] <= size * (0.12 if share > 0.05 else 0.025):
            row, column = (np.array(closest) + nearest[:, closest[0], closest[1]]) / 2
            figure |= (pieces == piece) | (np.hypot(rows - row, columns - column) < 0.6 * gap[closest] + 0.012 * size)
    box = bounds(figure)
    if figure[box].shape[0] < SMALLEST_FIGURE_PX:
        raise BadInput(f"The figure is {figure[box].shape[0]} pixels tall; it needs at least {SMALLEST_FIGURE_PX}.")
    on_white = np.where(picture[box][..., 3:] >= 0.5, picture[box], np.float32(1))  # Between bare lines.
    result = spread(on_white, (figure & mask)[box])
    result[..., 3] = figure[box]
    return result


def silhouette(picture: Picture) -> Mask:
    """The opaque pixels of a cut-out."""
    return picture[..., 3] >= 0.5


def spread(picture: Picture, known: Mask) -> Picture:
    """A copy in which every pixel outside `known` has the colour of the nearest one inside."""
    rows, columns = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return np.dstack([picture[rows, columns, :3], picture[..., 3]])


def depth_inside(mask: Mask) -> Floats:
    """Each pixel's distance from the background, which also lies beyond the picture's edge."""
    return np.asarray(ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1])


def resized(picture: Picture, rows: int) -> Picture:
    """The picture at another height, in proportion."""
    if rows == len(picture):
        return picture
    scale = rows / len(picture)
    across = max(1, round(picture.shape[1] * scale)) / picture.shape[1]
    blur = max(0.0, (1 / scale - 1) / 2)
    channels = [
        ndimage.zoom(ndimage.gaussian_filter(channel, blur), (scale, across), order=1, mode="nearest", grid_mode=True)
        for channel in np.moveaxis(picture, -1, 0)
    ]
    return np.dstack(channels)


def stretched(image: Array, shape: tuple[int, ...]) -> Array:
    """A mask or labels at another size: each pixel is the nearest one."""
    rows, columns = (((np.arange(shape[axis]) + 0.5) * image.shape[axis] / shape[axis]).astype(int) for axis in (0, 1))
    return np.asarray(image[rows][:, columns])


def of_drawing(drawing: Picture, name: str) -> Picture:
    """The cut-out, at no more than the size at which it is cast."""
    front = cut_out(resized(drawing, min(len(drawing), 2 * TALLEST_FIGURE_PX)))
    if front.shape[1] > 2 * len(front):
        raise BadInput(f"{name} shows something over twice as wide as tall. Draw one standing figure.")
    return resized(front, min(len(front), TALLEST_FIGURE_PX))


def to_units(pixels: Array, shape: tuple[int, ...]) -> Floats:
    """`(..., 2)` rows and columns of a cropped figure, as x and z in figure units."""
    return np.stack([pixels[..., 1] + 0.5 - shape[1] / 2, shape[0] - pixels[..., 0] - 0.5], axis=-1) / shape[0]


def to_pixels(points: Floats, shape: tuple[int, ...]) -> Floats:
    """The inverse of `to_units`."""
    return np.stack([(1 - points[..., 1]) * shape[0], points[..., 0] * shape[0] + shape[1] / 2], axis=-1) - 0.5
