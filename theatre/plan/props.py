"""Where each prop is, and what keeps a take or a put from playing.

A prop that nobody holds is jointed to a peg. A flat arm cannot reach in depth, so the peg moves out to meet the hand.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...checks.joint_gap import GAP
from ...checks.touch import apart_mm
from ...core.arrays import Floats, Mask
from ...core.findings import Finding
from ...core.limits import Limits
from ...solvers.planner import LEAST_MARGIN_MM, eased, rounded_up
from .. import layout
from ..book.cues import Cart, Cue, Handling
from .blocking import GRASP_SECONDS, Blocking, standing_place
from .custody import Spell
from .refusals import refusal, waived_as

PEG_TRAVEL = 0.3
# The old holder and the new must be this near when the joints change over.
MEETING_MM = 1.0
_WITHDRAWAL_SECONDS = 1.0
# A prop on a painting hangs in front of it.
_IN_FRONT = (0, -0.006, 0)


def spell_rows(blocking: Blocking, name: str) -> Iterator[tuple[Spell, Mask]]:
    """Each of a prop's spells, with the (frames,) that it covers."""
    spells, rows = blocking.custody.spells[name], np.arange(blocking.book.last_frame)
    current = np.searchsorted([min(each.first_row, rows[-1]) for each in spells], rows, side="right") - 1
    return ((spell, current == index) for index, spell in enumerate(spells) if index in current)


def prop_places(blocking: Blocking, name: str) -> Floats:
    """(frames, 3): of its grip."""
    places = np.zeros((blocking.book.last_frame, 3))
    for spell, rows in spell_rows(blocking, name):
        places[rows] = _held_at(blocking, name, spell, blocking.times[rows])
    return places


def _held_at(blocking: Blocking, name: str, spell: Spell, times: Floats) -> Floats:
    """(n, 3): where a spell's hand or peg is."""
    if spell.in_hand:
        return blocking.following(spell.holder)(times)
    following = next((new for old, new in pairwise(blocking.custody.spells[name]) if old is spell), None)
    places, met = _resting(blocking, spell, times), np.inf
    if following and (take := following.cue):
        met, start = take.end - GRASP_SECONDS, max(take.end - take.duration, spell.start)
        places[:, 1] += _depth_gap(blocking, spell, take) * eased(times - start, met - start)
    if put := spell.cue:
        withdrawn = eased(times - put.end, min(_WITHDRAWAL_SECONDS, met - put.end))
        places[:, 1] += _depth_gap(blocking, spell, put) * (1 - withdrawn)
    return places


def _resting(blocking: Blocking, spell: Spell, times: Floats) -> Floats:
    return blocking.following(spell.holder)(times) + (_IN_FRONT if isinstance(spell.holder, str) else 0)


def _depth_gap(blocking: Blocking, rest: Spell, cue: Handling) -> float:
    """How far the cue's fingertip ends behind the place where the prop rests."""
    end = np.array([cue.end])
    return float((blocking.figures[cue.who].point(f"{cue.hand}_hand", end) - _resting(blocking, rest, end))[0, 1])


def handlings(blocking: Blocking, limits: Limits) -> Iterator[Finding]:
    for cue, cause, fix in blocking.custody.impossible:
        yield refusal("prop", blocking.book, cue, cause, fix)
    for name, spells in blocking.custody.spells.items():
        meetings = [_meeting(blocking, new.cue, old, new) for old, new in pairwise(spells) if new.cue]
        yield from meetings
        if all(each.status == "passed" for each in meetings) and not all(each.in_hand for each in spells):
            yield _peg_gap(blocking, name, limits)


def _meeting(blocking: Blocking, cue: Handling, old: Spell, new: Spell) -> Finding:
    """Both holders must be together on the frame on which the joints change over, and on the one before."""
    times = np.array([new.first_row - 1, new.first_row, cue.end * layout.FPS]) / layout.FPS
    before, after = (_held_at(blocking, cue.what, each, times) for each in (old, new))
    missed_mm, depth_mm = apart_mm(before, after, 1000)
    other = old if new.in_hand else new
    measured, limit = float(np.hypot(missed_mm, depth_mm).max()), MEETING_MM
    x, y = standing_place(blocking, blocking.figures[cue.who], cue)
    nearer = f"Give it an approach, or walk {cue.who} to [{x:.2f}, {y:.2f}] first."
    cause = f"{cue.who}'s hand misses {other.holder} by {measured:.0f} mm."
    if np.ptp(blocking.following(other.holder)(times), axis=0).max() * 1000 > MEETING_MM / 2 and measured > limit:
        cause, fix = f"{other.holder} is moving when this {cue.do} ends.", "Let it come to rest first."
    elif measured > limit and other.in_hand and cue.approach:
        fix = (
            f"Let {str(other.holder).partition('.')[0]} hold it out, with an arm cue, and let the two face each other."
        )
    elif measured > limit:
        lean = "Incline the puppet towards a low place, bring a high one down, or turn the puppet side-on."
        fix = lean if cue.approach else nearer
    elif not other.in_hand and (depth := abs(_depth_gap(blocking, other, cue))) > PEG_TRAVEL:
        measured, limit = depth * 1000, PEG_TRAVEL * 1000
        cause = f"{cue.who}'s hand is {measured:.0f} mm from {other.holder} in depth (at most {limit:.0f} mm)."
        fix = "Move what stands in the way." if cue.approach else nearer
    else:
        subject = f"{cue.who}, {cue.do} on line {cue.line}"
        frame = new.first_row + 1
        return Finding(
            "reach",
            "passed",
            subject,
            frame=frame,
            measured=measured,
            limit=limit,
            unit="mm",
            stage="plan",
            owner=cue.who,
        )
    return refusal("reach", blocking.book, cue, cause, fix, measured=measured, limit=limit, unit="mm")


def _peg_gap(blocking: Blocking, name: str, limits: Limits) -> Finding:
    """Like a rod, a peg opens its joint by its own travel in one substep."""
    book, places, subject = blocking.book, prop_places(blocking, name), f"{name}.Rest"
    gap_mm = np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1) * 1000 / book.substeps
    gap_mm *= np.any([rows & (not spell.in_hand) for spell, rows in spell_rows(blocking, name)], axis=0)
    row, worst, bound = int(gap_mm.argmax()), float(gap_mm.max()), limits.of(GAP, subject) - LEAST_MARGIN_MM
    if worst <= bound:
        return replace(GAP.finding(subject, worst, bound, frame=row + 1, stage="plan"), check="predicted_gap")
    spell = next(spell for spell, rows in spell_rows(blocking, name) if rows[row])
    cues: list[Cue] = [each for each in book.each(Cart) if each.what == str(spell.holder).partition(".")[0]]
    cues += [each for each in book.each(Handling) if each.what == name]
    time = blocking.times[row]
    cue = min((each for each in cues if each.at < time), key=lambda each: max(time - each.end, 0))
    cause = f"{subject} would open {worst:.2f} mm (limit {limits.of(GAP, subject):.2f} mm, less a margin)."
    retime = {"duration": rounded_up(cue.duration * worst / bound)} if time <= cue.end + 1 / layout.FPS else {}
    fix = f"Give it duration = {retime['duration']:g}." if retime else "Stand nearer in depth, or take it up later."
    figures = {"frame": row + 1, "measured": worst, "limit": bound, "unit": "mm", "retime": retime}
    return waived_as(limits, GAP.id, subject, refusal("predicted_gap", book, cue, cause, fix, **figures))
