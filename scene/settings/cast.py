"""The settings of the Cast panel."""

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

FORMAT = 1
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}


class StagecheckCast(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    drawing: StringProperty(
        name="Drawing",
        description="One whole figure from the front, on a plain or transparent background",
        subtype="FILE_PATH",
        options=_RELATIVE,
    )
    folder: StringProperty(
        name="Folder", description="The cast folder", default="//cast", subtype="DIR_PATH", options=_RELATIVE
    )
    character: StringProperty(name="Name", description="The character's name; empty for the drawing's")
    height_m: FloatProperty(
        name="Height (m)", description="From the soles to the very top, in metres", default=1.7, min=0.01, max=100
    )
    walk: BoolProperty(name="Include a Walk", description="Give the character two cycles of a walk")
    triangles: IntProperty(
        name="Triangles", description="The most that the character may have", default=20_000, min=4000, max=1_000_000
    )
    turnaround: StringProperty(
        name="Turnaround",
        description="Your own sheet of three to five views, from the front round to the back, to carve the shape from",
        subtype="FILE_PATH",
        options=_RELATIVE,
    )
    landmarks: StringProperty(
        name="Landmarks",
        description="The file that keeps the joints that you placed",
        subtype="FILE_PATH",
        options=_RELATIVE,
    )
    seed: IntProperty(name="Seed", description="Given to the tools as {seed}", min=0)


class StagecheckCastTools(bpy.types.PropertyGroup):
    """Never saved: a file must not be able to name a command for its next user to run."""

    views: StringProperty(name="Views Tool", description="A command that makes {sheet} from {drawing} and {seed}")
    mesh: StringProperty(name="Mesh Tool", description="A command that makes {mesh}, a .glb, from {image}")


CLASSES = (StagecheckCast, StagecheckCastTools)


def register() -> None:
    bpy.types.Scene.stagecheck_cast = PointerProperty(type=StagecheckCast)
    bpy.types.WindowManager.stagecheck_cast_tools = PointerProperty(type=StagecheckCastTools)


def unregister() -> None:
    del bpy.types.Scene.stagecheck_cast
    del bpy.types.WindowManager.stagecheck_cast_tools
