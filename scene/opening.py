"""Open a `.blend` in this process, safely."""

from pathlib import Path

import bpy

from ..checks.errors import BadInput
from .blendfile import saved_with


def open_blend(path: Path, *, scripts: bool = False) -> bpy.types.Scene:
    """Load the file and return its active scene. Scripts in the file run only if `scripts` is set."""
    version = saved_with(path)
    if version > bpy.app.version[:2]:
        raise BadInput(
            f"{path} was saved by Blender {version[0]}.{version[1]}, which is newer than this one "
            f"({bpy.app.version_string}). Run Stagecheck with that Blender."
        )
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=scripts)
    except RuntimeError as error:
        # Blender also raises for faults that it loaded past, such as a missing library. The checks report those.
        if not bpy.data.filepath or not path.samefile(bpy.data.filepath):
            reason = str(error).strip().splitlines()[-1].rsplit(": ", 1)[-1]
            raise BadInput(f"{path} is truncated or damaged ({reason}). Look for a .blend1 backup beside it.") from None
    return bpy.context.scene
