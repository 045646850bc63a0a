"""Where the frames of an open scene's simulation lie."""

from pathlib import Path

import bpy

from ..scene.outside_files import absolute
from ..scene.simulations import Simulation
from .names import FrameName, cache_folder, external_name, frame_name, frames_in


def is_on_disk(simulation: Simulation) -> bool:
    return simulation.cache.use_disk_cache or simulation.cache.use_external


def folder_of(simulation: Simulation) -> Path:
    cache, library = simulation.cache, simulation.owner.library
    if cache.use_external:
        return absolute(cache.filepath, library if cache.use_library_path else None)
    return cache_folder(absolute(library.filepath) if library and cache.use_library_path else Path(bpy.data.filepath))


def name_of(simulation: Simulation) -> FrameName:
    cache = simulation.cache
    if cache.use_external:
        return external_name(cache.name, cache.index)
    return frame_name(cache.name, simulation.owner.name, cache.index)


def frames_of(simulation: Simulation) -> dict[int, Path]:
    name = name_of(simulation)
    return frames_in(folder_of(simulation), name.name).get(name, {})
