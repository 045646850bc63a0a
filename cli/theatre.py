"""What the theatre's commands share: the film's options, and a report short enough to read."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.findings import Report
from . import terminal
from .gate_arguments import count

if TYPE_CHECKING:
    from ..theatre.film.steps import Filming


def add_filming(parser: argparse.ArgumentParser, default: str) -> None:
    group = parser.add_argument_group("film", f"Each is as {default} has it, unless given.")
    group.add_argument("--size", type=size, metavar="WxH", help="in pixels, such as 1280x720")
    group.add_argument("--samples", type=count, metavar="N", help="samples a pixel")
    group.add_argument("--step", type=count, metavar="N", help="frames a picture: 2 films on twos")


def filming_from(arguments: argparse.Namespace) -> "Filming":
    from ..theatre.film.steps import Filming

    return Filming(
        arguments.size, arguments.samples, arguments.step, threads=arguments.threads, scripts=arguments.scripts
    )


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.lower().split("x"))
    if not all(16 <= side <= 8192 and side % 2 == 0 for side in (width, height)):
        raise argparse.ArgumentTypeError("width and height must be even, and from 16 to 8192")
    return width, height


def describe(report: Report) -> str:
    """A play has hundreds of passing findings. Show what needs attention, and the figures that a director asks for."""
    needing = tuple(finding for finding in report.findings if finding.status != "passed")
    verdict = terminal.describe(report).splitlines()[-1]
    parts = [_gaps(report), *_notes(report), terminal.describe(replace(report, findings=needing)).rpartition("\n\n")[0]]
    return "\n\n".join(part for part in (*parts, verdict) if part)


def _gaps(report: Report) -> str:
    joints = {
        each.subject: {"predicted_mm": each.measured}
        for each in report.findings
        if each.check == "predicted_gap" and each.status == "passed"
    }
    for finding in report.findings:
        joints |= finding.details["joints"] if finding.check == "gap_prediction" else {}
    rows = [
        (name, *("" if gaps.get(key) is None else f"{gaps[key]:.3f} mm" for key in ("predicted_mm", "measured_mm")))
        for name, gaps in joints.items()
        if max(figure or 0 for figure in gaps.values()) >= 0.5
    ]
    return terminal.table(("joints that open 0.5 mm or more", "predicted", "measured"), rows) if rows else ""


def _notes(report: Report) -> list[str]:
    notes = list(
        {
            each.subject: each.cause for each in report.findings if (each.check, each.status) == ("touch", "passed")
        }.values()
    )
    notes += [each.cause for each in report.findings if each.check == "film" and "frames" in each.details]
    notes += [each.cause for each in report.findings if (each.check, each.status) == ("proposal", "passed")]
    labels = {"kept": "Your edits to the scene are kept in", "scene": "Scene:", "film": "Film:"}
    labels["subtitles"] = "Subtitles:"
    notes += [f"{label} {report.details[key]}" for key, label in labels.items() if report.details.get(key)]
    return ["\n".join(map(terminal.printable, notes))]
