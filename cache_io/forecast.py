"""The longest names that a scene's bakes will have, known before anything is baked."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ..core.path_limit import is_limited, require_short
from ..scene.simulations import file_caches_of, simulations_of
from .baking import safe_name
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
    yield from filter(None, (each.longest_name(scene) for each in file_caches_of(scene) if not each.is_linked))
