"""The loudness of each sound strip and speaker, and of the scene's mix."""

from pathlib import Path
from typing import Any

import bpy

from ...checks.loudness import SoundFacts
from ...core.progress import Steps
from ...core.recording import Timeline
from ..settings.sound import listening_of, target_of
from ..sound.voices import plays_other_scenes, voices_of
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[SoundFacts] | None:
    voices, target = voices_of(scene, timeline.show), target_of(scene)
    if not (voices or target or plays_other_scenes(scene)):
        return None
    listening = listening_of(scene)

    def sample(depsgraph: Any) -> None:
        frame = scene.frame_current
        for voice in voices:
            if frame in voice.frames:
                voice.sample()

    def afterwards() -> Steps[SoundFacts]:
        from ..sound.measure import hear  # with SciPy, which takes a second that a silent scene need not pay

        heard, mix = yield from hear(scene, voices, timeline.fps)
        return {"target": target, "listening": listening, "voices": heard, "mix": mix}

    return Probe(afterwards, sample)
