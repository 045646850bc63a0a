"""Turn the cues into movement: routes for walks, standing places and arm poses for touches.

Blocking always succeeds. Where a cue cannot be done it does the nearest thing, and the rules refuse the result.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...checks.route import clearance
from ...core.arrays import Floats
from ...solvers import route
from ...solvers.planner import carried
from ...solvers.touch import solve_touch, standing_x
from .. import layout
from ..book.model import Arm, Book, Cart, Cue, Incline, Movement, Release, Touch, Turn, Walk
from .channels import Course, Move, through
from .movers import Figure, Mover, Wagon, facing, frame_times

ROUTE_CLEARANCE = 0.04
CART_RAMP = 1.0
STRIDE = 0.3
# A figure stands this far in front of what it touches, and steps further forward while something is in the way.
TOUCH_DEPTH = 0.06
_LANE_STEP = 0.01


@dataclass(frozen=True)
class Hold:
    """A touch, from its arrival to its release or the end of the play."""

    touch: Touch
    release: Release | None
    span: tuple[float, float]


@dataclass(frozen=True)
class Blocking:
    book: Book
    movers: Mapping[str, Mover]
    holds: tuple[Hold, ...]

    @property
    def figures(self) -> dict[str, Figure]:
        return {name: mover for name, mover in self.movers.items() if isinstance(mover, Figure)}

    @property
    def wagons(self) -> dict[str, Wagon]:
        return {name: mover for name, mover in self.movers.items() if isinstance(mover, Wagon)}

    @property
    def times(self) -> Floats:
        """Of every frame of the show."""
        return np.arange(self.book.last_frame, dtype=float) / layout.FPS

    def target(self, touch: Touch) -> Callable[[Floats], Floats]:
        """From (n,) times to the target's (n, 3) places, as its holder is blocked by now."""
        if not isinstance(touch.target, str):
            return lambda times: np.tile(np.array(touch.target, dtype=float), (len(times), 1))
        name, _, point = touch.target.partition(".")
        holder = self.movers[name]
        return lambda times: holder.point(point, times)


def block(book: Book) -> Blocking:
    """Carts and bodies come first, for the walks to go round. The rest follows in the order in which it arrives."""
    movers: dict[str, Mover] = {name: Figure.entering(actor) for name, actor in book.cast.items()}
    movers |= {name: Wagon.entering(piece) for name, piece in book.scenery.items()}
    blocking = Blocking(book, movers, _holds(book))
    for cart in book.each(Cart):
        movers[cart.what] = _rolling(blocking.wagons[cart.what], cart)
    for cue in sorted(book.each(Movement), key=lambda each: (not isinstance(each, Turn | Incline), each.end)):
        movers[cue.who] = _moving(blocking, blocking.figures[cue.who], cue)
    return blocking


def _holds(book: Book) -> tuple[Hold, ...]:
    holds, releases = [], book.each(Release)
    for touch in book.each(Touch):
        own = (each for each in releases if (each.who, each.hand) == (touch.who, touch.hand) and each.at > touch.at)
        release = next(own, None)
        holds.append(Hold(touch, release, (touch.end, max(release.at if release else book.duration, touch.end))))
    return tuple(holds)


def _moving(blocking: Blocking, figure: Figure, cue: Movement) -> Figure:
    channels = figure.channels
    match cue:
        case Turn():
            goal = facing(cue.to, channels["turn"].at(cue.at)[0])
            return figure.changing("turn", channels["turn"].easing(cue, np.array([goal])))
        case Incline():
            return figure.changing("incline", channels["incline"].easing(cue, np.radians([cue.to])))
        case Walk():
            return _walking(blocking, figure, cue, np.array([*cue.via, cue.to], dtype=float), cue.bob)
        case Arm():
            course = through(np.vstack([channels[cue.hand].at(cue.at), arm_poses(figure, cue)[0]]))
            return figure.changing(cue.hand, channels[cue.hand].adding(Move(cue, cue.at, cue.duration, course)))
        case Touch():
            return _touching(blocking, figure, cue)
    assert isinstance(cue, Release)
    return figure.changing(cue.hand, channels[cue.hand].easing(cue, figure.actor.profile.arms[cue.hand].rest))


def arm_poses(figure: Figure, cue: Arm) -> tuple[Floats, Floats]:
    """The (stops, 2) poses of an arm cue, and the (stops,) distances by which the arm misses them."""
    arm = figure.actor.profile.arms[cue.hand]
    rest = arm.rest[1] * np.exp(1j * arm.rest[0])
    stops = [rest if isinstance(stop, str) else complex(*stop) for stop in (*cue.via, cue.to)]
    return arm.pose(arm.shoulder + np.array(stops))


def _rolling(wagon: Wagon, cue: Cart) -> Wagon:
    place = wagon.channels["place"]
    path = route.rounded(np.array([place.at(cue.at)[:2], *cue.via, cue.to], dtype=float), np.empty((0, 4)))
    return wagon.changing("place", place.adding(Move(cue, cue.at, cue.duration, _carrying(path, CART_RAMP, 0.0))))


def _carrying(path: Floats, ramp: float, bob: float) -> Course:
    steps = round(route.distances(path)[-1] / STRIDE)

    def course(elapsed: Floats, duration: float) -> Floats:
        share = carried(elapsed, duration, ramp)
        return np.column_stack([route.along(path, share), bob * np.sin(np.pi * steps * share) ** 2])

    return course


def _walking(blocking: Blocking, figure: Figure, cue: Cue, stops: Floats, bob: float) -> Figure:
    """Go round what stands still; if that meets something that moves, round where it stops, then round its way."""
    key, duration = ("approach", cue.approach) if isinstance(cue, Touch) else ("duration", cue.duration)
    place, times = figure.channels["place"], frame_times(cue.at, cue.at + duration)
    stops = np.vstack([place.at(cue.at)[:2], stops])
    others = _others(blocking, figure, times)
    own = _swept(figure.boxes(times) - figure.place(times)[:, [0, 1, 0, 1]])
    still = np.ptp(others, axis=1).max(axis=1, initial=0) < 1e-9

    def along(path: Floats) -> Figure:
        course = _carrying(path, figure.actor.profile.limits.ramp, bob)
        return figure.changing(
            "place", place.adding(Move(cue, cue.at, duration, course, key, route.distances(path)[-1]))
        )

    tried = []
    for obstacles in (others[still, 0], others[:, -1], np.vstack([others[:, 0], others[:, -1]]), _swept(others)):
        boxes = route.grown(obstacles, own, ROUTE_CLEARANCE)
        boxes = boxes[~np.any([route.inside(stop, boxes) for stop in stops], axis=0)]
        if (path := route.find_route(stops, boxes, np.array(layout.FLOOR))) is not None:
            tried.append(along(path))
            if clearance(tried[-1].boxes(times), others).min(initial=np.inf) >= ROUTE_CLEARANCE / 2:
                return tried[-1]
    return tried[0] if tried else along(route.rounded(stops, np.empty((0, 4))))


def _others(blocking: Blocking, figure: Figure, times: Floats) -> Floats:
    """(others, n, 4) boxes."""
    boxes = [mover.boxes(times) for name, mover in blocking.movers.items() if name != figure.actor.name]
    return np.reshape(boxes, (len(boxes), len(times), 4))


def _swept(boxes: Floats) -> Floats:
    """(..., n, 4) boxes to the (..., 4) boxes round them."""
    return np.concatenate([boxes[..., :2].min(axis=-2), boxes[..., 2:].max(axis=-2)], axis=-1)


def _touching(blocking: Blocking, figure: Figure, touch: Touch) -> Figure:
    target, arm = blocking.target(touch), figure.actor.profile.arms[touch.hand]
    if touch.approach:
        figure = _walking(blocking, figure, touch, standing_place(blocking, figure, touch)[None], bob=0.015)

    def holding(elapsed: Floats, _: float) -> Floats:
        times = touch.end + elapsed
        return solve_touch(arm, figure.stance(times), target(times))[0]

    start, end = next(hold.span for hold in blocking.holds if hold.touch is touch)
    reaching = figure.channels[touch.hand].easing(touch, holding(np.zeros(1), 0)[0], touch.at + touch.approach)
    return figure.changing(touch.hand, reaching.adding(Move(touch, start, end - start, holding, key=None)))


def standing_place(blocking: Blocking, figure: Figure, touch: Touch) -> Floats:
    """(2,): where the figure, turned and inclined as it will be on arrival, has the target within easy reach."""
    arrival = np.array([touch.end])
    stance, target = figure.stance(arrival), blocking.target(touch)(arrival)[0]
    x = standing_x(figure.actor.profile.arms[touch.hand], stance, target)
    left, front, right, back = layout.FLOOR
    lanes = np.arange(np.clip(target[1] - TOUCH_DEPTH, front, back), front - _LANE_STEP / 2, -_LANE_STEP)
    places = np.column_stack([np.full(len(lanes), np.clip(x, left, right)), lanes])
    own = figure.boxes(arrival)[0] - stance.place[0, [0, 1, 0, 1]]
    boxes = route.grown(_others(blocking, figure, arrival)[:, 0], own, ROUTE_CLEARANCE + _LANE_STEP / 2)
    return next((place for place in places if not route.inside(place, boxes).any()), places[0])
