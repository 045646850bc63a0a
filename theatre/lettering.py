"""How a line is set on a screen: whether Blender can shape its script, its rows, and the size of its letters.

Blender breaks rows only at spaces, so Japanese would run off the screen. The rows are therefore chosen here, from
estimated widths, which the planner can use too. The builder then fits the real outlines.
"""

import itertools
import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from .book.cues import Line

LARGEST_LETTERS = 0.235  # the font's size on the screen, in metres
ROW_PITCH = 0.92  # of that size
FILLED = (0.95, 0.9)  # of a screen's width and height
_WIDE_ROW_PITCH = 1.1
_MOST_ROWS = 5

# Blender draws one glyph for each character, from left to right. These scripts need no more. By their Unicode names:
_PLAIN_SCRIPTS = (
    *("LATIN", "GREEK", "CYRILLIC", "ARMENIAN", "GEORGIAN", "ETHIOPIC", "CJK", "HIRAGANA", "KATAKANA", "HANGUL"),
    *("BOPOMOFO", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH", "MODIFIER", "MICRO", "FEMININE", "MASCULINE"),
)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u2060\ufe0e\ufe0f\ufeff]")
_JOINED_EMOJI = re.compile("[\u200d\U0001f1e6-\U0001f1ff\U0001f3fb-\U0001f3ff]")
# No row starts with one of the first, or ends with one of the second.
_CLOSING = "、。，．！？：；）」』】〉》”…ー々っゃゅょッャュョ!?,.:;)"  # noqa: RUF001
_OPENING = "（「『【〈《“("  # noqa: RUF001
_WIDTHS = {
    **dict.fromkeys(" .,:;!'|()ijlI", 0.24),
    **dict.fromkeys("ftr-J", 0.32),
    **dict.fromkeys("mwM", 0.76),
    "W": 1.04,
}


@dataclass(frozen=True)
class Lettering:
    """`size` is the font's on the screen. The rest is in units of that size; `width` is an estimate."""

    rows: tuple[str, ...]
    size: float
    width: float
    pitch: float

    @property
    def height(self) -> float:
        return 1 + self.pitch * (len(self.rows) - 1)


def caption(line: Line) -> str:
    """The words with their speaker's name, with accents joined to their letters and no empty rows."""
    text = unicodedata.normalize("NFC", f"{line.who}: {line.text}" if line.who else line.text)
    return "\n".join(filter(None, (re.sub("[ \t]+", " ", row).strip() for row in text.splitlines())))


def unshaped(text: str) -> str | None:
    """What in it Blender would draw wrongly, by name: "Arabic", say."""
    for letter in _INVISIBLE.sub("", text).replace("\n", ""):
        name, kind = unicodedata.name(letter, ""), unicodedata.category(letter)
        if _JOINED_EMOJI.match(letter):
            return "joined emoji"
        if kind[0] == "C" or name.startswith("COMBINING") or not name:
            return f"the character U+{ord(letter):04X} {name}".strip()
        is_backwards = unicodedata.bidirectional(letter) in ("R", "AL", "AN")
        if is_backwards or kind[0] == "M" or (kind[0] == "L" and not name.startswith(_PLAIN_SCRIPTS)):
            return re.split("[ -]", name)[0].title()
    return None


def lettering(text: str, width: float, height: float) -> Lettering:
    """In as few rows as give the largest letters on a screen of this size, in metres."""
    text = _INVISIBLE.sub("", text)
    pitch = _WIDE_ROW_PITCH if any(map(_is_wide, text)) else ROW_PITCH
    choices = []
    for count in range(1, _MOST_ROWS + 1):
        rows = tuple(row for part in text.splitlines() for row in _even_rows(_pieces(part), count))
        widest, tall = max(map(_width, rows), default=0) or 1, 1 + pitch * max(len(rows) - 1, 0)
        size = min(LARGEST_LETTERS, FILLED[0] * width / widest, FILLED[1] * height / tall)
        choices.append(Lettering(rows, size, widest, pitch))
        if size == LARGEST_LETTERS:
            break
    return max(choices, key=lambda choice: choice.size)


def _pieces(text: str) -> tuple[str, ...]:
    """What no row breaks: a word with its space, or a character of Chinese or Japanese with its punctuation."""
    pieces = [text[:1]]
    for before, letter in itertools.pairwise(text):
        may_break = before == " " or _is_word(before) or _is_word(letter)
        if may_break and letter not in f"{_CLOSING} " and before not in _OPENING:
            pieces.append("")
        pieces[-1] += letter
    return tuple(pieces)


def _even_rows(pieces: tuple[str, ...], count: int) -> list[str]:
    """At most `count` rows, whose widest is within 3% of the narrowest that can be."""
    room = max(_width("".join(pieces)) / count, *(_width(piece.rstrip()) for piece in pieces))
    while True:
        rows = [pieces[0]]
        for piece in pieces[1:]:
            if _width((rows[-1] + piece).rstrip()) > room + 1e-9:
                rows.append("")
            rows[-1] += piece
        if len(rows) <= count:
            return [row.rstrip() for row in rows]
        room *= 1.03


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def _is_word(letter: str) -> bool:
    """Korean is wide too, but has spaces between its words."""
    return _is_wide(letter) and not unicodedata.name(letter, "").startswith("HANGUL")


def _width(text: str) -> float:
    return sum(map(_advance, text))


@cache
def _advance(letter: str) -> float:
    if _is_wide(letter):
        return 1.0
    base = unicodedata.normalize("NFD", letter)[0]
    usual = 0.67 if letter.isupper() else 0.48
    return _WIDTHS.get(base, usual if base.isascii() else usual + 0.1)
