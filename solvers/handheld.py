"""Place a hand-held camera: its operator stands on the deck, faces the aim, and stays out of shot.

Lengths are metres and Z is up. The places that keep the framing distance form a ring round the aim. Where the wanted
place is off the deck, the answer is the nearest place on that ring that is on it, which lies along the deck's edge.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Floats, Mask
from ..core.errors import BadInput

_BEARINGS = 720
_HALVINGS = 12
_CLEARANCE = 1.15  # the edge of the view stays this many of the operator's radii from their axis
_STEEPEST_FLOOR = math.radians(40)
_PAIRS_AT_ONCE = 200_000


class NoPlace(BadInput):
    """No place on the deck keeps the framing distance with the operator out of shot."""


@dataclass(frozen=True)
class Operator:
    """An upright cylinder that holds the lens `reach` ahead of its axis, and can stretch to `longest_reach`."""

    radius: float = 0.3
    height: float = 1.8
    lens_height: float = 1.55
    reach: float = 0.4
    longest_reach: float = 0.9


@dataclass(frozen=True)
class Placement:
    """`stand` and `lens` are `(3,)`. `bearing` is the direction from the aim to the operator, from +X about Z."""

    stand: Floats
    lens: Floats
    bearing: float
    pitch: float
    slid: float
    """How far round the aim, as an angle, the operator stands from the wanted place."""

    @property
    def operator_rotation(self) -> tuple[float, float, float]:
        """XYZ Euler angles that turn a figure whose front is -Y, as is Blender's custom, towards the aim."""
        return (0.0, 0.0, self.bearing - math.pi / 2)

    @property
    def camera_rotation(self) -> tuple[float, float, float]:
        """XYZ Euler angles that point a Blender camera at the aim, with a level horizon."""
        return (math.pi / 2 + self.pitch, 0.0, self.bearing + math.pi / 2)


class Deck:
    """What the operator may stand on: the level and gently sloping ones among `(triangles, 3, 3)`, of any outline."""

    def __init__(self, triangles: ArrayLike) -> None:
        corners = np.asarray(triangles, float).reshape(-1, 3, 3)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        level = math.cos(_STEEPEST_FLOOR) * np.linalg.norm(normals, axis=1)
        self._corners = corners[np.abs(normals[:, 2]) > level]
        if not len(self._corners):
            raise BadInput("The deck has no level face to stand on.")

    @classmethod
    def rectangle(cls, x: tuple[float, float], y: tuple[float, float], z: float = 0.0) -> Self:
        a, b, c, d = (x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)
        return cls([(a, b, c), (a, c, d)])

    def heights(self, places: Floats) -> Floats:
        """The top of the deck at each of `(places, 2)`; NaN off the deck."""
        pieces = math.ceil(len(places) * len(self._corners) / _PAIRS_AT_ONCE)
        return np.concatenate([self._heights(piece) for piece in np.array_split(places, max(pieces, 1))])

    def carries(self, places: Floats, radius: float) -> Mask:
        """Whether a disc at each of `(places, 2)` is on the deck, tried at its centre and 16 points of its rim."""
        turns = np.linspace(0, math.tau, 16, endpoint=False)
        footprint = np.vstack([[0, 0], radius / math.cos(math.pi / 16) * _directions(turns)])
        heights = self.heights((places[:, None] + footprint).reshape(-1, 2))
        return np.asarray(np.isfinite(heights).reshape(len(places), len(footprint)).all(axis=1))

    def _heights(self, places: Floats) -> Floats:
        origin = self._corners[:, 0]
        u, v = self._corners[:, 1] - origin, self._corners[:, 2] - origin
        x, y = places[:, :1] - origin[:, 0], places[:, 1:] - origin[:, 1]
        area = u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0]
        along_u, along_v = (x * v[:, 1] - y * v[:, 0]) / area, (y * u[:, 0] - x * u[:, 1]) / area
        inside = (along_u >= -1e-9) & (along_v >= -1e-9) & (along_u + along_v <= 1 + 1e-9)
        heights = np.where(inside, origin[:, 2] + along_u * u[:, 2] + along_v * v[:, 2], np.nan)
        return np.fmax.reduce(heights, axis=1)

    @property
    def usual_height(self) -> float:
        return float(self._corners[:, :, 2].mean(axis=1).max())


def place_handheld(
    deck: Deck,
    aim: ArrayLike,
    wanted: ArrayLike,
    distance: float,
    *,
    operator: Operator = Operator(),
    vertical_view: float = math.radians(40),
    previous: Placement | None = None,
) -> Placement:
    """Hold the lens `distance` from `aim` `(3,)`, as nearly as the deck allows on the side of `wanted` `(2,)`.

    For a moving aim, pass the `previous` frame's placement: the operator then never jumps across a gap in the deck,
    and the angles run on without wrapping. Raises `NoPlace` if there is no answer.
    """
    aim, wanted = np.asarray(aim, float), np.asarray(wanted, float)[:2]
    if not (np.isfinite([*aim, *wanted, distance]).all() and distance > 0):
        raise BadInput("A hand-held camera needs a finite aim and place, and a framing distance above zero.")
    ring = _Ring(deck, aim, distance, operator, vertical_view)
    wish = math.atan2(wanted[1] - aim[1], wanted[0] - aim[0])
    bearing = _nearest_bearing(ring, wish, previous.bearing if previous else None)
    stands, lenses, _ = ring.at(np.array([bearing]))
    pitch = math.asin((aim[2] - lenses[0, 2]) / distance)
    return Placement(stands[0], lenses[0], bearing, pitch, abs(math.remainder(bearing - wish, math.tau)))


@dataclass(frozen=True)
class _Ring:
    deck: Deck
    aim: Floats
    distance: float
    operator: Operator
    vertical_view: float

    def at(self, bearings: Floats) -> tuple[Floats, Floats, Mask]:
        """For each bearing: the stand `(n, 3)`, the lens `(n, 3)`, and whether that placement is possible."""
        outwards, floor = _directions(bearings), np.full(len(bearings), self.deck.usual_height)
        for _ in range(5):  # On a slope, the height of the floor and the place on it depend on each other.
            rise = self.aim[2] - floor - self.operator.lens_height
            pitch = np.arcsin(np.clip(rise / self.distance, -1, 1))
            reach = self._reach(pitch)
            lenses = self.aim[:2] + outwards * (self.distance * np.cos(pitch))[:, None]
            stands = lenses + outwards * np.minimum(reach, self.operator.longest_reach)[:, None]
            found = self.deck.heights(stands)
            if not (np.abs(found - floor) > 1e-6).any():
                break
            floor = np.where(np.isnan(found), floor, found)
        possible = (np.abs(rise) < self.distance) & (reach <= self.operator.longest_reach)
        possible &= self.deck.carries(stands, self.operator.radius)
        return np.column_stack([stands, floor]), np.column_stack([lenses, self.aim[2] - rise]), possible

    def _reach(self, pitch: Floats) -> Floats:
        """A camera tilted far enough sees behind itself, so its operator must hold it further out."""
        body = self.operator
        past_vertical = np.clip(np.abs(pitch) + self.vertical_view / 2 - math.pi / 2, 0, 1.5)
        exposed = np.where(pitch < 0, body.lens_height, max(body.height - body.lens_height, 0))
        return np.maximum(body.reach, body.radius * _CLEARANCE + exposed * np.tan(past_vertical))

    def allows(self, bearing: float) -> bool:
        return bool(self.at(np.array([bearing]))[2][0])


def _nearest_bearing(ring: _Ring, wish: float, previous: float | None) -> float:
    start = wish if previous is None else previous
    wish = start + math.remainder(wish - start, math.tau)
    step = math.tau / _BEARINGS
    if not ring.allows(start):
        turns = np.arange(1, _BEARINGS // 2 + 1).repeat(2) * np.tile([step, -step], _BEARINGS // 2)
        possible = ring.at(start + turns)[2]
        if not possible.any():
            raise NoPlace(
                f"No place on the deck is {ring.distance:.2f} m from the aim with room for the operator, out of shot. "
                "Change the framing distance or the lens, or make the deck larger."
            )
        start += float(turns[possible.argmax()])
    # Walk from a place that is possible towards the wish, and stop at the deck's edge.
    path = np.linspace(start, wish, math.ceil(abs(wish - start) / step) + 1)
    possible = ring.at(path)[2]
    if possible.all():
        return wish
    good, bad = float(path[possible.argmin() - 1]), float(path[possible.argmin()])
    for _ in range(_HALVINGS):
        middle = (good + bad) / 2
        good, bad = (middle, bad) if ring.allows(middle) else (good, middle)
    return good


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])
