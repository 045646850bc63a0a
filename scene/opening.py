"""Open a `.blend` in this process, safely."""

from functools import partial
from pathlib import Path

import bpy

from ..core.errors import BadInput
from .blendfile import saved_with
from .compat import FLUIDS_PLAY


def open_blend(path: Path, *, scripts: bool = False) -> bpy.types.Scene:
    """Load the file and return its active scene. Scripts in the file run only if `scripts` is set."""
    version = saved_with(path)
    if version > bpy.app.version[:2]:
        raise BadInput(
            f"{path} was saved by Blender {version[0]}.{version[1]}, which is newer than this one "
            f"({bpy.app.version_string}). Run Stagecheck with that Blender."
        )
    bpy.app.handlers.load_post.append(_still_fluids)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=scripts)
    except RuntimeError as error:
        # Blender also raises for faults that it loaded past, such as a missing library. The checks report those.
        if not bpy.data.filepath or not path.samefile(bpy.data.filepath):
            reason = str(error).strip().splitlines()[-1].rsplit(": ", 1)[-1]
            raise BadInput(f"{path} is truncated or damaged ({reason}). Look for a .blend1 backup beside it.") from None
    finally:
        bpy.app.handlers.load_post.remove(_still_fluids)
    return bpy.context.scene


@bpy.app.handlers.persistent
def _still_fluids(*_: object) -> None:
    """Where fluids cannot play, a domain that was evaluated even once aborts the process when it is freed.

    So domains are off from before the first evaluation, and on only while the file is being written.
    """
    fluids = (each for owner in bpy.data.objects for each in owner.modifiers if each.type == "FLUID")
    domains = [each for each in fluids if each.fluid_type == "DOMAIN" and each.show_viewport]
    if FLUIDS_PLAY or not domains:
        return

    def switch(is_on: bool, *_: object) -> None:
        for domain in domains:
            domain.show_viewport = is_on

    switch(False)
    handlers = bpy.app.handlers  # the next file to be opened clears these
    handlers.save_pre.append(partial(switch, True))
    handlers.save_post.append(partial(switch, False))
    handlers.save_post_fail.append(partial(switch, False))
