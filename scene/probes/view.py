"""What the live camera sees: on every frame if subjects are declared, and otherwise only where trouble is likely."""

from pathlib import Path
from typing import Any

import bpy

from ...core.progress import Steps
from ...core.recording import Timeline
from ..view.screening import Screening
from ..view.subjects import declared_subjects
from ..view.survey import live_cameras, survey
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    show = range(timeline.show_start, timeline.last + 1)
    if declared_subjects(scene):
        return on_every_frame(scene, timeline, folder)
    if not live_cameras(scene)(show.start):
        return None
    screening = Screening(scene, show)

    def sample(depsgraph: Any) -> dict[str, Any]:
        screening.sample(scene.frame_current, depsgraph)
        return {}

    def afterwards() -> Steps[dict[str, Any]]:
        return survey(scene, screening.suspects(), [])

    return Probe({}, sample, afterwards=afterwards)


def on_every_frame(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe:
    show = range(timeline.show_start, timeline.last + 1)
    return Probe({}, afterwards=lambda: survey(scene, show, declared_subjects(scene)))
