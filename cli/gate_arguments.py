"""The arguments that the commands of the gate share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..production.gate.options import Options

SWITCH_FLAGS = ("repair", "resimulate", "quick", "strict", "scripts", "take")  # named as in `Options`
# The flags of `add_workers` -> the fields of an Allowance.
ALLOWANCE_FLAGS = {
    "timeout": "seconds",
    "memory": "memory_mb",
    "threads": "threads",
    "reserve_disk": "reserve_disk_mb",
    "reserve_memory": "reserve_memory_mb",
}


def add_scene(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scene", type=Path, metavar="SCENE.blend", help="the working file")


def add_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION", help="such as v0002, 2 or HEAD")


def add_author(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--author", metavar="NAME", help="default: STAGECHECK_AUTHOR, or else your login")


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.blend", help="the file to write; it may be the input"
    )


def add_judging(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--repair", action="store_true", help="rebake what no longer fits, and insert the held frame, in the candidate"
    )
    parser.add_argument("--strict", action="store_true", help="refuse warnings too, unless they are waived")
    effort = parser.add_mutually_exclusive_group()
    effort.add_argument("--resimulate", action="store_true", help="simulate every bake again, whatever its record says")
    effort.add_argument(
        "--quick", action="store_true", help="simulate only a bake's first frames again; the others are not measured"
    )


def add_workers(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("workers")
    group.add_argument("--scripts", action="store_true", help="run the Python in the file; only if you trust it")
    group.add_argument("--timeout", type=positive, metavar="SECONDS", help="time limit of each (default: 12 hours)")
    group.add_argument("--memory", type=positive, metavar="MB", help="memory limit of each (default: 90%% of RAM)")
    group.add_argument("--threads", type=count, metavar="N", help="threads of each (default: all)")
    group.add_argument("--reserve-disk", type=amount, metavar="MB", help="disk that must stay free (default: 200)")
    group.add_argument("--reserve-memory", type=amount, metavar="MB", help="free memory each needs (default: 500)")


def options_from(arguments: argparse.Namespace) -> "Options":
    from ..core.processes import Allowance
    from ..production.gate.options import Options
    from ..production.store.records import signature

    given = {field: getattr(arguments, flag, None) for flag, field in ALLOWANCE_FLAGS.items()}
    allowance = Allowance(**{field: value for field, value in given.items() if value is not None})
    author = signature(getattr(arguments, "author", None) or "")  # here, because a farm has logins of its own
    switches: dict[str, Any] = {name: getattr(arguments, name, False) for name in SWITCH_FLAGS}
    return Options(allowance=allowance, author=author, **switches)


def positive(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"{text} is not above 0")
    return float(text)


def amount(text: str) -> float:
    return 0.0 if float(text) == 0 else positive(text)


def count(text: str) -> int:
    positive(text)
    return int(text)
