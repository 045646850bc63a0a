"""Follow an arm that touches the body, by the lines and changes of colour down both its sides.

Points are rows and columns of a cut-out that is a few hundred pixels tall.
"""

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, lab
from ..core.arrays import Floats, Mask
from . import figure

DIRECTIONS = 16  # In half a turn.
RADII = 0.016 * 1.25 ** np.arange(8)  # Of the figure's height.
CLEAR_EDGE = 3.0  # ΔE76 a pixel.
INNER_EDGE = 0.8  # What an edge inside the figure counts for, against its outline.
SURE = 0.45  # The least mean evidence along an arm.
_STEPS = np.linspace(0.08, 0.92, 10)[:, None]


class Ribbons:
    """For each direction, radius and pixel: how clearly a limb runs through it, from -1 to 1."""

    def __init__(self, picture: Picture) -> None:
        mask = figure.silhouette(picture)
        self.radii, self.depth = RADII * len(mask), figure.depth_inside(mask)
        margin = int(self.radii[-1]) + 3
        colours = np.pad(lab(picture[..., :3]), [(margin,) * 2] * 2 + [(0, 0)], mode="edge")
        inner, outer = _tensor(colours), _tensor(np.pad(mask, margin)[..., None] * 15.0)
        self._evidence = np.empty((DIRECTIONS, len(RADII), *mask.shape), dtype=np.float32)
        for index, angle in enumerate(np.arange(DIRECTIONS) * np.pi / DIRECTIONS):
            across = np.array([-np.sin(angle), np.cos(angle)])
            edges = np.maximum(INNER_EDGE * _along(inner, angle) * np.pad(mask, margin), _along(outer, angle))

            def beside(distance: float, edges: Floats = edges, across: Floats = across) -> Floats:
                row, column = margin + np.round(distance * across).astype(int)
                return edges[row : row + mask.shape[0], column : column + mask.shape[1]]

            for size, radius in enumerate(self.radii):
                left, right = (np.maximum(beside(0.9 * radius * way), beside(1.1 * radius * way)) for way in (-1, 1))
                within = (beside(-0.35 * radius) + beside(0) + beside(0.35 * radius)) / 3
                evidence = 0.35 * (left + right) + 0.3 * np.minimum(left, right) - 0.5 * within
                self._evidence[index, size] = np.where(self.depth > 0.6 * radius, evidence, mask - 1.0)

    def by_radius(self, starts: Floats, ends: Floats) -> Floats:
        """`(..., steps, radii)` evidence along the lines between `(..., 2)` points."""
        line = ends - starts
        direction = np.round(np.arctan2(line[..., 1], line[..., 0]) * DIRECTIONS / np.pi).astype(int) % DIRECTIONS
        places = (starts[..., None, :] + _STEPS * line[..., None, :]).round().astype(int)
        kept = places.clip(0, np.subtract(self.depth.shape, 1))
        found = self._evidence[direction[..., None], :, kept[..., 0], kept[..., 1]]
        return np.where((kept == places).all(axis=-1, keepdims=True), found, -1)

    def mean(self, starts: Floats, ends: Floats) -> Floats:
        """A limb tapers, and a sleeve is wider than a wrist, but its radius does not jump about."""
        evidence = ndimage.maximum_filter1d(self.by_radius(starts, ends), 3, axis=-1)
        return np.asarray(evidence.mean(axis=-2).max(axis=-1))

    def radius(self, start: Floats, end: Floats) -> float:
        return float(self.radii[self.by_radius(start, end).mean(axis=0).argmax()])


def _tensor(bands: Floats) -> Floats:
    down, across = (ndimage.gaussian_filter(bands, (0.7, 0.7, 0), order) for order in ((1, 0, 0), (0, 1, 0)))
    products = np.array([across**2 - down**2, -2 * down * across]).sum(axis=-1)
    return np.asarray(ndimage.gaussian_filter(products, (0, 0.6, 0.6)))


def _along(tensor: Floats, angle: float) -> Floats:
    """From 0 to 1, the strength of the edges that run within about 25° of an angle from straight down."""
    size = np.hypot(*tensor)
    aligned = (tensor[0] * np.cos(2 * angle) + tensor[1] * np.sin(2 * angle)) / (size + 1e-9)
    return np.asarray(np.minimum(np.sqrt(size) / CLEAR_EDGE, 1) * np.clip(2 * aligned - 0.7, 0, 1))


def follow(ribbons: Ribbons, neck: Floats, sign: int, skin: Mask) -> list[Floats] | None:
    """The shoulder, elbow, wrist and fingertip on the side that `sign` points to, or None if no arm is drawn there.

    `skin` is whatever has the face's colour, which a hand is likely to.
    """
    body = len(ribbons.depth) - neck[0]

    def fan(degrees: Floats, lengths: Floats) -> Floats:
        """`(degrees * lengths, 2)` steps, at angles outward from straight down."""
        turns = np.radians(degrees)
        return (np.column_stack([np.cos(turns), sign * np.sin(turns)])[:, None] * lengths[:, None]).reshape(-1, 2)

    shoulder = _shoulder(ribbons.depth, neck, sign)
    uppers = fan(np.arange(-12.0, 76, 3), body * np.arange(0.15, 0.29, 0.015))
    # The top of an arm merges with the shoulder, and has no inner edge.
    first = ribbons.mean(shoulder + 0.35 * uppers, shoulder + uppers)
    # Nothing of the body lies outside an elbow.
    elbows, outward = shoulder + uppers, sign * (np.arange(skin.shape[1]) - neck[1])
    edge = np.where(ribbons.depth > 0, outward, 0).max(axis=1)[elbows[:, 0].astype(int).clip(0, len(skin) - 1)]
    inset = np.clip((edge - sign * (elbows[:, 1] - neck[1])) / body - 0.05, 0, 0.1)
    lengths = np.linalg.norm(uppers, axis=1)
    score = first - 6 * inset - 25 * np.square(lengths / body - 0.215)
    kept = np.argsort(-score)[:90]
    elbows, lengths, first, score = (each[kept] for each in (elbows, lengths, first, score))

    shares = fan(np.arange(-130.0, 90, 5), np.array([0.6, 0.72, 0.84, 0.96, 1.08]))
    wrists, reach = elbows[:, None] + lengths[:, None, None] * shares, np.linalg.norm(shares, axis=1)
    second = ribbons.mean(elbows[:, None], wrists)
    is_folded = (uppers[kept] / lengths[:, None]) @ (shares / reach[:, None]).T < -0.5
    is_across = sign * (wrists[..., 1] - neck[1]) < 0
    score = score[:, None] + second - 1.2 * np.square(reach - 0.84) - is_folded - is_across
    upper, lower = np.unravel_index(np.argsort(-score, axis=None)[:2500], score.shape)

    hands, third = _hands(ribbons, skin, elbows[upper], wrists[upper, lower], 0.42 * lengths[upper])
    best = (score[upper, lower] + third).argmax()
    if min(first[upper[best]], second[upper[best], lower[best]]) < SURE:
        return None
    return [shoulder, elbows[upper[best]], wrists[upper[best], lower[best]], hands[best]]


def _hands(ribbons: Ribbons, skin: Mask, elbows: Floats, wrists: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """For each forearm, its likeliest fingertip and a score. A hand is often bare, and the limb ends with it."""
    bends = np.radians(np.arange(-48.0, 49, 12))
    turns = np.arctan2(*(wrists - elbows).T[::-1])[:, None] + bends
    hands, starts = np.dstack([np.cos(turns), np.sin(turns)]) * lengths[:, None, None], wrists[:, None]
    soft = ndimage.gaussian_filter(skin.astype(float), 1)

    def bare(start: Floats, line: Floats) -> Floats:
        places = start[..., None, :] + _STEPS * line[..., None, :]
        return np.asarray(ndimage.map_coordinates(soft, np.moveaxis(places, -1, 0), order=0).mean(axis=-1))

    tips = starts + hands
    score = 0.3 * ribbons.mean(starts, tips) + 0.7 * bare(starts, hands) - 0.2 * np.square(bends)
    score -= 0.3 * np.maximum(ribbons.mean(tips, tips + 0.5 * hands), 0) + 0.4 * bare(tips, 0.5 * hands)
    return tips[np.arange(len(tips)), score.argmax(axis=1)], score.max(axis=1)


def _shoulder(depth: Floats, neck: Floats, sign: int) -> Floats:
    """Just inside the corner where the outline turns from the shoulder down the arm."""
    body = len(depth) - neck[0]
    pixels = np.argwhere(depth >= min(0.036 * body, depth.max()))
    down, outward = ((pixels - neck) * [1, sign]).T / body
    corner = np.where((down > 0.05) & (down < 0.22), 0.75 * outward - down, -1 - np.abs(down - 0.1))
    return np.asarray(pixels[corner.argmax()], dtype=float)


def is_clear(mask: Mask, joints: list[Floats], chest: Floats) -> bool:
    """Whether the arm is joined to the body at its top alone: a cut through its upper half would take it all off."""
    shoulder, elbow, wrist, _ = joints
    cut, depth = shoulder + 0.55 * (elbow - shoulder), figure.depth_inside(mask)
    away = np.linalg.norm(np.moveaxis(np.indices(mask.shape), 0, -1) - cut, axis=-1)
    # An arm that lies against the trunk would be cut from it too, by a disc wide enough.
    radius = min(1.5 * depth[away <= 2].max(initial=0) + 2, 0.085 * len(mask))
    rest = mask & (away > radius)
    if not rest.any():
        return False
    pieces, _ = ndimage.label(rest, figure.TOUCHING)
    nearest = [np.square(np.argwhere(rest) - point).sum(axis=1).argmin() for point in (wrist, chest)]
    return bool(pieces[rest][nearest[0]] != pieces[rest][nearest[1]])
