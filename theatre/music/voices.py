"""Each spoken line is heard: it has a sound, which ends within the line and stands above the music and effects."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...checks.sound.speech import VOICE
from ...core.findings import Finding
from ...core.limits import Limits
from ...solvers.planner import rounded_up
from .. import layout
from ..book.cues import Line
from ..book.model import Book
from ..plan.refusals import refusal
from .mixing import Spoken


def spoken_lines(book: Book) -> list[Line]:
    return [line for line in book.each(Line) if line.voice]


def judge_voices(book: Book, figures: Sequence[Spoken], limits: Limits) -> Iterator[Finding]:
    for line, spoken in zip(spoken_lines(book), figures, strict=True):
        if (seconds := spoken["seconds"]) is None:
            yield refusal(VOICE.id, book, line, "This line's voice is silent.", "Record or generate it again.")
            continue
        if seconds > line.duration + 1e-6:
            cause = f"This voice speaks for {seconds:.2f} s, and its line lasts {line.duration:g} s."
            duration = rounded_up(seconds)
            fix, retime = f"Give it duration = {duration:g}.", {"duration": duration}
            yield refusal(
                "voice_length", book, line, cause, fix, measured=seconds, limit=line.duration, unit="s", retime=retime
            )
        yield _margin(book, line, spoken["margin_lu"], limits)


def _margin(book: Book, line: Line, margin_lu: float | None, limits: Limits) -> Finding:
    subject, place = line.subject, f"{book.path.name}:{line.line}"
    fields: dict[str, Any] = {"frame": layout.frame_at(line.at), "stage": "plan", "owner": line.owner}
    fields["details"] = {"line": line.line}
    if margin_lu is None:
        return Finding(VOICE.id, "passed", subject, cause=f"{place}: Nothing plays under this voice.", **fields)
    least = limits.of(VOICE, subject)
    cause = f"{place}: This voice is {margin_lu:+.1f} LU against the music and effects (least {least:+g} LU)."
    fix = f"Add {least - margin_lu + 0.5:.0f} dB or more to its gain or to the music's dip, or move an effect away."
    return VOICE.finding(subject, margin_lu, least, cause=cause, fix=fix, **fields)
