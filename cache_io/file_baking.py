"""Bake simulation nodes and fluids, into the open file's cache folder."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import bpy

from ..core.errors import Failure
from ..core.progress import Progress, Steps
from ..scene.as_rendered import as_rendered, muted
from ..scene.file_caches import FileCache
from ..scene.recorder import frame_restored
from ..scene.simulations import simulations_of
from .file_state import fluid_frames, node_frames
from .names import cache_folder


def is_baked(cache: FileCache) -> bool:
    """Of simulations only. A fluid of the Replay type is only ever cached as far as it was played."""
    if cache.kind != "fluid":
        return cache.kind == "node simulation" and bool(node_frames(cache))
    if cache.settings.cache_type == "REPLAY":
        return fluid_frames(cache).keys() >= set(cache.frames(bpy.context.scene))
    return cache.settings.has_cache_baked_data


def unpack(caches: Sequence[FileCache]) -> None:
    """Have Blender write packed node bakes as files, which can be checked. It leaves unbaked nodes alone.

    The folder that Blender would choose is named after the object, so `Snail` and `snail` could share it.
    """
    for cache in caches:
        if cache.kind in ("node simulation", "node bake") and not cache.is_linked and not node_frames(cache):
            settings = cache.settings
            before = settings.use_custom_path, settings.directory
            settings.use_custom_path, settings.directory = True, _written(cache)
            result = _call(bpy.ops.object.geometry_node_bake_unpack_single, cache, method="WRITE_ORIGINAL")
            if result != {"FINISHED"}:
                settings.use_custom_path, settings.directory = before


def bake(scene: bpy.types.Scene, caches: Sequence[FileCache]) -> Steps[None]:
    """Each gets a new, empty folder, so that no old frame can win and no folder of the user's is written to."""
    unbaked = [each for each in simulations_of(scene) if not each.is_baked]
    for done, cache in enumerate(caches):
        yield Progress(f"Baking {cache.subject}", done / len(caches))
        with frame_restored(scene), as_rendered(scene), muted(unbaked):
            empty(cache)
            if cache.kind == "fluid":
                with bpy.context.temp_override(object=cache.owner, active_object=cache.owner):
                    result = bpy.ops.fluid.bake_all()
            else:
                result = _call(bpy.ops.object.geometry_node_bake_single, cache)
        if result != {"FINISHED"}:
            raise Failure(f"Blender would not bake {cache.subject}.")


def empty(cache: FileCache) -> None:
    own = cache_folder(Path(bpy.data.filepath))
    folder = own / folder_name(cache)
    for old in {folder, cache.path}:
        if old and old != own and old.is_relative_to(own):
            shutil.rmtree(old, ignore_errors=True)
    folder.mkdir(parents=True)
    settings, written = cache.settings, _written(cache)
    if cache.kind == "fluid":
        settings.cache_directory = written  # first: changing the type frees whatever the folder holds
        settings.cache_type = "ALL"
    else:
        settings.use_custom_path, settings.directory, settings.bake_target = True, written, "DISK"
        _call(bpy.ops.object.geometry_node_bake_delete_single, cache)


def folder_name(cache: FileCache) -> str:
    return f"{cache.kind.split()[0]}-{hashlib.sha256(cache.subject.encode()).hexdigest()[:12]}"


def _written(cache: FileCache) -> str:
    return f"//{cache_folder(Path(bpy.data.filepath)).name}/{folder_name(cache)}"


def _call(operator: Callable[..., set[str]], cache: FileCache, **options: str) -> set[str]:
    which = {"session_uid": cache.owner.session_uid, "modifier_name": cache.modifier.name}
    return operator(**which, bake_id=cache.settings.bake_id, **options)
