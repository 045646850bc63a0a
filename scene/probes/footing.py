"""What the feet of each character do on the ground. A scene with no armature costs one look at its objects."""

from pathlib import Path

import bpy

from ...checks.footing.walkers import FootingFacts
from ...core.recording import Timeline
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FootingFacts] | None:
    if not any(each.type == "ARMATURE" for each in scene.objects):
        return None
    from ..footing.watch import Watch

    watch = Watch(scene, timeline)
    return Probe(watch.facts, watch.sample, watch.close) if watch.begin() else None
