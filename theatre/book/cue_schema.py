"""What the schema of every kind of cue shares."""

from ...core.toml.document import Schema
from ...core.toml.vocabulary import exactly, number, table, text, word
from .. import layout

DURATION = number("How long it takes, in seconds.", 0.05, layout.LONGEST_PLAY)
METRES = number("Metres.", -100, 100)
FACING = (word("A side.", ("right", "left")), number("Degrees: 0 faces right, -90 the audience.", -3600, 3600))
INCLINE = number("Degrees forward of upright.", -90, 90)
WHO = text("A name from the cast.")
HAND = word("Which hand.", layout.HANDS, default="right")
APPROACH = number("Seconds of walking up to it first.", 0, layout.LONGEST_PLAY, default=0)
POINT = exactly("[x, y, z].", 3, METRES)
SHARES = exactly("[across, up], each 0 to 1.", 2, number("A share.", 0, 1))


def cue(do: str, about: str, required: dict[str, Schema], optional: dict[str, Schema] | None = None) -> Schema:
    start = number("When it starts, in seconds from the start of its act.", 0, layout.LONGEST_PLAY)
    return table(about, {"at": start, "do": word("What happens.", [do]), **required}, optional)
