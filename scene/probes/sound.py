"""The loudness of each sound strip and speaker, and of the scene's mix."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import bpy

from ...core.progress import Steps
from ...core.recording import Timeline
from ..settings.sound import listening_of, target_of
from ..sound.voices import plays_other_scenes, voices_of
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    voices, target = voices_of(scene, range(timeline.show_start, timeline.last + 1)), target_of(scene)
    if not (voices or target or plays_other_scenes(scene)):
        return None
    listening = listening_of(scene)

    def sample(depsgraph: Any) -> dict[str, Any]:
        frame = scene.frame_current
        for voice in voices:
            if frame in voice.frames:
                voice.sample()
        return {}

    def afterwards() -> Steps[dict[str, Any]]:
        from ..sound.measure import hear  # with SciPy, which takes a second that a silent scene need not pay

        return hear(scene, voices, timeline.fps)

    facts = {"target": target and asdict(target), "listening": listening and asdict(listening)}
    return Probe(facts, sample, afterwards=afterwards)
