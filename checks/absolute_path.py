"""Absolute path: a scene that names its files from the root breaks on the next machine."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .missing_file import FILES

ID = "absolute_path"
RELATIVE = Track("relative", list[str])  # the files whose paths are relative in the working file, if not in its copy


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    relative = recording.facts(RELATIVE) if recording.has(RELATIVE.name) else ()
    for file in recording.facts(FILES)["files"]:
        if file.is_used and file.found and not file.written.startswith("//") and file.subject not in relative:
            cause = f"The {file.kind} {file.subject} has the absolute path {file.written}."
            fix = "Use File > External Data > Make Paths Relative, unless every machine has that path."
            yield Finding(ID, "warning", file.subject, cause=cause, fix=fix)


CHECK = Check(ID, "Absolute Path", ("files",), judge)
