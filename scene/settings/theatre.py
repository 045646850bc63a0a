"""The settings of the Theatre and Owners panels."""

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}


class StagecheckTheatre(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    book: StringProperty(name="Cue Book", description="The play's TOML file", subtype="FILE_PATH", options=_RELATIVE)
    folder: StringProperty(
        name="Folder",
        description="Where the scene and the film go. Empty for a folder beside the book, named after it",
        subtype="DIR_PATH",
        options=_RELATIVE,
    )
    film: BoolProperty(name="Record Film", description="Record an MP4 from the accepted version after building")
    shared: StringProperty(
        name="Shared Scene",
        description="The scene that the owners share. Empty if it is this file",
        subtype="FILE_PATH",
        options=_RELATIVE,
    )
    owner: StringProperty(name="Owner", description="Whose proposal this file is")
    base: StringProperty(name="Base", description="The accepted version that this file is a copy of, such as v0002")
    deadline: FloatProperty(name="Deadline", description="Seconds after which merging stops; 0 for none", min=0)


CLASSES = (StagecheckTheatre,)


def register() -> None:
    bpy.types.Scene.stagecheck_theatre = PointerProperty(type=StagecheckTheatre)
    # On the window manager, which is never saved: a file must not be able to switch commands on.
    bpy.types.WindowManager.stagecheck_commands = BoolProperty(
        name="Run Generators", description="Let music cues run their commands. Only for books that you trust"
    )


def unregister() -> None:
    del bpy.types.Scene.stagecheck_theatre
    del bpy.types.WindowManager.stagecheck_commands
