"""The settings of Validate & Commit."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...checks.errors import BadInput
from ...checks.limits import Limits

FORMAT = 1


class StagecheckLimit(bpy.types.PropertyGroup):
    limit: StringProperty(name="Limit", description="The id of the limit, such as joint_gap")
    subject: StringProperty(name="Subject", description="The one subject that this value is for; empty for the scene")
    value: FloatProperty(name="Value", description="The limit, in its own unit", precision=3)


class StagecheckSettings(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    limits: CollectionProperty(name="Limits", description="Limits that differ from the default", type=StagecheckLimit)


class StagecheckSession(bpy.types.PropertyGroup):
    """Never saved: a file must not be able to switch its own scripts on."""

    message: StringProperty(name="Message", description="What changed in this version")
    repair: BoolProperty(
        name="Repair",
        description="Rebake caches that no longer fit and insert the held frame, in the new version only",
    )
    scripts: BoolProperty(
        name="Run Scripts",
        description="Let the file's Python drivers and scripts run when it is reopened. Only for files that you trust",
    )


CLASSES = (StagecheckLimit, StagecheckSettings, StagecheckSession)


def limits_of(scene: bpy.types.Scene) -> Limits:
    if scene.stagecheck.format > FORMAT:
        raise BadInput(f"The scene's settings have format {scene.stagecheck.format}; update Stagecheck to read them.")
    by_subject: dict[str, dict[str, float]] = {}
    for row in scene.stagecheck.limits:
        by_subject.setdefault(row.subject, {})[row.limit] = float(f"{row.value:.6g}")  # as typed, not as a float32
    return Limits(by_subject.pop("", {}), by_subject)


def set_limit(scene: bpy.types.Scene, limit: str, value: float, subject: str = "") -> None:
    """Set a limit for the scene, or for one subject in it."""
    rows = scene.stagecheck.limits
    row = next((row for row in rows if (row.limit, row.subject) == (limit, subject)), None) or rows.add()
    row.limit, row.subject, row.value = limit, subject, value
    scene.stagecheck.format = FORMAT


def register() -> None:
    bpy.types.Scene.stagecheck = PointerProperty(type=StagecheckSettings)
    bpy.types.WindowManager.stagecheck = PointerProperty(type=StagecheckSession)


def unregister() -> None:
    del bpy.types.Scene.stagecheck
    del bpy.types.WindowManager.stagecheck
