"""Measure the scene's sound, normalise one of its sounds, and record that someone has listened."""

import getpass
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ..checks.sound.judging import judge_listening
from ..checks.sound.targets import PRESETS
from ..core.errors import BadInput
from ..core.findings import Finding, Report
from ..core.progress import Steps
from ..scene.settings.sound import listening_of, record_listening, target_of
from .gate import GateOperator
from .last_report import keep, last_report, shown
from .running import QuickOperator, StepsOperator


def sound_findings() -> Sequence[Finding]:
    """What the last measurement, validation or commit found about the sound, at its last stage."""
    findings = [each for each in report.findings if "evidence" in each.details] if (report := last_report()) else []
    return [finding for finding in findings if finding.stage == findings[-1].stage]


def measured_mix() -> Finding | None:
    """The loudness finding of the mix, whose details are its figures."""
    loudness = (each for each in sound_findings() if each.check == "loudness" and "sound" not in each.details)
    return next((finding for finding in loudness if "digest" in finding.details), None)


class STAGECHECK_OT_measure_sound(GateOperator):
    """Measure every sound strip and speaker, and the scene's mix as it renders"""

    bl_idname = "stagecheck.measure_sound"
    bl_label = "Measure Sound"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.open_scene import OpenScene
        from ..production.inspection.sound_and_view import measure_scene_sound

        return measure_scene_sound(replace(OpenScene.now(), is_played=False), None, self.gate_options())


class STAGECHECK_OT_normalise_sound(StepsOperator):
    """Write this sound as a new file at the scene's loudness target, or EBU R 128's, and play that in its place"""

    bl_idname = "stagecheck.normalise_sound"
    bl_label = "Normalise"
    bl_options = {"UNDO"}

    sound: StringProperty(name="Sound", description="The name of the sound's data-block", options={"SKIP_SAVE"})

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.gate.open_scene import OpenScene
        from ..production.sound.normalising import normalise_sound
        from ..scene.sound.replacing import normalised_path
        from ..scene.sound.voices import file_of

        OpenScene.now()
        sound, target = self._sound(), target_of(context.scene) or PRESETS["ebu-r128"]
        return normalise_sound(file_of(sound, Path(bpy.app.tempdir)), normalised_path(sound), target)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        from ..scene.sound.replacing import replace_sound

        if not report.refusals:
            replace_sound(self._sound(), report.details["output"])
        keep(Report(report.refusals, details={"repairs": report.details.get("repairs", ())}))

    def _sound(self) -> bpy.types.Sound:
        if not (sound := bpy.data.sounds.get((self.sound, None))):
            raise BadInput(
                f"This file has no sound of its own called {self.sound}. Normalise a linked one in its library."
            )
        return sound


class STAGECHECK_OT_listened(QuickOperator):
    """Record that you have listened to the mix that was last measured. The record lapses when the sound changes"""

    bl_idname = "stagecheck.listened"
    bl_label = "I Have Listened"
    bl_options = {"REGISTER", "UNDO"}

    by: StringProperty(name="Name", description="Who listened; empty for the name you are logged in with")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Measure the sound first")
        return measured_mix() is not None

    def act(self, context: bpy.types.Context) -> None:
        mix, report = measured_mix(), last_report()
        assert mix and report, "poll has seen to this"
        was_outdated = (before := shown()) is not None and before.is_outdated(context.scene)
        record_listening(context.scene, self.by.strip() or getpass.getuser(), mix.details["digest"])
        heard = judge_listening(mix.subject, mix.details["digest"], listening_of(context.scene), "")
        findings = (replace(heard, stage=each.stage) if each.check == "listened" else each for each in report.findings)
        keep(replace(report, findings=tuple(findings)))
        if was_outdated and (after := shown()):
            after.scene_state = None


CLASSES = (STAGECHECK_OT_measure_sound, STAGECHECK_OT_normalise_sound, STAGECHECK_OT_listened)
