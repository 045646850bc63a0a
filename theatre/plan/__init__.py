"""The planner: block a book's movement, and refuse what would not play, before anything is built."""

from pathlib import Path

from ...core.findings import Report
from ...core.project_file import project_limits
from ..book.model import Book
from . import contacts, props, rules, shots
from .audience import audience
from .blocking import block
from .gaps import gaps

_RULES = (rules.walks, rules.bounds, rules.clashes, rules.holds, rules.curtains)


def check_book(book: Book, scene: Path | None = None) -> Report:
    """Every refusal at once, in the order of the book's lines.

    The limits are those of the project in which `scene` will be committed, or else of the one that holds the book.
    """
    blocking, limits = block(book), project_limits(scene or book.path.absolute())
    findings = [finding for rule in _RULES for finding in rule(blocking)]
    findings += [*contacts.reaches(blocking, limits), *contacts.collisions(blocking, limits)]
    findings += props.handlings(blocking, limits)
    findings += shots.handhelds(blocking)
    refused_lines = {finding.details["line"] for finding in limits.waived(findings) if finding.status == "refused"}
    findings += gaps(blocking, limits, refused_lines)
    findings += audience(blocking, limits)
    findings.sort(key=lambda finding: finding.details.get("line", 0))
    details = {"title": book.title, "seconds": book.duration, "limits": limits.to_json()}
    return Report(limits.waived(findings), details=details)
