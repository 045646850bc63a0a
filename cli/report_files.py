"""`--html` and `--junit`, which every command takes."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from .gate_arguments import options_from

_ENDINGS = {"html": (".html", ".htm"), "junit": (".xml",)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reports")
    group.add_argument("--html", type=Path, metavar="FILE.html", help="also write one page, with plots and pictures")
    group.add_argument("--junit", type=Path, metavar="FILE.xml", help="also write JUnit XML")


@contextmanager
def prepared(arguments: argparse.Namespace, kept: ExitStack) -> Iterator[None]:
    """Refuse a bad path before the work starts. If the work ends with no verdict, no earlier verdict stays.

    For a page, `arguments.keep_in` names a folder that lasts as long as `kept`, for the file to take its pictures of.
    """
    for option, endings in _ENDINGS.items():
        if path := getattr(arguments, option):
            from ..core.files import make_folder

            if path.suffix.lower() not in endings or path.is_dir():
                raise BadInput(f"--{option} needs a file whose name ends in {endings[0]}, and got {path}.")
            make_folder(path.parent)
            path.unlink(missing_ok=True)
    if arguments.html:
        from ..core.scratch import scratch

        arguments.keep_in = str(kept.enter_context(scratch()) / "candidate")
    try:
        yield
    except Exception as error:
        if arguments.junit:
            from ..core.files import write_atomically
            from ..production.reports.junit import junit_error

            write_atomically(arguments.junit, junit_error(str(error)))
        raise


def write(arguments: argparse.Namespace, report: Report) -> None:
    if arguments.html or arguments.junit:
        from ..core.files import write_atomically
        from ..production.reports.junit import junit
        from ..production.reports.report_page import report_page

        for path, text in ((arguments.html, report_page), (arguments.junit, junit)):
            if path:
                write_atomically(path, text(report))


def add_pictures(arguments: argparse.Namespace, report: Report) -> Steps[None]:
    """Write the page again, if the file that was judged is there to render."""
    from ..core.files import write_atomically
    from ..production.pictures.review import for_review
    from ..production.reports.report_page import report_page

    pictured = yield from for_review(report, replace(options_from(arguments), keep_in=arguments.keep_in))
    if pictured is not report:
        write_atomically(arguments.html, report_page(pictured))
