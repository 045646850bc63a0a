"""The planner: block a book's movement, and refuse what would not play, before anything is built."""

from ...core.findings import Report
from ..book.model import Book
from . import contacts, rules, shots
from .blocking import block
from .gaps import gaps

_CHECKS = (
    rules.walks,
    rules.clashes,
    rules.holds,
    rules.curtains,
    contacts.reaches,
    contacts.collisions,
    shots.handhelds,
)


def check_book(book: Book) -> Report:
    """Every refusal at once, in the order of the book's lines."""
    blocking = block(book)
    findings = [finding for check in _CHECKS for finding in check(blocking)]
    findings += gaps(blocking, {finding.details["line"] for finding in findings if finding.status == "refused"})
    findings.sort(key=lambda finding: finding.details.get("line", 0))
    return Report(tuple(findings), details={"title": book.title, "seconds": book.duration})
