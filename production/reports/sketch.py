"""A sketch of one frame: every object as its box and every simulation as its points, seen from the front."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array, Mask

Colour = tuple[int, int, int]

PAPER: Colour = (244, 242, 238)
CULPRIT: Colour = (232, 98, 28)
_STILL, _MOVING, _SIMULATED = (214, 211, 205), (96, 140, 196), (150, 96, 150)
_BOXES, _DOTS = 120, 700
_TURN, _TILT = math.radians(20), math.radians(12)
# Its rows point right, up and towards the viewer.
_VIEW = np.array(
    [
        [math.cos(_TURN), math.sin(_TURN), 0],
        [-math.sin(_TURN) * math.sin(_TILT), math.cos(_TURN) * math.sin(_TILT), math.cos(_TILT)],
        [math.sin(_TURN) * math.cos(_TILT), -math.cos(_TURN) * math.cos(_TILT), math.sin(_TILT)],
    ]
)
# Of Blender's eight corners. Each pair are opposite faces.
_FACES = np.array([[(0, 1, 2, 3), (4, 5, 6, 7)], [(0, 1, 5, 4), (3, 2, 6, 7)], [(0, 3, 7, 4), (1, 2, 6, 5)]])
_SHADES = (0.72, 0.9, 1.05)


@dataclass(frozen=True)
class Moment:
    """What was recorded on one frame. `corners` is `(objects, 8, 3)`, and each of `points` is `(points, 3)`."""

    names: list[str]
    corners: Array
    moving: Mask
    points: Mapping[str, Array]


@dataclass(frozen=True)
class Shape:
    """A convex polygon; or with a `radius`, dots. `points` is `(points, 2)`, in pixels from the top left."""

    points: Array
    colour: Colour
    radius: float = 0.0


@dataclass(frozen=True)
class Sketch:
    size: tuple[int, int]
    shapes: list[Shape]  # the farthest first
    ring: tuple[float, float] | None  # the place to look at


def sketch(moment: Moment, size: tuple[int, int], culprits: Collection[str] = (), spot: Array | None = None) -> Sketch:
    """It is framed on what moves. What stands still is drawn behind that, so that no wall hides it."""
    seen = _sound(moment.corners) @ _VIEW.T
    clouds = {name: _sound(own[:: len(own) // _DOTS + 1]) @ _VIEW.T for name, own in moment.points.items() if len(own)}
    spans = np.ptp(seen[..., :2], axis=1).max(axis=-1)
    blamed = np.array([name in culprits for name in moment.names], bool)
    # An object with no shape is recorded as a stand-in cube, whose corners come in another order than a box's.
    is_box = np.abs(seen[:, 0] + seen[:, 6] - seen[:, 1] - seen[:, 7]).max(axis=-1) < 0.1 * spans
    solid = (is_box | blamed) & np.array([name not in clouds for name in moment.names], bool)
    rank = moment.moving + 2 * blamed
    ring = None if spot is None else _sound(spot) @ _VIEW.T
    action = [seen[solid & (rank > 0)].reshape(-1, 3), *clouds.values(), *([] if ring is None else [ring[None]])]
    scale, shift = _framing(np.concatenate(action) if any(map(len, action)) else seen.reshape(-1, 3), size)

    boxes = seen[..., :2] * scale + shift
    in_view = (boxes.max(axis=1) > 0).all(axis=-1) & (boxes.min(axis=1) < size).all(axis=-1)
    drawn = [row for row in np.lexsort((-spans, -rank)) if solid[row] and in_view[row]][:_BOXES]
    layers = []
    for row in drawn:
        colour = CULPRIT if blamed[row] else _MOVING if rank[row] else _STILL
        dot = [Shape(boxes[row].mean(axis=0, keepdims=True), colour, size[1] / 45)]
        faces = _box(boxes[row], seen[row, :, 2], colour) if is_box[row] else dot
        layers.append(((bool(rank[row]), seen[row, :, 2].mean()), faces))
    for name, cloud in clouds.items():
        dots = cloud[:, :2] * scale + shift
        radius = float(np.clip(0.6 * math.sqrt(np.ptp(dots, axis=0).prod() / len(dots)), 1, size[1] / 45))
        layers.append(((True, cloud[:, 2].mean()), [Shape(dots, CULPRIT if name in culprits else _SIMULATED, radius)]))
    shapes = [shape for _, layer in sorted(layers, key=lambda each: each[0]) for shape in layer]
    return Sketch(size, shapes, None if ring is None else tuple((ring[:2] * scale + shift).tolist()))


def _sound(places: Array) -> Array:
    """A simulation that has blown up must still be drawn."""
    return np.clip(np.nan_to_num(places.astype(float)), -1e9, 1e9)


def _framing(places: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """The scale and shift that put these `(points, 3)` in the picture, with a margin."""
    places = places if len(places) else np.zeros((1, 3))
    low, high = places[:, :2].min(axis=0), places[:, :2].max(axis=0)
    scale = 0.84 * (np.array(size) / np.maximum(high - low, 1e-3)).min() * np.array([1, -1])
    return scale, np.array(size) / 2 - (low + high) / 2 * scale


def _box(corners: Array, depths: Array, colour: Colour) -> list[Shape]:
    """The nearer face of each opposite pair."""
    faces = _FACES[range(3), depths[_FACES].sum(axis=-1).argmax(axis=-1)]
    red, green, blue = colour
    return [
        Shape(corners[face], (min(int(red * shade), 255), min(int(green * shade), 255), min(int(blue * shade), 255)))
        for face, shade in zip(faces, _SHADES, strict=True)
    ]
