"""The probe that reads what each cache really holds."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ..checks.cache_state import CacheFacts, CacheState
from ..core.recording import Timeline
from ..scene.probes import Probe
from ..scene.simulations import caches_of, objects_of


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path, home: Path) -> Probe[CacheFacts] | None:
    """The probe of the `caches` track. Frames that are lost are looked for in `home`."""
    states = [cache.state(scene, home) for cache in caches_of(scene)]
    states += _of_other_scenes(scene)
    return Probe({"caches": states}) if states else None


def _of_other_scenes(scene: bpy.types.Scene) -> Iterator[CacheState]:
    """Their files go into the version with the rest, but only the active scene is played."""
    own = set(objects_of(scene))
    for other in (each for each in bpy.data.scenes if each != scene and not each.library):
        for cache in (each for each in caches_of(other) if each.owner not in own):
            reason = "it is in another scene. Make that scene the active one to check it"
            yield CacheState(f"{other.name}/{cache.subject}", cache.kind, "", 0, 0, unmeasured=reason)
