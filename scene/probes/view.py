"""What the live camera sees: on every frame if subjects are declared, and otherwise only where trouble is likely."""

from pathlib import Path

import bpy

from ...checks.view.sightings import ViewFacts
from ...core.progress import Steps
from ...core.recording import Timeline
from ..view.screening import Screening
from ..view.subjects import declared_subjects
from ..view.survey import live_cameras, survey
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[ViewFacts] | None:
    if declared_subjects(scene):
        return on_every_frame(scene, timeline, folder)
    if not live_cameras(scene)(timeline.show_start):
        return None
    screening = Screening(scene, timeline.show)

    def look() -> Steps[ViewFacts]:
        facts = yield from survey(scene, suspects := screening.suspects(), [])
        if suspects or not screening.sees_every_frame:
            facts["left_out"] = len(timeline.show) - len(suspects)
        return facts

    return Probe(look, screening.sample)


def on_every_frame(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[ViewFacts]:
    return Probe(lambda: survey(scene, timeline.show, declared_subjects(scene)))
