"""Check a scene's sound or its view alone: one playback of a copy, with no bake and no version."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...checks.catalogue import judge
from ...checks.sound.targets import Target
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Steps
from ...core.recording import Recording
from ...core.scratch import scratch
from ..gate.commit import Scene
from ..gate.options import DEFAULTS, Options
from ..gate.sources import as_source
from ..workers.launch import run_function


def measure_scene_sound(scene: Scene, target: Target | None = None, options: Options = DEFAULTS) -> Steps[Report]:
    """Measure every strip and speaker, and the mix. `target` stands in for the scene's own."""
    with scratch() as work:
        recording, limits = yield from _record(scene, "sound", work, options, target=target)
        if not recording.has("sound"):
            return Report((Finding("loudness", "not_measured", "Scene mix", cause="The scene has no sound."),))
        facts = recording.facts("sound")
        sounds = [voice["sound"] for voice in facts["voices"] if "sound" in voice]
        return Report(judge(recording, limits), details={"sounds": [*sounds, facts["mix"]]})


def check_view(scene: Scene, subjects: Sequence[str] = (), options: Options = DEFAULTS) -> Steps[Report]:
    """Look through the live camera on every frame. The names in `subjects` stand in for the scene's own subjects."""
    with scratch() as work:
        recording, limits = yield from _record(scene, "view", work, options, subjects=subjects)
        return Report(judge(recording, limits))


def inspect(
    scene: Scene, job: str, arguments: Mapping[str, Any], work: Path, options: Options, subjects: Sequence[str]
) -> Steps[Any]:
    """Run a job of `worker/inspection.py` on a copy of the scene in `work`."""
    source = as_source(scene)
    copy = work / "copy" / source.path.name
    handed = yield from source.hand_over(copy, work)
    opening = {"source": handed.blend, "copy": copy, "scripts": options.scripts, "subjects": list(subjects)}
    name, request = f"production.inspection.jobs:{job}", {"opening": opening, **arguments}
    return (yield from run_function(name, request, work / "logs", name="inspection", allowance=options.allowance))


def _record(
    scene: Scene, track: str, work: Path, options: Options, target: Target | None = None, subjects: Sequence[str] = ()
) -> Steps[tuple[Recording, Limits]]:
    arguments = {"track": track, "folder": work / "recording", "target": target and asdict(target)}
    limits = yield from inspect(scene, "record_track", arguments, work, options, subjects)
    return Recording(work / "recording"), Limits.from_json(limits)
