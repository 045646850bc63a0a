"""What the sound commands share: the target's options, and the table of figures."""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..checks.sound.targets import PRESETS, Target
from ..core.errors import BadInput
from ..core.findings import Report
from . import terminal

_COLUMNS = {
    "seconds": "seconds",
    "LUFS": "integrated_lufs",
    "range LU": "range_lu",
    "short max": "short_term_max_lufs",
    "moment max": "momentary_max_lufs",
    "dBTP": "true_peak_dbtp",
    "silent s": "silent_seconds",
}


def add_target_arguments(parser: argparse.ArgumentParser) -> None:
    presets = ", ".join(f"{name} ({preset.lufs:g})" for name, preset in PRESETS.items())
    parser.add_argument("--target", "--preset", metavar="LUFS", help=f"a loudness in LUFS, or a preset: {presets}")
    parser.add_argument("--tolerance", type=float, metavar="LU", help="how far from the target it may be (default 1)")
    parser.add_argument("--true-peak", type=float, metavar="DBTP", help="the target's highest true peak (default -1)")


def target_of(arguments: argparse.Namespace) -> Target | None:
    options = {"tolerance_lu": arguments.tolerance, "true_peak_dbtp": arguments.true_peak}
    changes = {name: value for name, value in options.items() if value is not None}
    if arguments.target is None:
        if changes:
            raise BadInput("--tolerance and --true-peak belong to a target; give --target too.")
        return None
    try:
        target = PRESETS.get(arguments.target.lower()) or Target(float(arguments.target))
    except ValueError:
        raise BadInput(f"The target {arguments.target} is neither a number nor {', '.join(PRESETS)}.") from None
    return replace(target, name="the target", **changes) if changes else target


def describe(report: Report) -> str:
    """The figures of every sound, then the findings that need attention."""
    attention = replace(report, findings=tuple(each for each in report.findings if each.status != "passed"))
    sounds = report.details.get("sounds")
    return "\n\n".join([*([figures_table(sounds)] if sounds else []), terminal.describe(attention)])


def figures_table(sounds: Iterable[Mapping[str, Any]]) -> str:
    return terminal.table(("sound", "result", *_COLUMNS, "clipped"), map(_row, sounds))


def _row(sound: Mapping[str, Any]) -> list[str]:
    figures = sound["figures"] or {}
    levels = ["-" if figures.get(key) is None else f"{figures[key]:.2f}" for key in _COLUMNS.values()]
    return [sound["name"], sound["result"].replace("_", " "), *levels, str(figures.get("clipped_samples", "-"))]
