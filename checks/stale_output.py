"""Did a step really write its output, or is that still yesterday's file?"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath

from ..core.findings import Finding

ID = "stale_output"

# What tools add to a name that is taken: -2, _1, .001, " (1)", " 2", "2", "_v2", " copy", " - Copy (2)".
_NUMBERING = r"(?:[-_. ]*(?:v?\d+|\(\d+\)|\(?copy\)?(?:[-_ ]*\(?\d+\)?)?))"


@dataclass(frozen=True)
class Stamp:
    """What the file system says of one file. `changed_ns` is None where it keeps no such time."""

    size: int
    modified_ns: int
    changed_ns: int | None
    inode: int
    mode: int
    links: int


def is_numbered_like(name: str, output: str) -> bool:
    """Whether `name` is what a tool that never overwrites would write in place of `output`."""
    suffixes = PurePath(output).suffixes
    endings = {"".join(suffixes[index:]) for index in range(len(suffixes) + 1)}
    return any(
        re.fullmatch(re.escape(output.removesuffix(ending)) + _NUMBERING + re.escape(ending), name, re.IGNORECASE)
        for ending in endings
    )


def was_written(before: Stamp | None, after: Stamp) -> bool:
    """Whether a file whose bytes are the same as before was written all the same."""
    if before is None:
        return True
    if (before.size, before.modified_ns, before.inode) != (after.size, after.modified_ns, after.inode):
        return True
    # A tool may put the old modification time back. The change time cannot be set, but chmod and ln move it too.
    return before.changed_ns != after.changed_ns and (before.mode, before.links) == (after.mode, after.links)


def judge(
    output: str,
    before: Mapping[str, Stamp],
    after: Mapping[str, Stamp] | None,
    changed: set[str],
    siblings: list[str],
) -> Finding:
    """Judge one output, which is a file or a folder of files; `after` is None if it does not exist.

    `changed` names the files whose bytes differ. `siblings` are the numbered files that the step wrote beside the
    output and that are not just copies of the old one.
    """
    unmoved = [
        name
        for name, stamp in (after or {}).items()
        if name not in changed and not was_written(before.get(name), stamp)
    ]
    instead = f" The step wrote {', '.join(siblings)} instead." if siblings else ""
    fix = (
        f"Make the tool overwrite {output}, or have the command remove it first."
        if siblings
        else f"Check that the command writes {output}, even when that already exists."
    )
    if after is None:
        cause = f"{output} does not exist after the step."
    elif not after:
        cause = f"{output} is an empty folder after the step."
    elif unmoved and len(unmoved) < len(after):
        cause = f"{len(unmoved)} of the {len(after)} files in {output} are from an earlier run, such as {unmoved[0]}."
        fix = "Delete the files that the step no longer makes, and have it overwrite the rest."
    elif unmoved or (siblings and not changed):
        cause = f"{output} was not rewritten: it is still the old one."
    else:
        cause = f"{output} was written." if changed else f"{output} was rewritten with identical bytes."
        return Finding(ID, "passed", output, cause=cause)
    return Finding(ID, "refused", output, cause=cause + instead, fix=fix, details={"siblings": siblings})
