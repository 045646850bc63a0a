"""The cue book's JSON Schema. `python -m stagecheck.theatre.book.schema` prints the published copy."""

import json

from ...core.toml.document import Schema
from ...core.toml.vocabulary import colour, either, exactly, flag, named, number, several, table, text, whole, word
from .. import layout
from ..art.figures import COSTUMES
from . import sound_and_picture
from .cue_schema import APPROACH, DURATION, FACING, HAND, INCLINE, METRES, POINT, SHARES, WHO, cue
from .paths import PATH
from .props import PROP_CUES, PROP_TABLE

BOOK_FORMAT = 1

_PLACE = exactly("A place on the floor, [x, y] in metres.", 2, METRES)
_FINGERTIP = exactly("The fingertip from the shoulder, [forward, up] in metres.", 2, METRES)
_VIA = several("Places to pass on the way.", _PLACE, 50, default=[])


_CUES = [
    cue(
        "walk",
        "Carry a puppet to a place, round whatever is in the way.",
        {"who": WHO, "to": _PLACE, "duration": DURATION},
        {"via": _VIA, "bob": number("How high each step lifts it, in metres.", 0, 0.5, default=0.015)},
    ),
    cue("turn", "Turn a puppet.", {"who": WHO, "to": either("Where it faces.", *FACING), "duration": DURATION}),
    cue(
        "incline",
        "Bow or lean back, from the waist.",
        {"who": WHO, "to": INCLINE, "duration": DURATION},
    ),
    cue(
        "arm",
        "Move an arm.",
        {
            "who": WHO,
            "to": either("Where the fingertip goes.", _FINGERTIP, word("As painted.", ["rest"])),
            "duration": DURATION,
        },
        {"hand": HAND, "via": several("Fingertip places to pass on the way.", _FINGERTIP, 50, default=[])},
    ),
    PATH,
    *PROP_CUES,
    cue(
        "touch",
        "Put a fingertip on a target, and hold it there until a release.",
        {
            "who": WHO,
            "target": either("What to touch.", text('Such as "tree.apple".'), POINT),
            "duration": DURATION,
        },
        {"hand": HAND, "approach": APPROACH},
    ),
    cue("release", "End a touch, and lower the arm.", {"who": WHO, "duration": DURATION}, {"hand": HAND}),
    cue(
        "cart",
        "Roll a piece of scenery to a place.",
        {"what": text("A name from the scenery."), "to": _PLACE, "duration": DURATION},
        {"via": _VIA},
    ),
    cue(
        "curtain",
        "Draw the curtains. Every play starts with them closed.",
        {
            "to": either("How far.", word("All the way.", ("open", "closed")), number("The share open.", 0, 1)),
            "duration": DURATION,
        },
    ),
    cue(
        "light",
        "Change a lamp.",
        {"lamp": text("key, wash, sky, or a lamp of the prepared stage.")},
        {
            "level": number("1 is its usual strength.", 0, 10),
            "colour": colour("Its colour."),
            "duration": number("The length of the fade, in seconds.", 0, layout.LONGEST_PLAY, default=0),
        },
    ),
    *sound_and_picture.CUES,
]

_ACTOR = table(
    "A puppet.",
    {"at": _PLACE},
    {
        "facing": either("Where it faces at first.", *FACING, default="right"),
        "puppet": text('The profile of a puppet of your own, or "stock:lively".'),
        "costume": word("The stock puppet's costume.", COSTUMES, default="girl"),
        "colour": colour("The stock costume's colour."),
        "skin": colour("The stock puppet's skin."),
        "screen": word("The screen for its lines. The cast takes them in turn otherwise.", layout.SCREENS),
        "voice": sound_and_picture.VOICE,
    },
)

_PIECE = table(
    "A painting on a cart.",
    {"painting": text("A stock painting, or a PNG file with alpha."), "at": _PLACE},
    {
        "height": number("The painting's height in metres.", 0.05, 5),
        "points": named("Points to touch.", SHARES),
    },
)

_ACT = table(
    "An act. Each starts where the one before it ends.",
    {"duration": number("Its length in seconds.", 0.25, layout.LONGEST_PLAY)},
    {
        "name": text("Its name."),
        "cues": several(
            "Its cues.", {"title": "cue", "type": "object", "required": ["do"], "oneOf": _CUES}, 5000, default=[]
        ),
    },
)

_STAGE = table(
    "The stage.",
    {},
    {
        "backdrop": text("day, dusk, night, or a PNG file. A prepared stage keeps its own otherwise."),
        "fog": sound_and_picture.FOG,
        "file": text("A prepared stage: a .blend file."),
        "cameras": several("The prepared stage's own cameras.", text("An object's name."), 100, default=[]),
        "lamps": several("The prepared stage's own lamps.", text("An object's name."), 100, default=[]),
    },
)

_FILM = table(
    "The recording.",
    {},
    {
        "size": exactly("[width, height] in pixels.", 2, whole("Pixels.", 16, 8192, multipleOf=2), default=[960, 540]),
        "samples": whole("Cycles samples a pixel.", 1, 4096, default=8),
        "denoise": flag("Run Cycles' denoiser.", default=False),
        "step": whole("Stage frames a picture: 2 films on twos.", 1, layout.FPS, default=1),
        "loudness": number("The mix's integrated loudness, in LUFS.", -40, -10, default=-18),
    },
)

BOOK: Schema = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "Stagecheck cue book",
    **table(
        "A play for the puppet theatre.",
        {
            "format": whole(f"Write format = {BOOK_FORMAT} at the top.", 1, BOOK_FORMAT),
            "act": several("A play needs at least one [[act]].", _ACT, 200, minItems=1),
        },
        {
            "title": text("The play's title."),
            "stage": _STAGE,
            "film": _FILM,
            "cast": named("The puppets, by name.", _ACTOR),
            "scenery": named("The scenery, by name.", _PIECE),
            "props": PROP_TABLE,
        },
    ),
}

if __name__ == "__main__":
    print(json.dumps(BOOK, indent=1))
