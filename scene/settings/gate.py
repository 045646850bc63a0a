"""The settings of Validate & Commit: a scene's limits, severities and waivers, and what is set for one sitting."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...checks.sound.targets import as_limits
from ...core.errors import BadInput
from ...core.limits import Limits, Severity, Waiver
from ...core.project_file import project_limits
from .sound import target_of

FORMAT = 1
BORROWED = "stagecheck_borrowed"  # a custom property of the scene, while it shows judged frames
QUICK = "Simulate only the first frames of a bake again. The report calls the others not measured"
STRICT = "Refuse warnings too, unless they are waived"

# A file keeps the number.
SEVERITY_ITEMS = [
    ("off", "Off", "Do not run this check. Reports list it as not measured", 0),
    ("warning", "Warning", "Whatever this check finds is a warning", 1),
    ("refused", "Refused", "Whatever this check finds refuses the commit", 2),
]


class StagecheckLimit(bpy.types.PropertyGroup):
    limit: StringProperty(name="Limit", description="The id of the limit, such as joint_gap")
    subject: StringProperty(name="Subject", description="The subjects that this value is for; empty for the scene")
    value: FloatProperty(
        name="Value", description="The limit, in its own unit", precision=3, options=set()
    )  # with no options it cannot be keyed


class StagecheckWaiver(bpy.types.PropertyGroup):
    check: StringProperty(name="Check", description="The id of the check, such as joint_gap")
    subject: StringProperty(name="Subject", description="The subject whose refusal is excused")
    reason: StringProperty(name="Reason", description="Why this is acceptable. Every report shows it")
    is_bounded: BoolProperty(name="Bounded", description="Refuse a figure worse than Up To", options=set())
    up_to: FloatProperty(name="Up To", description="The worst figure that is excused", precision=3, options=set())


class StagecheckSeverity(bpy.types.PropertyGroup):
    check: StringProperty(name="Check", description="The id of the check, such as joint_gap")
    severity: EnumProperty(
        name="Severity", description="What a fault that this check finds does", items=SEVERITY_ITEMS, options=set()
    )


class StagecheckSettings(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    limits: CollectionProperty(name="Limits", description="Limits that differ from the default", type=StagecheckLimit)
    waivers: CollectionProperty(name="Waivers", description="Refusals that are excused", type=StagecheckWaiver)
    severities: CollectionProperty(
        name="Severities", description="Checks that are off, only warn, or always refuse", type=StagecheckSeverity
    )
    caches: StringProperty(
        name="Caches", description="Names the cache files that a repair left, for Undo to follow", options={"HIDDEN"}
    )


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
    quick: BoolProperty(name="Quick Check", description=QUICK)
    strict: BoolProperty(name="Strict", description=STRICT)
    overlay: BoolProperty(
        name="Overlay",
        description="Draw joints, carriers, faulty faces and a plot in the viewport, bad frames in the timeline",
        default=True,
    )


CLASSES = (StagecheckLimit, StagecheckWaiver, StagecheckSeverity, StagecheckSettings, StagecheckSession)


def limits_in_force(scene: bpy.types.Scene, working: Path) -> Limits:
    """What every flow judges a scene by: its own limits and waivers, over those of the working file's project."""
    from ..subject_groups import groups_in  # it needs NumPy, which enabling must not load

    limits = limits_of(scene).over(project_limits(working))
    return replace(limits, groups=groups_in(scene, [*limits.subjects, *(each.subject for each in limits.waivers)]))


def limits_of(scene: bpy.types.Scene) -> Limits:
    """The scene's own, without the project's."""
    if scene.stagecheck.format > FORMAT:
        raise BadInput(f"The scene's settings have format {scene.stagecheck.format}; update Stagecheck to read them.")
    by_subject: dict[str, dict[str, float]] = {}
    for row in scene.stagecheck.limits:
        by_subject.setdefault(row.subject, {})[row.limit] = _as_typed(row.value)
    waivers = tuple(
        Waiver(row.check, row.subject, row.reason, _as_typed(row.up_to) if row.is_bounded else None)
        for row in scene.stagecheck.waivers
    )
    severity = {row.check: row.severity for row in scene.stagecheck.severities}
    return Limits(as_limits(target_of(scene)) | by_subject.pop("", {}), by_subject, waivers, severity=severity)


def set_limit(scene: bpy.types.Scene, limit: str, value: float, subject: str = "") -> None:
    """Set a limit for the scene, or for a subject, a pattern, a `collection:` or an `assembly:` in it."""
    rows = scene.stagecheck.limits
    row = next((row for row in rows if (row.limit, row.subject) == (limit, subject)), None) or rows.add()
    row.limit, row.subject, row.value = limit, subject, value
    scene.stagecheck.format = FORMAT


def set_severity(scene: bpy.types.Scene, check: str, severity: Severity) -> None:
    """Switch a check "off", or make whatever it finds a "warning", or "refused"."""
    Limits(severity={check: severity})  # refuses any other word
    rows = scene.stagecheck.severities
    row = next((row for row in rows if row.check == check), None) or rows.add()
    row.check, row.severity = check, severity
    scene.stagecheck.format = FORMAT


def waive(scene: bpy.types.Scene, check: str, subject: str, reason: str, up_to: float | None = None) -> None:
    """Excuse one check's refusal of a subject, or of many. The reason is required, and shows in every report."""
    waiver, rows = Waiver(check, subject, reason.strip(), up_to), scene.stagecheck.waivers
    row = next((row for row in rows if (row.check, row.subject) == (check, subject)), None) or rows.add()
    row.check, row.subject, row.reason = waiver.check, waiver.subject, waiver.reason
    row.is_bounded, row.up_to = up_to is not None, up_to or 0
    scene.stagecheck.format = FORMAT


def _as_typed(value: float) -> float:
    """Blender keeps a float32, in which 0.1 is a little more."""
    return float(f"{value:.6g}")


def register() -> None:
    bpy.types.Scene.stagecheck = PointerProperty(type=StagecheckSettings)
    bpy.types.WindowManager.stagecheck = PointerProperty(type=StagecheckSession)


def unregister() -> None:
    del bpy.types.Scene.stagecheck
    del bpy.types.WindowManager.stagecheck
