"""Missing file: everything that the scene reads from outside is there."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from .catalogue import Check

ID = "missing_file"


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts("files")
    for file in facts["files"]:
        name, kind, path = file["subject"], file["kind"], file["path"]
        details = {"kind": kind, "path": path}
        lost = [block["name"] for block in facts["missing_blocks"] if kind == "library" and block["library"] == name]
        if file["found"] and not lost:
            yield Finding(ID, "passed", name, cause=f"The {kind} {name} is at {path}.", details=details)
            continue
        cause = f"The {kind} {name} is not at {path}."
        fix = "Put it back, or use File > External Data > Find Missing Files."
        if file["found"]:
            cause = f"The library {path} no longer holds {', '.join(lost[:5])}."
            fix = "Restore them in the library, or remove them from this file."
        if not file["is_used"]:
            cause += " No render of this scene uses it."
        yield Finding(ID, "refused" if file["is_used"] else "warning", name, cause=cause, fix=fix, details=details)


CHECK = Check(ID, "Missing File", ("files",), judge)
