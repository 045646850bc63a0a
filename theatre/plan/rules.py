"""The rules of timing. Their figures come from each puppet's profile."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.findings import Finding
from ...solvers.planner import nearest_free, overlap, peak_speed, rounded_up, shortest_walk
from .. import layout
from ..book.cues import Cue, Curtain, Light, Line, Pan, Push, Release, RodPath, Touch
from ..book.model import Book
from .blocking import Blocking, Hold
from .channels import Move
from .movers import Figure
from .refusals import lasting, refusal, starting_at
from .walking import Carry


@dataclass(frozen=True)
class _Use:
    """A cue's claim on something that does one thing at a time."""

    cue: Cue
    thing: str
    span: tuple[float, float]
    held: bool = False
    carried: bool = False


def walks(blocking: Blocking) -> Iterator[Finding]:
    for figure in blocking.figures.values():
        limits, place = figure.actor.profile.limits, figure.channels["place"]
        for move in place.moves:
            if not isinstance(move, Carry) or not figure.actor.profile.has_craft_rules:
                continue
            shortest = shortest_walk(move.length, limits.walk_speed, limits.ramp)
            if move.duration >= shortest - 1e-9:
                continue
            fix, retime = lasting(place, move, rounded_up(shortest))
            speed = peak_speed(move.length, move.duration, limits.ramp)
            walk = f"{figure.actor.name}'s walk of {move.length:.2f} m in {move.duration:g} s"
            if speed > limits.walk_speed:
                cause = f"{walk} peaks at {speed:.2f} m/s (limit {limits.walk_speed:.2f} m/s)."
                check, measured, limit, unit = "walk_speed", speed, limits.walk_speed, "m/s"
            else:
                cause = f"{walk} has no room for its two {limits.ramp:g} s ramps."
                check, measured, limit, unit = "walk_ramp", move.duration / 2, limits.ramp, "s"
            yield refusal(
                check, blocking.book, move.cue, cause, fix, measured=measured, limit=limit, unit=unit, retime=retime
            )


def bounds(blocking: Blocking) -> Iterator[Finding]:
    """A path stays over the floor, and within the heights at which its rods can be held."""
    left, front, right, back = layout.FLOOR
    low, high = np.array([[left, front, layout.ROD_HEIGHTS[0]], [right, back, layout.ROD_HEIGHTS[1]]])
    for name, figure in blocking.figures.items():
        for move in figure.channels["place"].moves:
            if not isinstance(move.cue, RodPath):
                continue
            keys = [key.at for key in move.cue.keys if key.to or key.by]
            places = move.course(np.array(keys), move.cue.keys[-1].at)
            beyond = np.maximum(low - places, places - high)
            if beyond.max() > 1e-6:
                index, axis = np.unravel_index(beyond.argmax(), beyond.shape)
                cause = f"The key at {keys[index]:g} s takes {name} to {'xyz'[axis]} = {places[index, axis]:.2f}."
                fix = f"Keep {'xyz'[axis]} from {low[axis]:g} to {high[axis]:g}."
                yield refusal("off_stage", blocking.book, move.cue, cause, fix)


def clashes(blocking: Blocking) -> Iterator[Finding]:
    """Cues that may not run together. The later one gives way, and a held touch never does."""
    book = blocking.book
    for uses, figure in _groups(blocking):
        together = defaultdict(list)  # a path claims several controls at once
        for use in uses:
            together[id(use.cue), use.span].append(use)
        for own in together.values():
            use = own[0]
            met = (
                (other, rule)
                for other in uses
                if other.span[0] < use.span[1] and use.span[0] < other.span[1] and _gives_way(use, other)
                if overlap(use.span, other.span) and (rule := _any_rule(own, other, figure))
            )
            for other, (check, reason) in met:
                busy = [each.span for each in uses if each.cue is not use.cue and _any_rule(own, each, figure)]
                fix, retime = starting_at(
                    use.cue, nearest_free(use.cue.at, use.cue.end - use.cue.at, busy, book.duration)
                )
                begins, ends = (time - use.cue.act_start for time in other.span)
                cause = (
                    f"This {use.cue.do} meets the {other.cue.do} on line {other.cue.line} ({begins:g} to {ends:g} s)"
                )
                yield refusal(check, book, use.cue, f"{cause}, and {reason}.", fix, retime=retime)
                break


def _gives_way(use: _Use, other: _Use) -> bool:
    if use.held or use.cue is other.cue:
        return False
    if isinstance(use.cue, Release) and isinstance(other.cue, Touch) and use.thing == other.thing:
        return False  # `holds` has more to say about that
    return other.held or (other.span[0], other.cue.line) <= (use.span[0], use.cue.line)


def _any_rule(own: list[_Use], other: _Use, figure: Figure | None) -> tuple[str, str] | None:
    return next(filter(None, (_rule(use, other, figure) for use in own)), None)


def _rule(one: _Use, other: _Use, figure: Figure | None) -> tuple[str, str] | None:
    """The check that forbids two uses at once, and why."""
    if one.thing == other.thing:
        return "cue_overlap", "both need the same control"
    if not figure or not figure.actor.profile.has_craft_rules:
        return None
    limits, name = figure.actor.profile.limits, figure.actor.name
    arms = [use for use in (one, other) if use.thing in layout.HANDS]
    if len(arms) != 1:
        return None
    if arms[0].held and not limits.move_during_touch:
        return "touch_held", f"{name} may not walk, turn or incline while a touch is held"
    if (one.carried or other.carried) and not limits.arm_during_walk:
        return "arm_during_walk", f"{name}'s arms may not change during a carried walk"
    return None


def _groups(blocking: Blocking) -> Iterator[tuple[list[_Use], Figure | None]]:
    def use(thing: str, move: Move) -> _Use:
        return _Use(move.cue, thing, move.span, held=move.key is None, carried=isinstance(move, Carry))

    for name, mover in blocking.movers.items():
        uses = [use(thing, move) for thing, channel in mover.channels.items() for move in channel.moves]
        yield uses, blocking.figures.get(name)
    things = defaultdict(list)
    for cue in blocking.book.cues:
        if isinstance(cue, Line | Light | Curtain | Push | Pan):
            thing = cue.screen if isinstance(cue, Line) else f"lamp {cue.lamp}" if isinstance(cue, Light) else cue.do
            things[thing].append(_Use(cue, thing, (cue.at, cue.end)))
    things.pop(layout.SUBTITLES, None)  # they stack
    for uses in things.values():
        yield uses, None


def holds(blocking: Blocking) -> Iterator[Finding]:
    book = blocking.book
    for hold in blocking.holds:
        yield from _too_short(book, hold)
    for release in book.each(Release):
        if not any(hold.release is release for hold in blocking.holds):
            cause = f"{release.who}'s {release.hand} hand holds no touch to release."
            yield refusal("touch_hold", book, release, cause, "Name the hand that touches, or use an arm cue.")


def _too_short(book: Book, hold: Hold) -> Iterator[Finding]:
    least = book.cast[hold.touch.who].profile.limits.hold
    if hold.release and (held := hold.release.at - hold.touch.end) < least - 1e-9:
        cause = f"The touch on line {hold.touch.line} is held for {held:.2f} s before its release (least {least:g} s)."
        fix, retime = starting_at(hold.release, rounded_up(hold.touch.end + least))
        yield refusal("touch_hold", book, hold.release, cause, fix, measured=held, limit=least, unit="s", retime=retime)


def curtains(blocking: Blocking) -> Iterator[Finding]:
    if not any(cue.to not in ("closed", 0) for cue in blocking.book.each(Curtain)):
        cause = "The curtains never open, so the film will show only them."
        fix = 'Add { at = 0, do = "curtain", to = "open", duration = 4 } to the first act.'
        yield Finding("curtain", "warning", "curtains", cause=cause, fix=fix, stage="plan", owner="stage")
