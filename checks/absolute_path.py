"""Absolute path: a scene that names its files from the root breaks on the next machine."""

from collections.abc import Iterator

from .catalogue import Check
from .findings import Finding
from .limits import Limits
from .recording import Recording

ID = "absolute_path"


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for file in recording.facts("files")["files"]:
        if file["is_used"] and file["found"] and not file["written"].startswith("//"):
            cause = f"The {file['kind']} {file['subject']} has the absolute path {file['written']}."
            fix = "Use File > External Data > Make Paths Relative, unless every machine has that path."
            yield Finding(ID, "warning", file["subject"], cause=cause, fix=fix)


CHECK = Check(ID, "Absolute Path", ("files",), judge)
