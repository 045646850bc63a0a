"""Check a cue book, build its play, commit it, and record the film from the accepted version.

Run it again to go on where it stopped: an unchanged play is not built again, and finished pictures are kept.
Proposals that were merged into the play stay in it.
"""

import argparse
from pathlib import Path

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from .. import theatre
from ..gate_arguments import add_workers, options_from

describe = theatre.describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("book", type=Path, metavar="BOOK.toml")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="the folder for the scene and the film")
    parser.add_argument("--check", action="store_true", help="only check the book; write nothing")
    parser.add_argument("--no-film", action="store_true", help="stop at the accepted version")
    parser.add_argument("--stage", type=Path, metavar="STAGE.blend", help="a prepared stage, in place of the book's")
    parser.add_argument("--commands", action="store_true", help="run the book's sound generators; only if you trust it")
    parser.add_argument("--afresh", action="store_true", help="leave out what was merged or committed into the play")
    theatre.add_filming(parser, "the book")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Report | Steps[Report]:
    from ...theatre.book.reading import read_book
    from ...theatre.plan import check_book

    if not arguments.check and not arguments.output:
        raise BadInput("Name the folder for the play with -o DIR, or only --check the book.")
    book = read_book(arguments.book)
    shown = book.as_shown(arguments.stage, arguments.size)
    if not arguments.output:
        return check_book(shown)

    from ...theatre.play import Staging, play, scene_of

    if arguments.check:
        return check_book(shown, scene_of(book, arguments.output))
    staging = Staging(arguments.stage, arguments.commands, gate=options_from(arguments), afresh=arguments.afresh)
    return play(book, arguments.output, staging, None if arguments.no_film else theatre.filming_from(arguments))
