"""How the planner says no: the cue by its line, and a timing in the book's own words."""

from dataclasses import replace
from typing import Any

from ...core.findings import Finding
from ...core.limits import Limits
from .. import layout
from ..book.cues import Cue
from ..book.model import Book
from .channels import Channel, Move


def refusal(check: str, book: Book, cue: Cue, cause: str, fix: str, **figures: Any) -> Finding:
    """`figures` are fields of the finding. `retime`, the cue's keys as they would pass, goes into its details."""
    details = {"line": cue.line, "retime": figures.pop("retime", {})}
    figures.setdefault("frame", layout.frame_at(cue.at))
    return Finding(
        check,
        "refused",
        f"{cue.owner}, {cue.do} on line {cue.line}",
        cause=f"{book.path.name}:{cue.line}: {cause}",
        fix=fix,
        stage="plan",
        owner=cue.owner,
        details=details,
        **figures,
    )


def waived_as(limits: Limits, check: str, subject: str, finding: Finding) -> Finding:
    """A prediction is excused by the waiver that will excuse the commit's finding of this check and subject."""
    [judged] = limits.waived([replace(finding, check=check, subject=subject)])
    return replace(judged, check=finding.check, subject=finding.subject)


def starting_at(cue: Cue, start: float | None) -> tuple[str, dict[str, float]]:
    """The fix and the keys that start a cue at another time of the play."""
    if start is None:
        return "No other start fits. Shorten this cue or the others, or lengthen the play.", {}
    at = round(start - cue.act_start, 2) + 0.0  # the sum is never -0.0
    if at < 0:
        return f"Move it to the act before, {-at:g} s ahead of that act's end.", {}
    return f"Give it at = {at:g}.", {"at": at}


def lasting(channel: Channel, move: Move, duration: float) -> tuple[str, dict[str, float]]:
    """The fix and the keys that make a move longer."""
    following = [each for each in channel.moves if each.start > move.start and each.cue is not move.cue]
    late = move.start + duration - following[0].start if following else 0
    room = f" The {following[0].cue.do} on line {following[0].cue.line} must then start later." if late > 1e-6 else ""
    return f"Give it {move.key} = {duration:g}.{room}", {str(move.key): duration}
