"""Small cue books, and the planner's answers to them."""

from pathlib import Path

import stagecheck
from stagecheck.core.toml.writing import inline
from stagecheck.theatre.book.reading import read_book
from stagecheck.theatre.plan import check_book

PLAYS = Path(stagecheck.__file__).parent / "theatre" / "plays"
ADA = "cast.Ada = { at = [-1.5, 0] }"
LIVELY = 'cast.Ada = { at = [-1.5, 0], puppet = "stock:lively" }'
WELL = 'scenery.well = { painting = "well", at = [0, 0] }'


def cue(at, do, duration=None, **keys):
    who = {"who": "Ada"} if do in ("walk", "turn", "incline", "arm", "touch", "release", "path", "take", "put") else {}
    return {"at": at, "do": do, **who, **({"duration": duration} if duration else {}), **keys}


def book_text(cues, head=ADA, duration=20):
    """The first cue stands on line 6 if `head` has one line."""
    rows = "".join(f"{inline(each).as_string()},\n" for each in cues)
    return f"format = 1\n{head}\n[[act]]\nduration = {duration}\ncues = [\n{rows}]\n"


def book_of(cues, head=ADA, duration=20, folder=Path()):
    return read_book(folder / "play.toml", book_text(cues, head, duration))


def refusals(cues, head=ADA, duration=20):
    return check_book(book_of(cues, head, duration)).refusals
