"""The solver as a plain, blocking function on a saved file."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from ...core.findings import Report
from ...core.progress import finish
from ...scene.footing.character import Choices
from ..gate.options import Options
from ..gate.rewrite import File
from . import flow
from .request import Phase, Request


def solve(
    scene: File, output: File, *, phases: Sequence[tuple[str, int, int, bool]] = (), scripts: bool = False, **asked: Any
) -> Report:
    """Move the character and write the scene to `output`. A refusal is a report; bad input and failures raise.

    `asked` are the fields of `Request`, such as `camera_right`, and those of `Choices`, such as `rig` and `terrain`.
    """
    named = {each.name: asked.pop(each.name) for each in fields(Choices) if each.name in asked}
    for name, value in named.items():
        if isinstance(getattr(Choices, name), tuple):
            named[name] = (value,) if isinstance(value, str) else tuple(value)
    request = Request(choices=Choices(**named), phases=tuple(map(Phase._make, phases)), **asked)
    return finish(flow.solve(scene, output, request, Options(scripts=scripts)))
