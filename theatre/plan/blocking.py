"""Turn the cues into movement: routes for walks, standing places and arm poses for touches.

Blocking always succeeds. Where a cue cannot be done it does the nearest thing, and the rules refuse the result.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats
from ...solvers import route
from ...solvers.touch import solve_touch, standing_x
from .. import layout
from ..book.cues import Arm, Cart, Handling, Incline, Movement, Place, Reach, Release, RodPath, Touch, Turn, Walk
from ..book.model import Book
from . import paths
from .channels import Course, Move, through
from .custody import Custody, custody_of
from .movers import Figure, Mover, Wagon, facing
from .walking import ROUTE_CLEARANCE, other_boxes, passing, rolling, walking

# A figure stands this far in front of what it touches, and steps further forward while something is in the way.
TOUCH_DEPTH = 0.06
_LANE_STEP = 0.01
# A hand is at its goal this long before a take or a put ends, so that it is still when the joints change over.
GRASP_SECONDS = 2 / layout.FPS
# To take a prop from another's hand, a figure edges this far in depth as it reaches.
_MOST_EDGING = 0.06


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
    custody: Custody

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

    def target(self, reach: Reach) -> Callable[[Floats], Floats]:
        """`following`, for where a touch, a take or a put sends its fingertip."""
        if isinstance(reach, Handling):
            old, new = self.custody.around(reach)
            return self.following(old.holder if new.in_hand else new.holder)
        assert isinstance(reach, Touch)
        return self.following(reach.target)

    def following(self, target: str | Place) -> Callable[[Floats], Floats]:
        """From (n,) times to a target's (n, 3) places, as its holder is blocked by now."""
        if not isinstance(target, str):
            return lambda times: np.tile(np.array(target, dtype=float), (len(times), 1))
        name, _, point = target.partition(".")
        holder = self.movers[name]
        return lambda times: holder.point(point, times)

    def is_hand_over(self, reach: Reach) -> bool:
        return isinstance(reach, Handling) and all(spell.in_hand for spell in self.custody.around(reach))


def block(book: Book) -> Blocking:
    """Carts and bodies come first, for the walks to go round. The rest follows in the order in which it arrives."""
    movers: dict[str, Mover] = {name: Figure.entering(actor) for name, actor in book.cast.items()}
    movers |= {name: Wagon.entering(piece) for name, piece in book.scenery.items()}
    blocking = Blocking(book, movers, _holds(book), custody_of(book))
    for cart in book.each(Cart):
        movers[cart.what] = rolling(blocking.wagons[cart.what], cart)
    cues = sorted(book.each(Movement), key=lambda each: _turn_of(book, each))
    for cue in cues:
        movers[cue.who] = _posing(blocking.figures[cue.who], cue)
    for cue in cues:
        movers[cue.who] = _moving(blocking, blocking.figures[cue.who], cue)
    for name in reversed([*book.cast]):
        movers[name] = passing(movers, blocking.figures[name])
    return blocking


def _turn_of(book: Book, cue: Movement) -> tuple[float, bool]:
    """When it arrives. But a hand that reaches a target during a jump or a walk must know where the body is by then."""
    if isinstance(cue, Walk) or (isinstance(cue, RodPath) and cue.rod == "main"):
        arrivals = [each.end for each in book.each(Reach) if each.who == cue.who and cue.at < each.end < cue.end]
        if arrivals:
            return min(arrivals), False
    return cue.end, True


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
        case Handling() if blocking.custody.allows(cue):
            return _handling(blocking, figure, cue)
        case Release():
            rest = figure.actor.profile.arms[cue.hand].rest
            return figure.changing(cue.hand, channels[cue.hand].easing(cue, rest))
    return figure


def _touching(blocking: Blocking, figure: Figure, touch: Touch) -> Figure:
    target, arm = blocking.target(touch), figure.actor.profile.arms[touch.hand]
    figure = _approaching(blocking, figure, touch)

    def holding(elapsed: Floats, _: float) -> Floats:
        times = touch.end + elapsed
        return solve_touch(arm, figure.stance(times), target(times))[0]

    start, end = next(hold.span for hold in blocking.holds if hold.touch is touch)
    reaching = figure.channels[touch.hand].easing(touch, holding(np.zeros(1), 0)[0], touch.at + touch.approach)
    return figure.changing(touch.hand, reaching.adding(Move(touch, start, end - start, holding, key=None)))


def _handling(blocking: Blocking, figure: Figure, cue: Handling) -> Figure:
    figure, end = _approaching(blocking, figure, cue), np.array([cue.end])
    target, start = blocking.target(cue)(end), cue.at + cue.approach

    def going(name: str, goal: Floats) -> Figure:
        channel = figure.channels[name]
        course = _arriving_early(through(np.array([channel.at(start), goal])))
        return figure.changing(name, channel.adding(Move(cue, start, cue.duration, course)))

    figure = going(cue.hand, solve_touch(figure.actor.profile.arms[cue.hand], figure.stance(end), target)[0][0])
    behind = (target - figure.point(f"{cue.hand}_hand", end))[0] * [0, 1, 0]
    if blocking.is_hand_over(cue) and 1e-4 < abs(behind[1]) <= _MOST_EDGING:
        return going("place", figure.place(end)[0] + behind)
    return figure


def _arriving_early(course: Course) -> Course:
    return lambda elapsed, duration: course(elapsed, duration - GRASP_SECONDS)


def _approaching(blocking: Blocking, figure: Figure, reach: Reach) -> Figure:
    if not reach.approach:
        return figure
    stop = standing_place(blocking, figure, reach)
    return walking(blocking.movers, figure, reach, stop[None], bob=0.015, key="approach")


def standing_place(blocking: Blocking, figure: Figure, reach: Reach) -> Floats:
    """(2,): where the figure, turned and inclined as it will be on arrival, has the target within easy reach."""
    arrival, arm = np.array([reach.end]), figure.actor.profile.arms[reach.hand]
    stance, target = figure.stance(arrival), blocking.target(reach)(arrival)[0]
    x, depth = standing_x(arm, stance, target), TOUCH_DEPTH
    if blocking.is_hand_over(reach):  # the two hands must meet in depth as well
        there = replace(stance, place=np.array([[x, 0, stance.place[0, 2]]]))
        depth = there.to_stage(arm.points(solve_touch(arm, there, target[None])[0])[2], arm.depth)[0, 1]
    left, front, right, back = layout.FLOOR
    lanes = np.arange(np.clip(target[1] - depth, front, back), front - _LANE_STEP / 2, -_LANE_STEP)
    places = np.column_stack([np.full(len(lanes), np.clip(x, left, right)), lanes])
    own = figure.boxes(arrival)[0] - stance.place[0, [0, 1, 0, 1]]
    boxes = route.grown(other_boxes(blocking.movers, figure, arrival)[:, 0], own, ROUTE_CLEARANCE + _LANE_STEP / 2)
    return next((place for place in places if not route.inside(place, boxes).any()), places[0])
