"""The jobs that copy a scene to another place, or to another name."""

from ...cache_io.cache_paths import point_at
from ...cache_io.names import cache_folder
from ...cache_io.save_as import open_at, save
from ...scene.path_properties import path_properties
from .messages import CopyScene, Rename


def copy_scene(job: CopyScene) -> None:
    open_at(job.source, job.target, scripts=job.scripts)


def rename(job: Rename) -> None:
    open_at(job.blend, job.blend)
    old, new = cache_folder(job.old_name), cache_folder(job.name)
    inside = [each for each in path_properties() if each.path.is_relative_to(old) and not each.block.library]
    for found in inside:
        point_at(found, new / found.path.relative_to(old))
    if inside:
        save(job.blend)
