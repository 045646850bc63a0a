"""Measure a puppet's limits, and write them into its profile."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from ...core.files import make_folder, write_atomically
from ...core.findings import Finding, Report, within
from ...core.progress import Steps
from ...core.toml.document import read_text
from ...production.workers.launch import run_function
from ..plan.gaps import JOINT_GAP_MM
from .profile import read_profile

_LIMITS_TABLE = re.compile(r"^[ \t]*\[[ \t]*limits\b.*\n?(?:(?![ \t]*\[).*\n?)*", re.MULTILINE | re.IGNORECASE)


def probe_puppet(path: Path, movements: int) -> Steps[Report]:
    """A puppet that cannot hold together even in the slowest walk is refused, and its profile left as it is."""
    read_profile(path, measured=False)
    make_folder(path.absolute().parent)
    with tempfile.TemporaryDirectory(prefix="stagecheck-probe-") as logs:
        arguments = {"path": path.absolute(), "movements": movements}
        found = yield from run_function("theatre.build.probing:measure", arguments, Path(logs), name="probe")
    limits = found["limits"]
    measured, allowed = found["walk_mm"], JOINT_GAP_MM - limits["margin_mm"]
    status = within(float("nan") if measured is None else measured, allowed)
    cause = f"It walks at {limits['walk_speed']:g} m/s at best, with a margin of {limits['margin_mm']:g} mm."
    fix = "" if status == "passed" else "Raise substeps in the profile, or make the parts' masses more alike."
    if status == "passed":
        kept = _LIMITS_TABLE.sub("", read_text(path)).rstrip()
        write_atomically(path, f"{kept}\n\n{_tables(found)}")
    return Report((Finding("probe", status, path.name, None, measured, allowed, "mm", cause, fix),), details=found)


def _tables(found: dict[str, Any]) -> str:
    limits = "\n".join(f"{name} = {json.dumps(value)}" for name, value in found["limits"].items())
    gaps = "\n".join(f"{json.dumps(name, ensure_ascii=False)} = {row}" for name, row in found["gaps"].items())
    return f"""\
[limits]  # written by `stagecheck probe`
# The fastest walk opens {found["walk_mm"]:.2f} mm; with an arm change, {found["reaching_walk_mm"]:.2f} mm.
# The prediction was at worst {found["worst_error_mm"]:.3f} mm low, on {found["compared"]} movements near the limit.
{limits}

[limits.gaps]  # millimetres: at rest, per m/s, per m/s², and per (rad/s)² of spin and of twist
{gaps}
"""
