"""Move a character over the terrain without breaking its footing, or clean its footing up.

The correction is saved in OUT.blend as an NLA layer, once the saved file has been played and judged. Evidence goes to
OUT.solves/. Lengths are real metres. What no flag gives comes from the sidebar's saved settings, or else is
detected: --read shows what is found.
"""

import argparse
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Steps
from ...production.footing import table
from ...production.footing.request import METHODS, Request, parse_cuts, parse_phases
from ...scene.footing.character import Choices
from .. import terminal
from ..gate_arguments import add_scene, add_workers, options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.blend", help="the file to write; it may be the input")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--move", type=float, nargs=3, metavar=("X", "Y", "Z"), help="the offset in the world")
    what.add_argument("--camera-right", type=float, metavar="M", help="the offset to the first frame's camera-right")
    what.add_argument("--read", action="store_true", help="only show the controls, cuts and phases that are found")
    parser.add_argument("--turn", type=float, metavar="DEGREES", help="turn it too, anticlockwise from above")
    parser.add_argument("--clean", action="store_true", help="lock sliding feet and ground floating ones")
    parser.add_argument("--bake", action="store_true", help="write one action instead of a layer, for glTF and FBX")
    parser.add_argument("--ignore-sidebar", action="store_true", help="use none of the scene's saved solver settings")
    parser.add_argument("--max-depth", type=float, metavar="M", help="the depth offset allowed (0.5)")
    parser.add_argument("--method", choices=METHODS, help="whose answer is applied (coordinated)")
    parser.add_argument("--compare", action="store_true", help="run and judge all three methods")
    parser.add_argument("--render", action="store_true", help="compare, and render the results side by side")

    def several(group: argparse._ActionsContainer, flag: str, metavar: str, words: str) -> None:
        group.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{words}; may be repeated")

    several(parser, "--limit", "ID=VALUE", "change a limit, such as support=10")
    rig = parser.add_argument_group("the rig")
    rig.add_argument("--rig", default="", metavar="NAME", help="the armature")
    several(rig, "--terrain", "NAME", "an object or collection to stand on")
    rig.add_argument("--body", default="", metavar="BONE", help="the control that carries the body")
    rig.add_argument("--head", default="", metavar="BONE")
    several(rig, "--foot", "BONE", "the bone that deforms a foot")
    several(rig, "--foot-control", "NAME", "the bone or object that is a foot's IK control")
    several(rig, "--mesh", "NAME", "a mesh that the rig deforms")
    several(rig, "--part", "NAME", "a further object that goes with the character")
    action = parser.add_argument_group("the action")
    several(action, "--support", "FOOT:FRAMES", "a foot supports here, such as foot.L:3-10")
    several(action, "--swing", "FOOT:FRAMES", "a foot does not support here")
    several(action, "--cut", "FRAME", "the first frame after a cut")
    action.add_argument("--no-detect-cuts", action="store_true", help="use only the cuts that are given")
    add_workers(parser)


def run(arguments: argparse.Namespace) -> Steps[Report]:
    from ...production.footing.flow import read_character, solve

    if arguments.read:
        return read_character(arguments.scene, request_of(arguments), options_from(arguments))
    if not arguments.output:
        raise BadInput("Say where the result goes, with -o OUT.blend.")
    return solve(arguments.scene, arguments.output, request_of(arguments), options_from(arguments))


def describe(report: Report) -> str:
    details, parts = report.details, []
    if "character" in details:
        parts.append(terminal.table(("found", ""), table.found(details)))
    if "methods" in details:
        parts.append(terminal.table(table.HEADING, table.rows(details["methods"])))
    if report.findings:
        parts.append(terminal.describe(report))
    if "evidence" in details:
        action = f", with the action {details['action']}" if "action" in details else ""
        written = f"Wrote {details['output']}{action}" if details["output"] else "Nothing was changed"
        parts.append(terminal.printable(f"{written}. The evidence is in {details['evidence']}."))
    return "\n\n".join(parts)


def request_of(arguments: argparse.Namespace) -> Request:
    choices = Choices(
        rig=arguments.rig,
        terrain=tuple(arguments.terrain),
        body=arguments.body,
        head=arguments.head,
        feet=tuple(arguments.foot),
        foot_controls=tuple(arguments.foot_control),
        meshes=tuple(arguments.mesh),
        parts=tuple(arguments.part),
    )
    declared = [(text, True) for text in arguments.support] + [(text, False) for text in arguments.swing]
    flags = {  # None for each that is not given
        "turn": arguments.turn,
        "clean": arguments.clean or None,
        "max_depth": arguments.max_depth,
        "cuts": tuple(frame for text in arguments.cut for frame in parse_cuts(text)) or None,
        "detect_cuts": False if arguments.no_detect_cuts else None,
        "method": arguments.method,
        "compare": arguments.compare or None,
        "render": arguments.render or None,
    }
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    has_offset = arguments.move is not None or arguments.camera_right is not None
    in_place = not (has_offset or arguments.read)
    placing = ("move", "camera_right", "turn")
    fixed = placing if arguments.read or (arguments.clean and in_place) else placing[:2] if has_offset else ()
    unset = {*placing, *flags} - {*fixed, *given}
    return Request(
        move=tuple(arguments.move or (0.0, 0.0, 0.0)),
        camera_right=arguments.camera_right or 0.0,
        choices=choices,
        phases=tuple(phase for text, supports in declared for phase in parse_phases(text, supports=supports)),
        limits=dict(map(_limit, arguments.limit)),
        bake=arguments.bake,
        in_place=in_place,
        from_sidebar=None if arguments.ignore_sidebar else tuple(sorted(unset)),
        **given,
    )


def _limit(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip().lower(), float(value)
    except ValueError:
        raise BadInput(f'"{text}" is not a limit. Write one like support=10.') from None
