"""Absolute path: a scene that names its files from the root breaks on the next machine."""

from collections.abc import Collection, Iterable, Iterator

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from .catalogue import Check

ID = "absolute_path"


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for file in recording.facts("files")["files"]:
        if file["is_used"] and file["found"] and not file["written"].startswith("//"):
            cause = f"The {file['kind']} {file['subject']} has the absolute path {file['written']}."
            fix = "Use File > External Data > Make Paths Relative, unless every machine has that path."
            yield Finding(ID, "warning", file["subject"], cause=cause, fix=fix)


def without(findings: Iterable[Finding], relative: Collection[str]) -> tuple[Finding, ...]:
    """Drop the warnings about paths that are relative in the working file. A copy on another drive loses that."""
    return tuple(each for each in findings if each.check != ID or each.subject not in relative)


CHECK = Check(ID, "Absolute Path", ("files",), judge)
