"""The settings of Move Character. Lengths are in the scene's own units, as Blender shows them."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...checks.footing.limits import LIMITS

FORMAT = 1

# Each role is a field of `Choices`.
ROLES = (
    ("body", "Body", "The control that carries the body"),
    ("head", "Head", "The bone of the head"),
    ("feet", "Foot", "The bone that deforms a foot. Name them all, or none"),
    ("foot_controls", "Foot Control", "The bone or object that is a foot's IK control"),
    ("meshes", "Mesh", "A mesh that the rig deforms. Name them all, or none"),
    ("parts", "Part", "A further object that goes with the character"),
)
METHODS = (
    ("coordinated", "Coordinated", "Solve the body and the feet together, over the whole shot"),
    ("per-frame", "Per Frame", "The best pose for each frame on its own, which tends to pop"),
    ("root-height", "Root Height", "Only raise or lower the whole character"),
)


class StagecheckOverride(bpy.types.PropertyGroup):
    role: EnumProperty(name="Role", description="What this names", items=ROLES, default="feet")
    name: StringProperty(name="Name", description="The bone or object")


class StagecheckPhase(bpy.types.PropertyGroup):
    foot: StringProperty(name="Foot", description="The foot's bone, or its IK control")
    first: IntProperty(name="From", description="The first frame", default=1)
    last: IntProperty(name="To", description="The last frame", default=1)
    supports: BoolProperty(name="Supports", description="The foot supports on these frames; if off, it swings")


class StagecheckSolveLimits(bpy.types.PropertyGroup):
    __annotations__ = {
        limit.id: FloatProperty(
            name=f"{limit.title} ({limit.unit})",
            description="The most that a move may have. Until you set it, a value of the scene or project wins",
            default=limit.default,
            min=0.001,
        )
        for limit in LIMITS
    }


def _is_armature(_: Any, candidate: bpy.types.Object) -> bool:
    return candidate.type == "ARMATURE"


class StagecheckSolve(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    rig: PointerProperty(
        name="Rig", description="The armature to move; if empty, the only one", type=bpy.types.Object, poll=_is_armature
    )
    terrain: PointerProperty(
        name="Terrain", description="What feet may stand on; if empty, what is called ground", type=bpy.types.Object
    )
    terrain_collection: PointerProperty(
        name="More Terrain", description="A collection of objects that feet may stand on", type=bpy.types.Collection
    )
    direction: EnumProperty(
        name="Offset",
        description="How the offset is given",
        items=(
            ("CAMERA", "Camera", "To the right of the first frame's camera"),
            ("WORLD", "World", "Along X, Y and Z"),
        ),
    )
    camera_right: FloatProperty(name="Right", description="Negative is camera-left", default=1, subtype="DISTANCE")
    move: FloatVectorProperty(
        name="Move", description="The terrain sets the height; Z only picks a storey", subtype="TRANSLATION"
    )
    turn: FloatProperty(
        name="Turn", description="Anticlockwise from above, about the hips on the first frame", subtype="ANGLE"
    )
    clean: BoolProperty(name="Clean Up", description="With the move, also lock sliding feet and ground floating ones")
    max_depth: FloatProperty(
        name="Max Depth",
        description="How far the character may go towards or away from the camera, for footing or to stay in view",
        default=0.5,
        min=0,
        subtype="DISTANCE",
    )
    method: EnumProperty(name="Method", description="Whose answer is applied", items=METHODS)
    compare: BoolProperty(name="Compare Methods", description="Run and judge all three methods")
    render: BoolProperty(name="Render Side by Side", description="Render the source, per-frame and coordinated")
    overrides: CollectionProperty(name="Overrides", description="Named, not detected", type=StagecheckOverride)
    phases: CollectionProperty(name="Phases", description="Corrections to the support phases", type=StagecheckPhase)
    cuts: StringProperty(name="Cuts", description="The first frame after each cut in the action, such as 25, 61")
    detect_cuts: BoolProperty(name="Detect Cuts", description="Also cut where the character jumps", default=True)
    limits: PointerProperty(name="Limits", description="What a move is judged by", type=StagecheckSolveLimits)
    moved: PointerProperty(name="Moved Rig", description="The rig that was moved last", type=bpy.types.Object)
    evidence: StringProperty(name="Evidence", description="The folder of the solve that moved it")
    review: StringProperty(name="Review", description="A person's verdict on that move; empty while it is open")


CLASSES = (StagecheckOverride, StagecheckPhase, StagecheckSolveLimits, StagecheckSolve)


def register() -> None:
    bpy.types.Scene.stagecheck_solve = PointerProperty(type=StagecheckSolve)


def unregister() -> None:
    del bpy.types.Scene.stagecheck_solve
