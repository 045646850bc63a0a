"""Note, approve and pin a version. None of them changes its files."""

from dataclasses import asdict

from ...core.errors import BadInput
from ...core.files import File, writing_in
from ...core.findings import Report
from ..store.records import now, signature
from ..store.remarks import Kind, Remark, add_remark
from .choosing import store_of, version_in

_MOST_LETTERS = 10_000


def note(scene: File, version: str, text: str, *, author: str = "") -> Report:
    """Add a note to a version."""
    return remark(scene, version, "note", text, author)


def approve(scene: File, version: str, text: str = "", *, author: str = "") -> Report:
    """Record that a person approves of a version. That does not accept it."""
    return remark(scene, version, "approval", text, author)


def pin(scene: File, version: str, text: str = "", *, author: str = "", remove: bool = False) -> Report:
    """Make `prune` spare a version, or with `remove` no longer."""
    return remark(scene, version, "unpin" if remove else "pin", text, author)


def remark(scene: File, version: str | None, kind: Kind, text: str, author: str) -> Report:
    if kind == "note" and not text.strip():
        raise BadInput("A note needs some text.")
    if len(text) > _MOST_LETTERS:
        raise BadInput(f"The text has {len(text):,} letters, and the most is {_MOST_LETTERS:,}.")
    store, said = store_of(scene), Remark(kind, signature(author), now(), text.strip())
    with writing_in(store.folder), store.writing():  # so that no prune comes between
        version = version_in(store, version)
        add_remark(store.folder, version, said)
    return Report(details={"about": version, "remark": asdict(said)})


def summary(report: Report) -> str:
    return f"{report.details['about']}: {Remark(**report.details['remark'])}"
