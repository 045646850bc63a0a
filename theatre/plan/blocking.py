"""Turn the cues into movement: routes for walks, standing places and arm poses for touches.

Blocking always succeeds. Where a cue cannot be done it does the nearest thing, and the rules refuse the result.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...solvers import route
from ...solvers.touch import solve_touch, standing_x
from .. import layout
from ..book.model import Arm, Book, Cart, Incline, Movement, Release, RodPath, Touch, Turn, Walk
from . import paths
from .channels import Move, through
from .movers import Figure, Mover, Wagon, facing
from .walking import ROUTE_CLEARANCE, other_boxes, passing, rolling, walking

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
        movers[cart.what] = rolling(blocking.wagons[cart.what], cart)
    cues = sorted(book.each(Movement), key=lambda each: each.end)
    for cue in cues:
        movers[cue.who] = _posing(blocking.figures[cue.who], cue)
    for cue in cues:
        movers[cue.who] = _moving(blocking, blocking.figures[cue.who], cue)
    for name in reversed(book.cast.keys()):
        movers[name] = passing(movers, blocking.figures[name])
    return blocking


def _holds(book: Book) -> tuple[Hold, ...]:
    holds, releases = [], book.each(Release)
    for touch in book.each(Touch):
        own = (each for each in releases if (each.who, each.hand) == (touch.who, touch.hand) and each.at > touch.at)
        release = next(own, None)
        holds.append(Hold(touch, release, (touch.end, max(release.at if release else book.duration, touch.end))))
    return tuple(holds)


def _posing(figure: Figure, cue: Movement) -> Figure:
    channels = figure.channels
    match cue:
        case Turn():
            goal = facing(cue.to, channels["turn"].at(cue.at)[0])
            return figure.changing("turn", channels["turn"].easing(cue, np.array([goal])))
        case Incline():
            return figure.changing("incline", channels["incline"].easing(cue, np.radians([cue.to])))
        case RodPath():
            return paths.angled(figure, cue)
    return figure


def _moving(blocking: Blocking, figure: Figure, cue: Movement) -> Figure:
    channels = figure.channels
    match cue:
        case Walk():
            return walking(blocking.movers, figure, cue, np.array([*cue.via, cue.to], dtype=float), cue.bob)
        case RodPath():
            return paths.placed(figure, cue)
        case Arm():
            poses, _ = figure.arm_poses(cue.hand, [*cue.via, cue.to])
            course = through(np.vstack([channels[cue.hand].at(cue.at), poses]))
            return figure.changing(cue.hand, channels[cue.hand].adding(Move(cue, cue.at, cue.duration, course)))
        case Touch():
            return _touching(blocking, figure, cue)
        case Release():
            rest = figure.actor.profile.arms[cue.hand].rest
            return figure.changing(cue.hand, channels[cue.hand].easing(cue, rest))
    return figure


def _touching(blocking: Blocking, figure: Figure, touch: Touch) -> Figure:
    target, arm = blocking.target(touch), figure.actor.profile.arms[touch.hand]
    if touch.approach:
        stop = standing_place(blocking, figure, touch)
        figure = walking(blocking.movers, figure, touch, stop[None], bob=0.015, key="approach")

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
    boxes = route.grown(other_boxes(blocking.movers, figure, arrival)[:, 0], own, ROUTE_CLEARANCE + _LANE_STEP / 2)
    return next((place for place in places if not route.inside(place, boxes).any()), places[0])
