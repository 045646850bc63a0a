"""The longest names that a scene's bakes will have, known before anything is baked."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ..core.path_limit import is_limited, require_short
from ..scene.file_caches import file_caches_of
from ..scene.simulations import simulations_of
from .baking import safe_name
from .file_baking import folder_name
from .file_state import can_bake, node_frames
from .names import FrameName, cache_folder


def require_short_bakes(scene: bpy.types.Scene, *blends: Path) -> None:
    """Refuse a scene whose bakes could not be written in the cache folder of each of these files."""
    if is_limited():
        require_short(cache_folder(blend) / name for name in longest_names(scene) for blend in blends)


def longest_names(scene: bpy.types.Scene) -> Iterator[str]:
    """For each cache, from the cache folder. Six digits hold the number of any frame up to the limit of frames."""
    for simulation in (each for each in simulations_of(scene) if not each.is_linked):
        # Rigid bodies pass through the disk under their key.
        yield (safe_name(simulation) if simulation.modifier else FrameName(simulation.key, 0)).of(1)
    for cache in (each for each in file_caches_of(scene) if not each.is_linked):
        if cache.kind == "fluid" and can_bake(cache):
            last = cache.settings.cache_frame_end
            yield f"{folder_name(cache)}/particles/fluid_particles_{last:04d}.vdb"
        elif can_bake(cache) or (cache.kind == "node bake" and not node_frames(cache)):
            yield f"{folder_name(cache)}/blobs/{cache.frames(scene).stop - 1:05d}_00000.blob"
