"""What `validate`, `commit` and `verify` share: one shot or many, here or on a farm."""

import argparse
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from . import terminal
from .gate_arguments import ALLOWANCE_FLAGS, SWITCH_FLAGS, count, options_from

if TYPE_CHECKING:
    from ..production.farm.orders import Command
    from ..production.gate.options import Options

_INDEX = Path("stagecheck-index")
_ON_A_CLUSTER = 100  # shots at once; each keeps a lock file open here
_TASK_FLAGS = (*SWITCH_FLAGS, "author", "version", "files_only", *ALLOWANCE_FLAGS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenes", nargs="+", type=Path, metavar="SCENE.blend", help="working files, or folders of them")
    group = parser.add_argument_group("many shots")
    group.add_argument("-j", "--jobs", type=count, metavar="N", help="shots at once (default: 1; on a cluster, 100)")
    group.add_argument("--index", type=Path, metavar="DIR", help=f"where the HTML index goes (default: {_INDEX})")
    elsewhere = group.add_mutually_exclusive_group()
    elsewhere.add_argument("--scheduler", metavar="ADDRESS", help="run on the workers of this Dask scheduler")
    elsewhere.add_argument(
        "--export-job", type=Path, metavar="JOB.json", help="run nothing; write an Open Job Description template"
    )


def run(arguments: argparse.Namespace, command: "Command", **particulars: Any) -> Steps[Report]:
    """One named file gets its own report. A folder or several files get a summary and an index."""
    from ..production.farm.batch import run_all
    from ..production.farm.cluster import connected
    from ..production.farm.orders import Order, shots_in

    scenes = shots_in(arguments.scenes, command)
    if arguments.export_job:
        return _export(arguments, command, scenes)
    if arguments.scheduler == "":
        raise BadInput("--scheduler needs an address, such as tcp://127.0.0.1:8786.")
    jobs = min(arguments.jobs or (_ON_A_CLUSTER if arguments.scheduler else 1), len(scenes))
    options = options_from(arguments) if arguments.scheduler else _sharing_cores(options_from(arguments), jobs)
    orders = [Order(command, scene, options, **particulars) for scene in scenes]
    with ExitStack() as stack:
        carry_out = stack.enter_context(connected(arguments.scheduler)).run if arguments.scheduler else Order.steps
        if len(arguments.scenes) == 1 and not arguments.scenes[0].is_dir() and not arguments.index:
            keep_in = "" if arguments.scheduler else getattr(arguments, "keep_in", "")
            return (yield from carry_out(replace(orders[0], options=replace(options, keep_in=keep_in))))
        return (yield from run_all(orders, jobs, arguments.index or _INDEX, carry_out))


def describe(report: Report) -> str:
    if template := report.details.get("template"):
        return terminal.printable(f"Wrote {template}, with {len(report.details['scenes'])} tasks. Nothing was run.")
    if "shots" not in report.details:
        return terminal.describe(report)
    from ..production.farm.index_page import by_urgency, tally

    shots = by_urgency(report.details["shots"])
    rows = [(s["status"], s["name"], s["version"] or "", f"{s['seconds']:.0f} s", s["tally"]) for s in shots]
    parts = [
        terminal.table(("status", "shot", "version", "time", "findings"), rows),
        "\n".join(terminal.printable(f"{shot['name']}: {shot['reason']}") for shot in shots if shot["reason"]),
        terminal.printable(f"{tally(shots)}. The index is {report.details['index']}"),
    ]
    return "\n\n".join(filter(None, parts))


def _sharing_cores(options: "Options", jobs: int) -> "Options":
    from ..core.processes import cores

    if jobs == 1 or options.allowance.threads:
        return options
    return replace(options, allowance=replace(options.allowance, threads=max(cores() // jobs, 1)))


def _export(arguments: argparse.Namespace, command: str, scenes: list[Path]) -> Report:
    from ..production.farm.job_template import write_template

    flags = []
    for name in _TASK_FLAGS:
        if (value := getattr(arguments, name, None)) is not None and value is not False:
            flags.append(f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}"))
    write_template(arguments.export_job, command, scenes, flags, getattr(arguments, "message", None))
    return Report(details={"template": arguments.export_job, "scenes": scenes})
