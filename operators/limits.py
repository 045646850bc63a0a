"""Set a limit or a severity, waive a refusal, and take any of them back."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..core.errors import BadInput
from ..core.limits import COLLECTION
from ..scene.settings.gate import SEVERITY_ITEMS, set_limit, set_severity, waive
from .findings import OnFinding
from .running import QuickOperator

_WIDTH = 360


class _Setting(QuickOperator):
    bl_options = {"UNDO", "INTERNAL"}


def _limit_ids(_: Any, context: bpy.types.Context, typed: str) -> list[tuple[str, str]]:
    from ..checks.catalogue import all_limits

    return [(limit.id, limit.title) for limit in all_limits().values()]


def _subject_names(_: Any, context: bpy.types.Context, typed: str) -> list[str]:
    collections = (COLLECTION + each.name_full for each in context.scene.collection.children_recursive)
    return [*collections, *(each.name_full for each in context.scene.objects)]


class STAGECHECK_OT_set_limit(_Setting):
    """Set this limit for the scene, or for some subjects. A report points out a limit that has been loosened"""

    bl_idname = "stagecheck.set_limit"
    bl_label = "Set Limit"

    limit: StringProperty(name="Limit", description="The id of the limit, such as joint_gap", search=_limit_ids)
    subject: StringProperty(
        name="Subject",
        description="A name, a pattern such as Knee.*, or collection:NAME. Empty for the whole scene",
        search=_subject_names,
        options={"SKIP_SAVE"},
    )
    value: FloatProperty(name="Value", description="The limit, in its own unit", precision=3)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=_WIDTH)

    def draw(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_limits

        self.layout.use_property_split = True
        self.layout.prop(self, "limit")
        if limit := all_limits().get(self.limit):
            self.layout.prop(self, "value", text=f"{limit.title} ({limit.unit})")
        self.layout.prop(self, "subject", placeholder="The whole scene")

    def act(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_limits

        if self.limit not in all_limits():
            raise BadInput(f"There is no limit called {self.limit}. The limits are {', '.join(all_limits())}.")
        set_limit(context.scene, self.limit, self.value, self.subject)


class STAGECHECK_OT_set_severity(_Setting):
    """Choose what this check's faults do in this scene. A report points out a severity that has been lowered"""

    bl_idname = "stagecheck.set_severity"
    bl_label = "Set Severity"

    check: StringProperty(name="Check", description="The id of the check, such as joint_gap")
    severity: EnumProperty(name="Severity", description="What a fault that this check finds does", items=SEVERITY_ITEMS)

    def act(self, context: bpy.types.Context) -> None:
        from ..checks.catalogue import all_checks

        checks = [name for check in all_checks() for name in (check.id, *check.parts)]
        if self.check not in checks:
            raise BadInput(f"There is no check called {self.check}. The checks are {', '.join(checks)}.")
        set_severity(context.scene, self.check, self.severity)


class STAGECHECK_OT_waive(OnFinding, _Setting):
    """Excuse this refusal, with a reason that every report will show. The limit stays"""

    bl_idname = "stagecheck.waive"
    bl_label = "Waive"
    bl_property = "reason"

    reason: StringProperty(name="Reason", description="Why this is acceptable", options={"SKIP_SAVE"})
    subjects: StringProperty(
        name="For",
        description="A pattern such as Knee.*, or collection:NAME, to excuse more than this subject",
        search=_subject_names,
        options={"SKIP_SAVE"},
    )
    is_bounded: BoolProperty(
        name="Refuse If It Gets Worse", description="Excuse only a figure as good as today's", default=True
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=_WIDTH)

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "subjects", placeholder=self.subject)
        self.layout.prop(self, "reason", text="", placeholder="Reason (required)")
        self.layout.prop(self, "is_bounded")

    def act(self, context: bpy.types.Context) -> None:
        finding, up_to = self.finding(), None
        measured, limit = finding.measured, finding.limit
        if self.is_bounded and measured is not None and limit is not None and math.isfinite(measured):
            up_to = measured + math.copysign(abs(measured) / 1000, measured - limit)  # room for rounding
        waive(context.scene, finding.check, self.subjects or finding.subject, self.reason, up_to)


class STAGECHECK_OT_remove_setting(_Setting):
    """Remove this from the scene. What the project or Stagecheck sets then holds again"""

    bl_idname = "stagecheck.remove_setting"
    bl_label = "Remove"

    kind: EnumProperty(
        name="Kind",
        description="The list",
        items=[
            ("limits", "Limit", "A limit"),
            ("waivers", "Waiver", "A waiver"),
            ("severities", "Severity", "A severity"),
        ],
    )
    index: IntProperty(name="Index", description="Its place in that list")

    def act(self, context: bpy.types.Context) -> None:
        getattr(context.scene.stagecheck, self.kind).remove(self.index)


CLASSES = (STAGECHECK_OT_set_limit, STAGECHECK_OT_set_severity, STAGECHECK_OT_waive, STAGECHECK_OT_remove_setting)
