"""What must meet and what must not: fingertips and their targets, figures and carts."""

import itertools
from collections.abc import Iterator

import numpy as np

from ...checks.route import ROUTE_LIMIT, clearance
from ...checks.touch import TOUCH_LIMIT, apart_mm
from ...core.arrays import Floats
from ...core.findings import Finding
from ...core.limits import Limits
from .. import layout
from ..book.cues import Arm, Movement, RodPath, Touch
from .blocking import Blocking, Hold, standing_place
from .channels import Move
from .movers import frame_times
from .paths import hand_poses
from .refusals import refusal, starting_at, waived_as

# A plan keeps this much more clearance than playback demands: loose parts swing.
_SWING_MM = 10.0
_SHIFTS = [sign * 0.5 * step for step in range(1, 21) for sign in (1, -1)]


def held_frames(hold: Hold, last_frame: int) -> range:
    """The frames on which the fingertip must be on its target."""
    first, last = np.ceil(hold.span[0] * layout.FPS - 1e-6), np.floor(hold.span[1] * layout.FPS + 1e-6)
    return range(min(int(first) + 1, last_frame), min(int(max(first, last)) + 1, last_frame) + 1)


def touch_subject(touch: Touch) -> str:
    """Its name in the commit's findings."""
    return f"{touch.who}.Touch at {touch.end:g} s, {touch.hand} hand"


def reaches(blocking: Blocking, limits: Limits) -> Iterator[Finding]:
    figures = blocking.figures
    for cue in blocking.book.each(Arm):
        yield from _out_of_reach(blocking, cue, cue.hand, *figures[cue.who].arm_poses(cue.hand, [*cue.via, cue.to]))
    for path in blocking.book.each(RodPath):
        if path.rod in layout.HANDS:
            yield from _out_of_reach(blocking, path, path.rod, *hand_poses(figures[path.who], path))
    for hold in blocking.holds:
        subject = touch_subject(hold.touch)
        yield waived_as(limits, TOUCH_LIMIT.id, subject, _touch(blocking, hold, limits.of(TOUCH_LIMIT, subject) / 2))


def _out_of_reach(blocking: Blocking, cue: Movement, hand: str, poses: Floats, missed: Floats) -> Iterator[Finding]:
    if missed.max() > 1e-3:
        heading, reach = poses[missed.argmax()]
        least, most = blocking.book.cast[cue.who].profile.arms[hand].span
        reach = np.clip(reach, least + 0.008, most - 0.008)  # so that it is still in reach when rounded
        cause = f"{cue.who}'s fingertip reaches {least:.2f} to {most:.2f} m from the shoulder."
        if isinstance(cue, RodPath):
            cause += f" The key at {cue.keys[int(missed.argmax())].at:g} s is out of reach."
        fix = f"The nearest place in reach is [{reach * np.cos(heading):.2f}, {reach * np.sin(heading):.2f}]."
        yield refusal("reach", blocking.book, cue, cause, fix, measured=missed.max() * 1000, limit=1.0, unit="mm")


def _touch(blocking: Blocking, hold: Hold, limit: float) -> Finding:
    touch, figure = hold.touch, blocking.figures[hold.touch.who]
    frames = held_frames(hold, blocking.book.last_frame)
    times = (np.array(frames) - 1.0) / layout.FPS
    missed_mm, depth_mm = apart_mm(figure.point(f"{touch.hand}_hand", times), blocking.target(touch)(times), 1000)
    worst = int(missed_mm.argmax())
    frame, measured = frames[worst], float(missed_mm[worst])
    if measured <= limit:
        details = {"depth_gap_mm": float(np.abs(depth_mm).max())}
        subject = f"{touch.who}, touch on line {touch.line}"
        return TOUCH_LIMIT.finding(
            subject, measured, limit, check="reach", frame=frame, stage="plan", owner=touch.who, details=details
        )
    if missed_mm[0] <= limit:
        fix = f"The target moves away. Release it by {times[missed_mm > limit][0] - touch.act_start - 0.05:.2f} s."
    elif touch.approach:
        fix = "Incline the puppet towards a low target, bring a high one down, or turn the puppet side-on."
    else:
        x, y = standing_place(blocking, figure, touch)
        fix = f"Give it an approach, or walk {touch.who} to [{x:.2f}, {y:.2f}] first."
    cause = f"{touch.who}'s fingertip misses {touch.target} by {measured:.0f} mm."
    return refusal("reach", blocking.book, touch, cause, fix, frame=frame, measured=measured, limit=limit, unit="mm")


def collisions(blocking: Blocking, limits: Limits) -> Iterator[Finding]:
    times = blocking.times
    boxes = {name: mover.boxes(times) for name, mover in blocking.movers.items()}
    subjects = {name: f"{name}.{'Body' if name in blocking.figures else 'Cart'}" for name in boxes}
    for one, other in itertools.combinations(boxes, 2):
        least_mm = max(limits.of(ROUTE_LIMIT, subjects[name]) for name in (one, other)) + _SWING_MM
        clear_mm = clearance(boxes[one], boxes[other]) * 1000
        too_near = clear_mm < least_mm - 1e-6
        blamed: set[int] = set()
        for index in np.flatnonzero(too_near & ~np.r_[False, too_near[:-1]]):
            run = np.argmin(np.r_[too_near[index:], False])
            finding = _collision(blocking, one, other, int(index), float(clear_mm[index : index + run].min()), least_mm)
            if finding.details["line"] not in blamed:
                blamed.add(finding.details["line"])
                # The commit finds fault with each of the two, so each needs its waiver.
                first, second = (waived_as(limits, ROUTE_LIMIT.id, subjects[name], finding) for name in (one, other))
                yield first if first.status == "refused" else second


def _collision(blocking: Blocking, one: str, other: str, index: int, clear_mm: float, limit: float) -> Finding:
    book, time = blocking.book, index / layout.FPS
    meet = f"{one} and {other} " + (
        f"overlap by {-clear_mm:.0f} mm" if clear_mm < 0 else f"come within {clear_mm:.0f} mm"
    )
    moving = [
        (name, thing, move)
        for name in (one, other)
        for thing, channel in blocking.movers[name].channels.items()
        for move in channel.moves
        if thing not in layout.HANDS and move.start < time <= move.span[1] + 1 / layout.FPS
    ]
    if not moving:
        line = (book.cast.get(other) or book.scenery[other]).line
        cause, fix = f"{book.path.name}:{line}: {meet} where they start.", "Start them further apart."
        return ROUTE_LIMIT.finding(
            f"{one} and {other}", clear_mm, limit, frame=1, cause=cause, fix=fix, stage="plan", details={"line": line}
        )
    name, thing, move = max(moving, key=lambda each: each[2].start)
    start = _clear_start(blocking, name, thing, move, limit) if thing == "place" else None
    apart = f"Keep them {(limit - clear_mm) / 1000 + 0.005:.2f} m further apart, in x or y."
    fix, retime = (apart, {}) if start is None else starting_at(move.cue, start)
    cause = f"{meet} during this {move.cue.do}."
    return refusal(
        "route", book, move.cue, cause, fix, frame=index + 1, measured=clear_mm, limit=limit, unit="mm", retime=retime
    )


def _clear_start(blocking: Blocking, name: str, thing: str, move: Move, least_mm: float) -> float | None:
    """The nearest start, between the channel's moves before and after, at which this move meets nothing."""
    mover, channel = blocking.movers[name], blocking.movers[name].channels[thing]
    position = channel.moves.index(move)
    earliest = channel.moves[position - 1].span[1] if position else 0.0
    ends = channel.moves[position + 1].start if channel.moves[position + 1 :] else blocking.book.duration
    times = frame_times(max(move.start + min(_SHIFTS), earliest), min(move.span[1] + max(_SHIFTS), ends))
    others = np.array([each.boxes(times) for other, each in blocking.movers.items() if other != name])
    for start in (move.start + shift for shift in _SHIFTS):
        if earliest <= start <= ends - move.duration:
            shifted = mover.retimed(move, start, move.duration)
            if clearance(shifted.boxes(times), others).min() * 1000 >= least_mm:
                return start
    return None
