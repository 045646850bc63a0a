"""What the caches that are not point caches really hold, read from their files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ..checks.cache_state import CacheState
from ..scene.file_caches import FLUIDS_PLAY, FileCache
from ..scene.outside_files import matches
from ..scene.recorder import frame_restored
from ..scene.temporary import changed
from . import formats
from .bphys import Damaged
from .names import OCEAN_FRAME, names_in

_NODE_FRAME = re.compile(r"(-?\d+)_00000\.json")
_FLUID_FRAME = re.compile(r".*_(-?\d+)\.[a-z.]+")
_SEQUENCE_FRAME = re.compile(r"(?:.*\D)?(\d+)\D*")


def state_of(scene: bpy.types.Scene, cache: FileCache) -> CacheState:
    path = cache.path
    state = CacheState(cache.subject, cache.kind, f"in {path.name if path else 'no file'}", 0, scene.frame_end)
    if cache.kind in ("geometry cache", "mesh cache"):
        return _imported(scene, cache, state)
    if cache.kind == "ocean":
        return _ocean(cache, state)
    found = node_frames(cache) if cache.kind != "fluid" else {}
    if cache.kind != "fluid" and not found and (cache.kind == "node bake" or cache.is_linked or not cache.is_evaluated):
        return replace(state, unmeasured="it has no bake on disk, so Blender computes it or reads a packed bake")

    wanted = cache.frames(scene)
    if cache.kind == "node bake" and cache.settings.bake_mode == "STILL":
        wanted = range(min(found), min(found) + 1)
    else:
        # Changing a scene's range does not change its bakes: what counts is that the show's part is there.
        wanted = range(wanted.start, min(wanted.stop, scene.frame_end + 1))
        offset = getattr(cache.settings, "cache_frame_offset", 0)
        state = replace(state, last_played=cache.frames(scene).stop - 1 + offset)
    faults = _fluid_faults(cache, wanted) if cache.kind == "fluid" else _faults(wanted, found, formats.check_node_frame)
    state = replace(state, frames=len(wanted), can_rebake=can_bake(cache)).with_faults(faults)
    if cache.kind == "fluid" and not FLUIDS_PLAY and not state.faults:
        reason = f"its {len(wanted)} frames are whole, but only the Blender application can play a fluid"
        return replace(state, unmeasured=reason)
    return state


def can_bake(cache: FileCache) -> bool:
    """A Bake node is left as it is: what it holds was frozen on purpose."""
    return not cache.is_linked and (cache.kind == "node simulation" or (cache.kind == "fluid" and FLUIDS_PLAY))


def node_frames(cache: FileCache) -> dict[int, list[Path]]:
    """Empty if the node is unbaked or its bake is packed."""
    target = cache.settings.bake_target
    is_on_disk = (cache.modifier.bake_target if target == "INHERIT" else target) == "DISK"
    return _by_frame(cache.path / "meta", _NODE_FRAME) if cache.path and is_on_disk else {}


def fluid_frames(cache: FileCache, part: str = "data") -> dict[int, list[Path]]:
    return _by_frame(cache.path / part, _FLUID_FRAME) if cache.path else {}


def _by_frame(folder: Path, pattern: re.Pattern[str]) -> dict[int, list[Path]]:
    frames: dict[int, list[Path]] = {}
    for path in map(folder.joinpath, names_in(folder)):
        if match := pattern.fullmatch(path.name):
            frames.setdefault(int(match[1]), []).append(path)
    return frames


def _faults(wanted: range, found: dict[int, list[Path]], check: Callable[[Path], object]) -> Iterator[tuple[int, str]]:
    for frame in wanted:
        try:
            if frame not in found:
                raise Damaged("is missing")
            for path in found[frame]:
                check(path)
        except Damaged as fault:
            yield frame, str(fault)
        except OSError as error:
            yield frame, f"cannot be read ({error.strerror})"


def _fluid_faults(cache: FileCache, wanted: range) -> Iterator[tuple[int, str]]:
    domain = cache.settings
    is_liquid = domain.domain_type == "LIQUID"
    parts = {"data": True, "mesh": is_liquid and domain.use_mesh, "noise": not is_liquid and domain.use_noise}
    for part in filter(parts.__getitem__, parts):
        for frame, fault in _faults(wanted, fluid_frames(cache, part), formats.check_fluid_file):
            yield frame, f"of its {part} {fault}"


def _ocean(cache: FileCache, state: CacheState) -> CacheState:
    """Where a frame's displacement is gone, Blender moves the vertices by whatever its memory held."""
    wanted = range(cache.settings.frame_start, cache.settings.frame_end + 1)
    found = _by_frame(cache.path, OCEAN_FRAME) if cache.path else {}
    displaced = {frame: files for frame, files in found.items() if any(each.stem[:4] == "disp" for each in files)}
    state = replace(state, frames=len(wanted), last_played=cache.settings.frame_end, can_rebake=False)
    return state.with_faults(_faults(wanted, displaced, formats.check_ocean_file))


def _imported(scene: bpy.types.Scene, cache: FileCache, state: CacheState) -> CacheState:
    """One file holds every frame, so a fault in it is put down to the show's first. A sequence has a file a frame."""
    is_sequence = getattr(cache.settings, "is_sequence", False)
    files = list(matches(cache.path, is_sequence)) if cache.path else []
    check = formats.check_geometry_file if cache.kind == "geometry cache" else partial(_check_mesh_cache, cache)
    first = scene.frame_start
    wanted, found = range(first, first + 1), {first: files} if files else {}
    state = replace(state, frames=scene.frame_end - first + 1, can_rebake=False)
    numbered = {int(match[1]): [path] for path in files if (match := _SEQUENCE_FRAME.fullmatch(path.stem))}
    if is_sequence and numbered and not cache.settings.override_frame:
        wanted, found = range(max(first, min(numbered)), min(scene.frame_end, max(numbered)) + 1), numbered
        state = replace(state, frames=len(wanted), last_played=max(numbered))
    faults = [(frame, f"is in a file that {fault}") for frame, fault in _faults(wanted, found, check)]
    if wanted and not faults and cache.kind == "geometry cache" and not _holds_object(scene, cache, wanted.start):
        faults = [(wanted.start, f'is in a file that has no object at the path "{cache.modifier.object_path}"')]
    return state.with_faults(faults)


def _holds_object(scene: bpy.types.Scene, cache: FileCache, frame: int) -> bool:
    """Blender lists a file's objects once it has played a frame from it. With no list, nothing can be said."""
    with frame_restored(scene):
        scene.frame_set(frame)
        paths = {each.path for each in cache.settings.object_paths}
    return not paths or cache.modifier.object_path in paths


def _check_mesh_cache(cache: FileCache, path: Path) -> None:
    points = formats.mesh_cache_points(path, cache.settings.cache_format)
    stack = list(cache.owner.modifiers)
    with changed(stack[stack.index(cache.modifier) + 1 :], "show_viewport", False):
        mesh = cache.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        vertices = len(mesh.vertices) if cache.owner.type == "MESH" else points
    if points != vertices:
        raise Damaged(f"has {points} points, and the mesh {vertices}")
