"""Flat colour inside ink outlines. A shape is a closed polygon, `(points, 2)`, in the canvas's own units."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Singles

Pixels = Singles

INK = "#2a1a1c"
GOLD = "#e3b04b"
CREAM = "#f6ead0"
_SCANS_A_ROW = 3


def rgb(colour: str) -> Floats:
    return np.array(list(bytes.fromhex(colour[1:]))) / 255


def blend(colour: str, other: str, share: float) -> str:
    return "#" + bytes(np.round(255 * (rgb(colour) * (1 - share) + rgb(other) * share)).astype(np.uint8)).hex()


def polygon(*coordinates: float) -> Floats:
    return np.reshape(np.array(coordinates, dtype=float), (-1, 2))


def box(left: float, bottom: float, right: float, top: float) -> Floats:
    return polygon(left, bottom, right, bottom, right, top, left, top)


def oval(x: float, y: float, across: float, up: float | None = None) -> Floats:
    angle = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    return np.column_stack([x + across * np.cos(angle), y + (up or across) * np.sin(angle)])


def star(x: float, y: float, radius: float, rays: int = 5, waist: float = 0.45) -> Floats:
    angle = np.pi / 2 + np.arange(2 * rays) * np.pi / rays
    radii = radius * np.tile([1, waist], rays)
    return np.column_stack([x + radii * np.cos(angle), y + radii * np.sin(angle)])


def blob(*coordinates: float) -> Floats:
    """A polygon with its corners cut until it is smooth. Give a corner twice to keep it sharp."""
    points = polygon(*coordinates)
    for _ in range(3):
        step = np.roll(points, -1, axis=0) - points
        points = np.stack([points + step / 4, points + step * 3 / 4], axis=1).reshape(-1, 2)
    return points


def stroke(width: float, *coordinates: float, end: float | None = None) -> Floats:
    """A smooth line with round ends, which tapers from `width` to `end`."""
    points = polygon(*coordinates)
    for _ in range(3):
        step = np.diff(points, axis=0)
        cut = np.stack([points[:-1] + step / 4, points[:-1] + step * 3 / 4], axis=1).reshape(-1, 2)
        points = np.vstack([points[:1], cut, points[-1:]])
    spine = points @ [1, 1j]
    heading = np.exp(1j * np.angle(np.gradient(spine)))
    side = 1j * heading * np.linspace(width, width if end is None else end, len(spine)) / 2
    cap = np.exp(-1j * np.linspace(0, np.pi, 9)[1:-1])
    outline = np.r_[spine + side, spine[-1] + side[-1] * cap, (spine - side)[::-1], spine[0] - side[0] * cap]
    return np.column_stack([outline.real, outline.imag])


class Canvas:
    """`bounds` are (left, bottom, right, top) in any units; `ink` is the outline's width in pixels."""

    def __init__(self, bounds: Sequence[float], pixels_a_unit: float, ink: float = 3.0) -> None:
        self._origin, extent = np.array(bounds[:2]), np.subtract(bounds[2:], bounds[:2])
        self._scale, self._ink = np.sign(extent) * pixels_a_unit, ink
        columns, rows = np.round(extent * self._scale).astype(int)
        self.pixels: Pixels = np.zeros((rows, columns, 4), dtype=np.float32)
        self.pixels[..., :3] = rgb(INK)

    def paint(self, shape: Floats, colour: str, below: str | None = None) -> None:
        """A shape in an ink outline. Its colour fades to `below` towards its foot, or darkens a little."""
        points = (shape - self._origin) * self._scale
        self._fill(_widened(points, self._ink / 2), INK, INK, onto_paint=False)
        self._fill(_widened(points, -self._ink / 2), colour, below or blend(colour, INK, 0.16), onto_paint=False)

    def wash(self, shape: Floats, colour: str, below: str | None = None) -> None:
        """A shape with no outline."""
        self._fill((shape - self._origin) * self._scale, colour, below or colour, onto_paint=False)

    def tint(self, shape: Floats, colour: str, strength: float = 1.0) -> None:
        """Colour over what is painted already, which leaves its edge as it is."""
        self._fill((shape - self._origin) * self._scale, colour, colour, onto_paint=True, strength=strength)

    def finished(self) -> Pixels:
        """With the unevenness of paint on card."""
        rows, columns, _ = self.pixels.shape
        streaks = np.random.default_rng(1).normal(1, 0.012, (rows // 5 + 1, columns // 2 + 1, 1)).astype(np.float32)
        self.pixels[..., :3] *= streaks.repeat(5, axis=0).repeat(2, axis=1)[:rows, :columns]
        return np.clip(self.pixels, 0, 1)

    def _fill(self, points: Floats, top: str, bottom: str, *, onto_paint: bool, strength: float = 1.0) -> None:
        size = self.pixels.shape[1::-1]
        low = np.clip(np.floor(points.min(axis=0)), 0, size).astype(int)
        high = np.clip(np.ceil(points.max(axis=0)), 0, size).astype(int)
        region = self.pixels[low[1] : high[1], low[0] : high[0]]
        if region.size:
            cover = strength * _coverage(points - low, *region.shape[:2])[..., None]
            colour = np.linspace(rgb(bottom), rgb(top), len(region), dtype=np.float32)[:, None]
            region[..., :3] += (colour - region[..., :3]) * cover
            if not onto_paint:
                region[..., 3:] += (1 - region[..., 3:]) * cover


def _widened(points: Floats, by: float) -> Floats:
    ring = points @ [1, 1j]
    ring = ring[np.abs(ring - np.roll(ring, 1)) > 1e-6]
    edges = np.exp(1j * np.angle(np.roll(ring, -1) - ring))
    heading = edges + np.roll(edges, 1)
    outward = -1j * np.sign(np.sum((ring.conj() * np.roll(ring, -1)).imag))
    ring = ring + by * outward * 2 * heading / np.maximum(np.abs(heading) ** 2, 1)
    return np.column_stack([ring.real, ring.imag])


def _coverage(points: Floats, rows: int, columns: int) -> Pixels:
    """`(rows, columns)`: how much of each pixel a polygon covers. Crossings of scan lines are summed along them."""
    start, end = points, np.roll(points, -1, axis=0)
    heights = (np.arange(rows * _SCANS_A_ROW) + 0.5) / _SCANS_A_ROW
    scan, edge = np.nonzero((start[:, 1] <= heights[:, None]) != (end[:, 1] <= heights[:, None]))
    step = (end - start)[edge]
    x = np.clip(start[edge, 0] + step[:, 0] * (heights[scan] - start[edge, 1]) / step[:, 1], 0, columns)
    crossings = np.zeros((rows, columns + 2), dtype=np.float32)
    for column, share in ((x.astype(int), 1 - x % 1), (x.astype(int) + 1, x % 1)):
        np.add.at(crossings, (scan // _SCANS_A_ROW, column), np.sign(step[:, 1]) * share / _SCANS_A_ROW)
    return np.minimum(np.abs(np.cumsum(crossings, axis=1)[:, :columns]), 1)
