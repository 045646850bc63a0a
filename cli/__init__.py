"""The `stagecheck` command."""

import argparse
import importlib
import json
import os
import pkgutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from .. import __version__
from ..core.errors import BadInput, StagecheckError, as_ours
from ..core.findings import REPORT_FORMAT, Report
from ..core.progress import Progress, finish
from . import commands, report_files, terminal

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. Returns 0 passed, 1 refused, 2 bad input, 3 our failure or a dead worker."""
    argv = sys.argv[1:] if argv is None else list(argv)
    as_json = "--json" in argv
    with ExitStack() as kept:
        try:
            arguments = _parser().parse_args(argv)
            with _at_work() as show:
                with report_files.prepared(arguments, kept):
                    outcome = arguments.run(arguments)
                    report = outcome if isinstance(outcome, Report) else finish(outcome, show)
                report_files.write(arguments, report)
        except KeyboardInterrupt:
            return _fail("Interrupted.", INTERRUPTED, as_json)
        except Exception as error:
            failure = as_ours(error)
            return _fail(str(failure), failure.exit_status, as_json)
        terminal.write(report.dumps() if as_json else _described(arguments, report))
        if arguments.html:
            _add_pictures(arguments, report)
    return report.exit_status


def _described(arguments: argparse.Namespace, report: Report) -> str:
    text = arguments.describe(report)
    return terminal.with_passes(text, report) if arguments.verbose else text


def _add_pictures(arguments: argparse.Namespace, report: Report) -> None:
    """The verdict is printed and its page written by now. Nothing that happens here changes the exit status."""
    try:
        with _at_work() as show:
            finish(report_files.add_pictures(arguments, report), show)
    except (KeyboardInterrupt, StagecheckError, OSError) as error:
        print(f"stagecheck: {arguments.html} has no pictures. {str(error) or 'Interrupted.'}", file=sys.stderr)


@contextmanager
def _at_work() -> Iterator[Callable[[Progress], None]]:
    with _output_to_stderr(), _terminate_like_ctrl_c(), terminal.progress_line() as show:
        yield show


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="stagecheck", description="Prove that a Blender shot still performs after it is saved.")
    parser.add_argument("--version", action="version", version=f"stagecheck {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f".{found.name}", commands.__name__)
        summary = (command.__doc__ or "").splitlines()[0]
        own = subparsers.add_parser(found.name, help=summary, description=command.__doc__, allow_abbrev=False)
        command.add_arguments(own)
        own.add_argument("--json", action="store_true", help="print one JSON report and nothing else")
        own.add_argument("--verbose", action="store_true", help="list every pass, instead of counting them")
        report_files.add_arguments(own)
        own.set_defaults(run=command.run, describe=getattr(command, "describe", terminal.describe))
    return parser


def _fail(message: str, exit_status: int, as_json: bool) -> int:
    print(f"stagecheck: {message}", file=sys.stderr)
    if as_json:
        report = {"format": REPORT_FORMAT, "status": "error", "version": None, "message": message, "findings": []}
        print(json.dumps(report, indent=1))
    return exit_status


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Keep standard output for the report, even from C code that prints."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def _terminate_like_ctrl_c() -> Iterator[None]:
    """A render manager stops a job with SIGTERM, or with CTRL_BREAK on Windows. Cancel tidily then, too."""
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    previous = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in previous.items():
            signal.signal(stop, handler or signal.SIG_DFL)
