"""Find the cheapest solver settings with which a faulty take passes.

Each take is baked on a copy, and judged by every check. Without -o, nothing is written.
"""

import argparse
from pathlib import Path
from typing import Any

from ...core import summary
from ...core.findings import Finding, Report
from ...core.progress import Steps
from .. import terminal
from ..gate_arguments import add_scene, add_workers, count, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.blend", help="the file to write; it may be the input")
    parser.add_argument(
        "--check", action="append", default=[], metavar="ID", help="cure only this check's findings; may be repeated"
    )
    parser.add_argument("-j", "--jobs", type=count, metavar="N", help="takes at once (default: one a core, up to 4)")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.repairs.tune import tune

    return tune(arguments.scene, arguments.output, arguments.check, arguments.jobs, options_from(arguments))


def describe(report: Report) -> str:
    tuning, parts = report.details["tuning"], [terminal.describe(report)]
    if takes := tuning["takes"]:
        parts.append("\n".join(line for number, each in enumerate(takes, start=1) for line in _lines(number, each)))
    if not (faults := tuning["faults"]):
        parts.append("There is no fault for a setting to cure.")
    elif tuning["fix"]:
        rows = ((each["before"]["check"], each["before"]["subject"], *map(_figure, each.values())) for each in faults)
        parts.append(terminal.printable(f"The cheapest that passes: {tuning['fix']}"))
        parts.append(terminal.table(("check", "subject", "before", "after"), rows))
    output = report.details.get("output")
    return "\n\n".join([*parts, terminal.printable(f"Wrote {output}." if output else "Nothing was changed.")])


def _lines(number: int, take: dict[str, Any]) -> list[str]:
    against = [f"  {each['check']} of {each['subject']}: {_figure(each)}" for each in take["objections"]]
    return list(map(terminal.printable, [f"Take {number}. {take['description']}", *(against or ["  passes"])]))


def _figure(data: dict[str, Any] | None) -> str:
    if not data:
        return "cured"
    finding = Finding.from_json(data)
    return f"{summary.figure(finding.measured, finding.unit)} ({summary.status_word(finding.status)})".lstrip()
