"""Check a scene's sound or its view alone: one playback of a copy, with no bake and no version."""

from collections.abc import Sequence
from pathlib import Path

from ...checks.catalogue import judge
from ...checks.loudness import SOUND
from ...checks.sound.targets import Target
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Steps
from ...core.recording import Recording
from ...core.scratch import scratch
from ..gate.commit import Scene
from ..gate.options import DEFAULTS, Options
from ..gate.sources import as_source
from ..workers.launch import run_job
from .messages import Opening, RecordTrack


def measure_scene_sound(scene: Scene, target: Target | None = None, options: Options = DEFAULTS) -> Steps[Report]:
    """Measure every strip and speaker, and the mix. `target` stands in for the scene's own."""
    with scratch() as work:
        recording, limits = yield from _record(scene, "sound", work, options, target=target)
        if not recording.has("sound"):
            silence = Finding("loudness", "not_measured", "Scene mix", cause="The scene has no sound.")
            return Report((silence,), details={"limits": limits.to_json()})
        facts = recording.facts(SOUND)
        sounds = [*(voice["sound"] for voice in facts["voices"] if "sound" in voice), facts["mix"]]
        details = {"sounds": [each.to_json() for each in sounds], "limits": limits.to_json()}
        return Report(judge(recording, limits), details=details)


def check_view(scene: Scene, subjects: Sequence[str] = (), options: Options = DEFAULTS) -> Steps[Report]:
    """Look through the live camera on every frame. The names in `subjects` stand in for the scene's own subjects."""
    with scratch() as work:
        recording, limits = yield from _record(scene, "view", work, options, subjects=subjects)
        return Report(judge(recording, limits), details={"limits": limits.to_json()})


def hand_over(scene: Scene, work: Path, options: Options, subjects: Sequence[str]) -> Steps[Opening]:
    source = as_source(scene)
    copy = work / "copy" / source.path.name
    handed = yield from source.hand_over(copy, work)
    return Opening(handed.blend, source.path, copy, options.scripts, list(subjects))


def _record(
    scene: Scene, track: str, work: Path, options: Options, target: Target | None = None, subjects: Sequence[str] = ()
) -> Steps[tuple[Recording, Limits]]:
    job = RecordTrack((yield from hand_over(scene, work, options, subjects)), track, work / "recording", target)
    limits = yield from run_job(job, work / "logs", options.allowance, "inspection")
    return Recording(job.folder), limits
