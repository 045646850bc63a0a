"""The Sound panel: the target, the mix's figures, each strip and speaker, and the three kinds of evidence."""

from collections.abc import Sequence

import bpy

from ..core.findings import STATUSES, Finding
from ..operators.sound import measured_mix, sound_findings
from .relevance import has_sound
from .sidebar import STATUS_ICONS, Sidebar, form, paragraph

_FIGURES = (
    ("Integrated", "integrated_lufs", "LUFS"),
    ("Range", "range_lu", "LU"),
    ("Short-Term Max", "short_term_max_lufs", "LUFS"),
    ("Momentary Max", "momentary_max_lufs", "LUFS"),
    ("True Peak", "true_peak_dbtp", "dBTP"),
    ("Silence", "silent_seconds", "s"),
)
_VOICES_SHOWN = 12


class STAGECHECK_PT_sound(Sidebar, bpy.types.Panel):
    bl_label = "Sound"
    bl_order = 20
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return has_sound()

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.stagecheck_sound
        column = form(layout)
        column.prop(settings, "target")
        for name in ("lufs", "tolerance_lu", "true_peak_dbtp") if settings.target == "CUSTOM" else ():
            column.prop(settings, name)
        layout.operator("stagecheck.measure_sound", icon="SOUND").scripts = context.window_manager.stagecheck.scripts
        findings = sound_findings()
        if mix := measured_mix():
            _draw_mix(layout.box(), context, mix, findings)
        _draw_voices(layout, [finding for finding in findings if "sound" in finding.details])
        layout.operator("stagecheck.listened", icon="PLAY_SOUND")


def _gravest(findings: Sequence[Finding]) -> Finding:
    return min(findings, key=lambda finding: STATUSES.index(finding.status))


def _draw_mix(
    layout: bpy.types.UILayout, context: bpy.types.Context, mix: Finding, findings: Sequence[Finding]
) -> None:
    column = layout.column(align=True)
    for title, key, unit in _FIGURES:
        row, value = column.row(), mix.details[key]
        row.label(text=title)
        row.label(text="None" if value is None else f"{value:.1f} {unit}")
    column = layout.column(align=True)
    for evidence in ("decoded", "measured", "listened"):
        of_kind = [finding for finding in findings if finding.details["evidence"] == evidence]
        status = _gravest([each for each in of_kind if each.status != "not_measured"] or of_kind).status
        column.label(text=f"{evidence.title()}: {status.replace('_', ' ')}", icon=STATUS_ICONS[status])
    for finding in findings:
        if finding.check == "listened" and "by" in finding.details:
            paragraph(layout, context, finding.cause)


def _draw_voices(layout: bpy.types.UILayout, findings: Sequence[Finding]) -> None:
    """The gravest first, each with its loudness and the button that repairs it."""
    by_voice: dict[str, list[Finding]] = {}
    for finding in findings:
        by_voice.setdefault(finding.subject, []).append(finding)
    voices = sorted(by_voice.values(), key=lambda own: STATUSES.index(_gravest(own).status))
    column = layout.column(align=True)
    for own in voices[:_VOICES_SHOWN]:
        loudness = next(finding for finding in own if finding.check == "loudness")
        split = column.split(factor=0.55)
        split.label(text=loudness.subject, icon=STATUS_ICONS[_gravest(own).status], translate=False)
        row = split.row(align=True)
        if loudness.measured is None:
            row.label(text=loudness.details["result"].replace("_", " ").title())
        else:
            row.label(text=f"{loudness.measured:+.1f} LUFS")
            row.operator("stagecheck.normalise_sound", text="", icon="NORMALIZE_FCURVES").sound = loudness.details[
                "sound"
            ]
    if len(voices) > _VOICES_SHOWN:
        column.label(text=f"and {len(voices) - _VOICES_SHOWN} more")


CLASSES = (STAGECHECK_PT_sound,)
