"""Orders as an Open Job Description template, which render managers take: one task for each shot."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.files import make_folder, write_atomically

_TASKS_A_STEP = 1024  # the longest list, and the longest text, that the specification allows
_LONGEST_TEXT = 1024
_NOT_LITERAL = re.compile(r"\{\{|\}\}|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # the format cannot escape them


def write_template(path: Path, command: str, scenes: Sequence[Path], flags: Sequence[str], message: str | None) -> None:
    """`flags` are the command's own. A commit's `message` becomes a parameter, which the submitter can change."""
    if path.suffix.lower() != ".json" or path.is_dir():
        raise BadInput(f"A job template is JSON, so its name must end in .json, and {path} does not.")
    for text in (*map(str, scenes), *flags):
        if _NOT_LITERAL.search(text) or len(text) > _LONGEST_TEXT:
            raise BadInput(f"A job template cannot hold {text!r}: no double braces, control characters or long paths.")
    if len(message or "") > _LONGEST_TEXT:
        raise BadInput(f"A job template's message has at most {_LONGEST_TEXT} characters.")
    parameters = [_parameter("Stagecheck", "stagecheck", "The stagecheck command on the farm's hosts.")]
    arguments = [command, "{{Task.Param.Scene}}", *flags]
    if message is not None:
        parameters.append(_parameter("Message", message, "What changed."))
        arguments.append("--message={{Param.Message}}")
    parts = [scenes[start : start + _TASKS_A_STEP] for start in range(0, len(scenes), _TASKS_A_STEP)]
    template = {
        "specificationVersion": "jobtemplate-2023-09",
        "name": f"Stagecheck {command}",
        "description": "A task fails if its shot is refused (status 1), is bad input (2) or gets no verdict (3).",
        "parameterDefinitions": parameters,
        "steps": [_step(f"Shots{number + 1 if number else ''}", part, arguments) for number, part in enumerate(parts)],
    }
    make_folder(path.parent)
    write_atomically(path, json.dumps(template, indent=1) + "\n")


def _parameter(name: str, default: str, description: str) -> dict[str, Any]:
    return {"name": name, "type": "STRING", "default": default, "description": description}


def _step(name: str, scenes: Sequence[Path], arguments: list[str]) -> dict[str, Any]:
    """The scenes have the type PATH, so that the manager's path mapping applies to them."""
    scene = {"name": "Scene", "type": "PATH", "range": list(map(str, scenes))}
    cancel = {"mode": "NOTIFY_THEN_TERMINATE", "notifyPeriodInSeconds": 30}
    run = {"command": "{{Param.Stagecheck}}", "args": arguments, "cancelation": cancel}
    return {
        "name": name,
        "parameterSpace": {"taskParameterDefinitions": [scene]},
        "script": {"actions": {"onRun": run}},
    }
