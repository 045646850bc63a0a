"""`blender -c stagecheck ...`: the terminal's commands, from the application."""

import bpy

from .state import state


def _run(argv: list[str]) -> int:
    from ..cli import main

    try:
        return main(argv)
    except SystemExit as done:  # after --help or --version
        return done.code if isinstance(done.code, int) else 0


def register() -> None:
    state.on_disable.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("stagecheck", _run))
