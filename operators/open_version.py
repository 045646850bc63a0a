"""Keep a version whole while it is open in Blender, where a freed cache deletes its frames at the next change."""

from pathlib import Path

import bpy

from . import handlers

_is_version: list[bool] = [False]


@bpy.app.handlers.persistent
def _protect(*_: object) -> None:
    """A copy or a clone of a store has lost its permissions."""
    from ..core.protection import protect, version_around

    version = version_around(Path(bpy.data.filepath)) if bpy.data.filepath else None
    _is_version[0] = version is not None
    if version:
        protect(version)


@bpy.app.handlers.persistent
def _move_freed_caches_to_memory(scene: bpy.types.Scene, *_: object) -> None:
    """Permissions do not bind root, or on every disk. Where they do, a freed cache would go on playing old frames."""
    if not _is_version[0]:
        return
    from ..scene.simulations import simulations_of

    for simulation in simulations_of(scene):
        cache = simulation.cache
        if cache.use_disk_cache and not simulation.is_baked:
            # Leaving the disk deletes the frames there, so look at a folder with none meanwhile.
            written, cache.filepath, cache.use_external = cache.filepath, bpy.app.tempdir, True
            cache.use_disk_cache = cache.use_external = False
            cache.filepath = written


_HANDLERS = {
    "load_post": _protect,
    "save_post": _protect,
    "depsgraph_update_pre": _move_freed_caches_to_memory,
    "frame_change_pre": _move_freed_caches_to_memory,
}


def register() -> None:
    handlers.attach(_HANDLERS)


def unregister() -> None:
    handlers.detach(_HANDLERS)
