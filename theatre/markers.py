"""A book's cues as markers on a scene's timeline."""

from typing import Any

from . import layout
from .book.cues import Camera, Cart, Cue, Light, Line, Movement, Touch
from .book.model import Book

# Tells our markers from the user's own.
_SIGN = "\N{BULLET} "


def mark_cues(scene: Any, book: Book) -> int:
    """Replace the markers of an earlier call: one for each frame on which acts or cues start. Returns how many."""
    for marker in [marker for marker in scene.timeline_markers if marker.name.startswith(_SIGN)]:
        scene.timeline_markers.remove(marker)
    labels: dict[int, list[str]] = {}
    for label, time in [*book.acts, *((_label(cue), cue.at) for cue in book.each(Cue))]:
        labels.setdefault(layout.frame_at(time), []).append(label)
    for frame, names in labels.items():
        scene.timeline_markers.new((_SIGN + ", ".join(names)).encode()[:63].decode(errors="ignore"), frame=frame)
    return len(labels)


def _label(cue: Cue) -> str:
    match cue:
        case Touch():
            return f"{cue.who} touch {cue.target}"
        case Movement():
            return f"{cue.who} {cue.do}"
        case Line():
            return f'"{cue.text}"'
        case Cart():
            return f"cart {cue.what}"
        case Light():
            return f"light {cue.lamp}"
        case Camera():
            return f"cut to {cue.camera}"
    return cue.do
