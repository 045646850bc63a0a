"""Run a sound generator until its result fits a loudness target.

Put the generator's command after `--`. In it, {output} stands for the file to write, and {seed} and {attempt} change
with every attempt. All attempts and their figures are kept in OUTPUT.attempts.
"""

import argparse
from pathlib import Path

from ...core.findings import Report
from ...core.progress import Steps
from .. import sound
from ..gate_arguments import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    parser.add_argument("-o", "--output", type=Path, required=True, help="where the sound that fits goes")
    parser.add_argument("--attempts", type=int, default=5, help="how often to try at most (default 5)")
    parser.add_argument("--seed", type=int, default=1, help="the first attempt's {seed} (default 1)")
    parser.add_argument("--time-limit", type=positive, default=3600, metavar="SECONDS", help="for each attempt")
    sound.add_target_arguments(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...core.processes import Allowance
    from ...production.sound.regenerating import regenerate_sound

    return regenerate_sound(
        arguments.command,
        arguments.output,
        sound.target_of(arguments),
        attempts=arguments.attempts,
        seed=arguments.seed,
        allowance=Allowance(seconds=arguments.time_limit),
    )


def describe(report: Report) -> str:
    attempts = sound.figures_table(attempt["sound"] for attempt in report.details["attempts"])
    return f"{attempts}\n\n{sound.describe(report)}"
