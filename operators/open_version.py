"""Keep a version whole while it is open in Blender, where a freed cache deletes its frames at the next change."""

from pathlib import Path

import bpy

from .state import state


def protect_version(*_: object) -> None:
    """A copy or a clone of a store has lost its permissions."""
    from ..core.protection import protect, version_around

    version = version_around(Path(bpy.data.filepath)) if bpy.data.filepath else None
    state.is_version = version is not None
    if version:
        protect(version)


def move_freed_caches_to_memory(scene: bpy.types.Scene, *_: object) -> None:
    """Permissions do not bind root, or on every disk. Where they do, a freed cache would go on playing old frames."""
    if not state.is_version:
        return
    from ..scene.simulations import simulations_of

    for simulation in simulations_of(scene):
        cache = simulation.cache
        if cache.use_disk_cache and not simulation.is_baked:
            # Leaving the disk deletes the frames there, so look at a folder with none meanwhile.
            written, cache.filepath, cache.use_external = cache.filepath, bpy.app.tempdir, True
            cache.use_disk_cache = cache.use_external = False
            cache.filepath = written
