"""Measure a puppet's limits, and write them into its profile."""

from dataclasses import asdict, astuple, dataclass
from pathlib import Path

import tomlkit

from ...checks.joint_gap import GAP
from ...core.files import make_folder, write_atomically
from ...core.findings import Report
from ...core.progress import Steps
from ...core.scratch import scratch
from ...core.toml.document import read_text
from ...production.workers.job import Job
from ...production.workers.launch import run_job
from .profile import MeasuredLimits, read_profile


@dataclass(frozen=True)
class Probed:
    """`compared` movements came near the limit, and their prediction was at most `worst_error_mm` too low."""

    limits: MeasuredLimits
    walk_mm: float
    reaching_walk_mm: float
    compared: int
    worst_error_mm: float


@dataclass(frozen=True)
class ProbePuppet(Job[Probed], function="..build.probing:probe"):
    profile: Path
    movements: int


def probe_puppet(path: Path, movements: int) -> Steps[Report]:
    """A puppet that cannot hold together even in the slowest walk is refused, and its profile left as it is."""
    rig = read_profile(path, measured=False).rig
    make_folder(path.absolute().parent)
    with scratch() as logs:
        found = yield from run_job(ProbePuppet(path.absolute(), movements), logs)
    limits = {"rig": rig, **{name: value for name, value in vars(found.limits).items() if name != "gaps"}}
    gaps = {joint: astuple(model) for joint, model in found.limits.gaps.items()}
    speed, margin = found.limits.walk_speed, found.limits.margin_mm
    cause = f"It walks at {speed:g} m/s at best, with a margin of {margin:g} mm."
    fix = "Raise substeps in the profile, or make the parts' masses more alike."
    finding = GAP.finding(path.name, found.walk_mm, GAP.default - margin, check="probe", cause=cause, fix=fix)
    if finding.status == "passed":
        _write_limits(path, found, limits, gaps)
    return Report((finding,), details={**asdict(found), "limits": limits, "gaps": gaps})


def _write_limits(path: Path, found: Probed, limits: dict[str, object], gaps: dict[str, tuple[float, ...]]) -> None:
    """The rest of the profile stays as its author wrote it."""
    profile, table, models = tomlkit.parse(read_text(path)), tomlkit.table(), tomlkit.item(gaps)
    for key in [key for key in profile if key.casefold() == "limits"]:
        del profile[key]
    walks = f"The fastest walk opens {found.walk_mm:.2f} mm; with an arm change, {found.reaching_walk_mm:.2f} mm."
    error = f"The prediction was at worst {found.worst_error_mm:.3f} mm low, on {found.compared} movements"
    table.add(tomlkit.comment(walks)).add(tomlkit.comment(f"{error} near the limit."))
    models.comment("millimetres: at rest, per m/s, per m/s², and per (rad/s)² of spin and of twist")
    table.update({**limits, "gaps": models})
    profile["limits"] = table.comment("written by `stagecheck probe`")
    write_atomically(path, tomlkit.dumps(profile))
