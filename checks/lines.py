"""Every line of a play is read or heard. To be read it is lit, whole, in view and large enough, for long enough.

The planner and the gate each find what the live camera gets of a line, and both are judged here.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypedDict

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "line"
PACE = Limit("line_pace", "Reading Pace", 25.0, "letters/s")
SIZE = Limit("line_size", "Letter Size", 3.0, "%", ceiling=False)  # of the picture's shorter side
LIT_SHARE = 0.25  # of a projector's usual strength
_FEWEST_LETTERS = 12  # the eye needs this long to find a line at all

Fault = Literal["", "missing", "dark", "cut", "unframed", "hidden", "small"]
_FAULTS: dict[Fault, tuple[str, str]] = {
    "missing": ("its slide, projector or screen does not render", "Build the play again from its book."),
    "dark": ("its projector does not throw it", "Build the play again from its book."),
    "cut": ("it runs off its screen", "Build the play again from its book."),
    "unframed": (
        "it is not all in the view of the camera {camera}",
        'Cut to a camera that sees its screen, or give the line a voice or screen = "subtitles".',
    ),
    "hidden": (
        "something hides it from the camera {camera}",
        "Clear the view of its screen, or give the line a voice.",
    ),
    "small": (
        "its letters are {size:.1f}% of the picture from the camera {camera} (least {least:g}%)",
        "Split it into shorter lines, or bring the camera nearer.",
    ),
}


@dataclass(frozen=True)
class PromisedLine:
    """`caption` is `text` with its speaker's name. It lasts from frame `first` until before `end`."""

    subject: str
    owner: str
    text: str
    caption: str
    first: int
    end: int
    is_projected: bool
    is_spoken: bool


@dataclass(frozen=True)
class Glimpse:
    """What the live camera gets of a line on one frame. `size` is the font's, in the unit of `SIZE`."""

    frame: int
    camera: str
    fault: Fault
    size: float = 0.0


@dataclass(frozen=True)
class Showing:
    """`unheard` says why a voice that the line was given is not known to play."""

    line: PromisedLine
    glimpses: list[Glimpse]
    unheard: str = ""


class AudienceFacts(TypedDict):
    lines: list[Showing]
    edge_on: dict[str, list[int]]  # for each puppet, the frames on which it is seen from its edge


AUDIENCE = Track("audience", AudienceFacts)


def reading_seconds(line: PromisedLine, limits: Limits) -> float:
    """A character of Chinese, Japanese or Korean counts as two letters, and an accent or vowel sign as none."""
    letters = (each for each in line.text if unicodedata.category(each) not in ("Mn", "Cf"))
    count = sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in letters)
    return max(count, _FEWEST_LETTERS) / max(limits.of(PACE, line.subject), 1e-3)


def judge_line(showing: Showing, fps: float, limits: Limits) -> Finding:
    """`details.by` says how it reaches the audience, and `details.fault` why it does not."""
    line, least = showing.line, limits.of(SIZE, showing.line.subject)
    glimpses = [
        replace(each, fault="small") if not each.fault and each.size < least else each for each in showing.glimpses
    ]
    readable = [each for each in glimpses if not each.fault]
    seconds = (len(readable) if line.is_projected else line.end - line.first) / fps
    needed, quoted = reading_seconds(line, limits), _quoted(line.text)
    finding = Finding(ID, "passed", line.subject, frame=line.first, owner=line.owner)
    timed = replace(finding, measured=seconds, limit=needed, unit="s")
    cause = f"{quoted} can be read for {seconds:.2f} s, and needs {needed:.2f} s"
    if seconds >= needed:
        sizes = {"letter_percent": min(each.size for each in readable)} if readable else {}
        details = {"by": "screen" if line.is_projected else "subtitles", **sizes}
        return replace(timed, cause=f"{cause}.", details=details)
    if line.is_spoken and not showing.unheard:
        return replace(finding, cause=f"{quoted} is spoken.", details={"by": "voice"})
    if line.is_spoken:
        cause = f"{cause}, and its voice was not measured: {showing.unheard}."
        return replace(timed, status="not_measured", cause=cause, fix="Build the play again from its book.")
    if not (worst := _commonest_fault(glimpses)):
        fix = "Show it for longer, or shorten it."
        return replace(timed, status="refused", cause=f"{cause}.", fix=fix, details={"fault": "brief"})
    why, fix = _FAULTS[worst.fault]
    cause = f"{cause}: from frame {worst.frame} {why.format(camera=worst.camera, size=worst.size, least=least)}."
    return replace(timed, status="refused", frame=worst.frame, cause=cause, fix=fix, details={"fault": worst.fault})


def _commonest_fault(glimpses: Sequence[Glimpse]) -> Glimpse | None:
    """Its first frame. A projector is dark for a frame or two as it fades up and down, which is no fault."""
    faults = [each.fault for each in glimpses if each.fault]
    if faults.count("dark") <= 2:
        faults = [each for each in faults if each != "dark"]
    commonest = max(dict.fromkeys(faults), key=faults.count, default=None)
    return next((each for each in glimpses if each.fault == commonest), None)


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def _judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for showing in recording.facts(AUDIENCE)["lines"]:
        yield judge_line(showing, recording.timeline.fps, limits)


CHECK = Check(ID, "Lines", (AUDIENCE.name,), _judge, (PACE, SIZE), edition=3)
