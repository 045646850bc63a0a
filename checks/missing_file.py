"""Missing file: everything that the scene reads from outside is there."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "missing_file"


@dataclass(frozen=True)
class OutsideFile:
    """`written` is the path as the scene gives it. `found` are the files there: several for a sequence, or none.

    It `follows_scene` if relative paths lead all the way to it: its own, and that of its library.
    """

    subject: str
    kind: str
    written: str
    path: Path
    found: tuple[Path, ...]
    is_used: bool
    follows_scene: bool


class MissingBlock(TypedDict):
    name: str
    library: str


class FileFacts(TypedDict):
    files: list[OutsideFile]
    missing_blocks: list[MissingBlock]


FILES = Track("files", FileFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(FILES)
    for file in facts["files"]:
        name, kind, path = file.subject, file.kind, str(file.path)
        details = {"kind": kind, "path": path}
        lost = [block["name"] for block in facts["missing_blocks"] if kind == "library" and block["library"] == name]
        if file.found and not lost:
            yield Finding(ID, "passed", name, cause=f"The {kind} {name} is at {path}.", details=details)
            continue
        cause = f"The {kind} {name} is not at {path}."
        fix = "Put it back, or use File > External Data > Find Missing Files."
        if file.found:
            cause = f"The library {path} no longer holds {', '.join(lost[:5])}."
            fix = "Restore them in the library, or remove them from this file."
        if not file.is_used:
            cause += " No render of this scene uses it."
        yield Finding(ID, "refused" if file.is_used else "warning", name, cause=cause, fix=fix, details=details)


CHECK = Check(ID, "Missing File", ("files",), judge)
