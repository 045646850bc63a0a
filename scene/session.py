"""Record the scene that the artist has open, without simulating anything."""

from pathlib import Path

import bpy

from ..checks import replay
from ..core.progress import Steps
from ..core.recording import Recording
from .as_rendered import as_rendered, muted
from .dependencies import Dependencies
from .recorder import record
from .simulations import simulations_of


def record_session(scene: bpy.types.Scene, folder: Path) -> Steps[tuple[Recording, set[str]]]:
    """What plays here, handlers and driver functions included, and the names of what waits for a bake instead."""
    unbaked = [each for each in simulations_of(scene) if not each.is_baked]
    waiting = Dependencies(scene).dependents(each.owner for each in unbaked)
    with as_rendered(scene), muted(unbaked):
        recording = yield from record(scene, replay.TRACKS, folder, is_bare=True)
    return recording, {each.name_full for each in waiting} | {each.subject for each in unbaked}
