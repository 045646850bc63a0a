"""Props in a cue book: their table, and the cues that take them and put them down."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.toml.vocabulary import either, named, number, table, text
from .. import layout
from ..art.props import PROPS
from .cue_schema import APPROACH, DURATION, HAND, POINT, SHARES, WHO, cue
from .model import Prop

_HANDLING = {"who": WHO, "what": text("A name from the props."), "duration": {**DURATION, "minimum": 0.25}}
PROP_CUES = [
    cue(
        "take",
        "Take a prop from where it lies, or from another's hand.",
        _HANDLING,
        {"hand": HAND, "approach": APPROACH},
    ),
    cue(
        "put",
        "Put a prop down.",
        {**_HANDLING, "target": either("Where it is left.", text('Such as "well.bucket".'), POINT)},
        {"hand": HAND, "approach": APPROACH},
    ),
]
_PROP = table(
    "A small painting that a hand can hold.",
    {
        "painting": text("A stock prop, or a PNG file with alpha."),
        "at": either("Where it starts.", text('Such as "tree.apple" or "Mira.right_hand".'), POINT),
    },
    {"height": number("The painting's height in metres.", 0.02, 1), "grip": SHARES},
)
# With no default, so that a book without props has the fingerprint that it always had.
PROP_TABLE = {key: value for key, value in named("The props, by name.", _PROP).items() if key != "default"}


def prop_of(name: str, line: int, keys: Mapping[str, Any], painting: str | Path, aspect: float) -> Prop:
    """`aspect` is a file's width over its height."""
    stock = PROPS[painting] if isinstance(painting, str) else None
    height = keys.get("height") or (stock.height if stock else 0.2)
    return Prop(
        name=name,
        line=line,
        at=keys["at"],
        painting=painting,
        width=height * (stock.width / stock.height if stock else aspect),
        height=height,
        grip=keys.get("grip") or (stock.shares["grip"] if stock else (0.5, 0.5)),
    )


def is_hand(target: object, cast: Mapping[str, object]) -> bool:
    holder, _, point = str(target).partition(".")
    return holder in cast and point in (f"{hand}_hand" for hand in layout.HANDS)
