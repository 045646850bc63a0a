"""Who or what holds each prop, from one take or put to the next."""

import math
from dataclasses import dataclass
from itertools import pairwise

from .. import layout
from ..book.cues import Handling, Place, Put, Take
from ..book.model import Book
from ..book.props import is_hand

# A prop stays with each holder for at least this long.
_LEAST_SECONDS = 0.25


@dataclass(frozen=True)
class Spell:
    """A prop's time with one holder, which is written like a touch's target. The first spell has no cue."""

    holder: str | Place
    in_hand: bool
    cue: Handling | None = None

    @property
    def start(self) -> float:
        return self.cue.end if self.cue else 0.0

    @property
    def first_row(self) -> int:
        """Among the frames of the show: the last one within its cue, on which the joints change over."""
        return math.floor(self.start * layout.FPS + 1e-6)


@dataclass(frozen=True)
class Custody:
    """`impossible` cues change nothing. Each comes with its cause and its fix."""

    spells: dict[str, list[Spell]]
    impossible: list[tuple[Handling, str, str]]

    def allows(self, cue: Handling) -> bool:
        return any(spell.cue is cue for spell in self.spells[cue.what])

    def around(self, cue: Handling) -> tuple[Spell, Spell]:
        """The spell that an allowed cue ends, and the one that it begins."""
        return next((old, new) for old, new in pairwise(self.spells[cue.what]) if new.cue is cue)


def custody_of(book: Book) -> Custody:
    custody = Custody({name: [Spell(prop.at, is_hand(prop.at, book.cast))] for name, prop in book.props.items()}, [])
    for cue in sorted(book.each(Handling), key=lambda each: each.end):
        if problem := _problem(custody, cue):
            custody.impossible.append((cue, *problem))
        else:
            holder = cue.target if isinstance(cue, Put) else f"{cue.who}.{cue.hand}_hand"
            custody.spells[cue.what].append(Spell(holder, isinstance(cue, Take), cue))
    return custody


def _problem(custody: Custody, cue: Handling) -> tuple[str, str] | None:
    now, hand = custody.spells[cue.what][-1], f"{cue.who}.{cue.hand}_hand"
    holding = next((each for each in layout.HANDS if now.holder == f"{cue.who}.{each}_hand"), None)
    if isinstance(cue, Take):
        if holding:
            return f"{cue.who} has {cue.what} already, in the {holding} hand.", "Put it down first."
        if full := [name for name, spells in custody.spells.items() if spells[-1].holder == hand]:
            return f"{cue.who}'s {cue.hand} hand holds {full[0]}.", "Put that down first, or use the other hand."
    elif not holding:
        return f"{cue.who} does not hold {cue.what}, which is at {now.holder}.", "Take it first."
    elif holding != cue.hand:
        return f"{cue.what} is in {cue.who}'s {holding} hand.", f'Give it hand = "{holding}".'
    if now.cue and cue.end - now.start < _LEAST_SECONDS - 1e-9:
        cause = f"The {now.cue.do} on line {now.cue.line} moves {cue.what} at the same moment."
        return cause, f"End this cue at least {_LEAST_SECONDS} s after that one."
    return None
