"""Carried walks, and their routes round whatever else is on the floor."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...checks.route import clearance
from ...core.arrays import Floats, Mask
from ...solvers import route
from ...solvers.planner import carried
from .. import layout
from ..book.cues import Cart, Cue
from .channels import Course, Move
from .movers import Figure, Mover, Wagon, frame_times

ROUTE_CLEARANCE = 0.04
CART_RAMP = 1.0
STRIDE = 0.3
# A figure steps aside for all the floor that another covers this long before and after they would meet.
_PASSING_SECONDS = (0.25, 0.5, 1.0)

Movers = Mapping[str, Mover]


@dataclass(frozen=True, eq=False, kw_only=True)
class Carry(Move):
    """A walk by way of (stops, 2), at the height at which it starts."""

    stops: Floats
    bob: float
    height: float
    length: float


def rolling(wagon: Wagon, cue: Cart) -> Wagon:
    place = wagon.channels["place"]
    path = route.rounded(np.array([place.at(cue.at)[:2], *cue.via, cue.to], dtype=float), np.empty((0, 4)))
    return wagon.changing("place", place.adding(Move(cue, cue.at, cue.duration, _carrying(path, CART_RAMP))))


def walking(movers: Movers, figure: Figure, cue: Cue, stops: Floats, bob: float, key: str = "duration") -> Figure:
    """Go round what stands still; if that meets something that moves, round where it stops, then round its way."""
    place = figure.channels["place"]
    start = place.at(cue.at)
    stops = np.vstack([start[:2], stops])
    path = route.rounded(stops, np.empty((0, 4)))
    course, length = _carrying(path, figure.actor.profile.limits.ramp, bob, start[2]), route.distances(path)[-1]
    walk = Carry(cue, cue.at, getattr(cue, key), course, key, stops=stops, bob=bob, height=start[2], length=length)
    straight = figure.changing("place", place.adding(walk))
    times = frame_times(*walk.span)
    others = other_boxes(movers, figure, times)
    choices = (_still(others), others[:, -1], np.vstack([others[:, 0], others[:, -1]]), _swept(others))
    tried = _rerouted(straight, walk, choices)
    return next((each for each in tried if not _meets(each, others, times).any()), tried[0] if tried else straight)


def passing(movers: Movers, figure: Figure) -> Figure:
    """Once everyone's way is known, a walk that still runs into another steps aside where the two would meet."""
    for walk in [move for move in figure.channels["place"].moves if isinstance(move, Carry)]:
        times = frame_times(*walk.span)
        others = other_boxes(movers, figure, times)
        if not (met := _meets(figure, others, times)).any():
            continue
        meetings = [(boxes, times[when][[0, -1]]) for boxes, when in zip(others, met, strict=True) if when.any()]
        choices = (
            np.vstack(
                [_still(others)]
                + [_swept(boxes[(first - lead <= times) & (times <= last + lead)]) for boxes, (first, last) in meetings]
            )
            for lead in (0.0, *_PASSING_SECONDS)
        )
        tried = _rerouted(figure, walk, choices)
        figure = next((each for each in tried if not _meets(each, others, times).any()), figure)
    return figure


def other_boxes(movers: Movers, figure: Figure, times: Floats) -> Floats:
    """(others, n, 4)."""
    boxes = [mover.boxes(times) for name, mover in movers.items() if name != figure.actor.name]
    return np.reshape(boxes, (len(boxes), len(times), 4))


def _rerouted(figure: Figure, walk: Carry, choices: Iterable[Floats]) -> list[Figure]:
    """The figure with its walk led round each choice of (obstacles, 4) boxes that leaves a way."""
    place, times = figure.channels["place"], frame_times(*walk.span)
    own = _swept(figure.boxes(times) - figure.place(times)[:, [0, 1, 0, 1]])
    figures = []
    for obstacles in choices:
        boxes = route.grown(obstacles, own, ROUTE_CLEARANCE)
        boxes = boxes[~np.any([route.inside(stop, boxes) for stop in walk.stops], axis=0)]
        if (path := route.find_route(walk.stops, boxes, np.array(layout.FLOOR))) is not None:
            course = _carrying(path, figure.actor.profile.limits.ramp, walk.bob, walk.height)
            led = replace(walk, course=course, length=route.distances(path)[-1])
            figures.append(figure.changing("place", place.replacing(walk, led)))
    return figures


def _meets(figure: Figure, others: Floats, times: Floats) -> Mask:
    """(others, n): whether the figure is too near each."""
    return clearance(figure.boxes(times), others) < ROUTE_CLEARANCE / 2 - 1e-9


def _carrying(path: Floats, ramp: float, bob: float = 0.0, height: float = 0.0) -> Course:
    steps = round(route.distances(path)[-1] / STRIDE)

    def course(elapsed: Floats, duration: float) -> Floats:
        share = carried(elapsed, duration, ramp)
        return np.column_stack([route.along(path, share), height + bob * np.sin(np.pi * steps * share) ** 2])

    return course


def _still(boxes: Floats) -> Floats:
    """Of (others, n, 4) boxes, the (still, 4) that do not move."""
    return boxes[np.ptp(boxes, axis=1).max(axis=1, initial=0) < 1e-9, 0]


def _swept(boxes: Floats) -> Floats:
    """(..., n, 4) boxes to the (..., 4) boxes round them."""
    return np.concatenate([boxes[..., :2].min(axis=-2), boxes[..., 2:].max(axis=-2)], axis=-1)
