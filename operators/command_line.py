"""`blender -c stagecheck ...`: the terminal's commands, from the application."""

from typing import Any

import bpy

_commands: list[Any] = []


def _run(argv: list[str]) -> int:
    from ..cli import main

    try:
        return main(argv)
    except SystemExit as done:  # after --help or --version
        return done.code if isinstance(done.code, int) else 0


def register() -> None:
    _commands.append(bpy.utils.register_cli_command("stagecheck", _run))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
