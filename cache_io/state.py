"""What a cache really holds, read from its files."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import bpy

from ..checks.cache_state import CacheFacts, CacheState
from ..core.recording import Timeline
from ..scene.file_caches import FileCache, file_caches_of
from ..scene.probes import Probe
from ..scene.probes.points import points_of
from ..scene.simulations import Simulation, objects_of, scene_frames, simulations_of
from . import file_state
from .bphys import Damaged, point_count
from .location import folder_of, frames_of, is_on_disk, name_of
from .names import frames_in


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path, home: Path) -> Probe[CacheFacts] | None:
    """The probe of the `caches` track. Frames that are lost are looked for in `home`."""
    states = [state_of(scene, simulation, home) for simulation in simulations_of(scene)]
    states += [file_state.state_of(scene, cache) for cache in file_caches_of(scene)]
    states += _of_other_scenes(scene)
    return Probe({"caches": states}) if states else None


def _of_other_scenes(scene: bpy.types.Scene) -> Iterator[CacheState]:
    """Their files go into the version with the rest, but only the active scene is played."""
    own = set(objects_of(scene))
    for other in (each for each in bpy.data.scenes if each != scene and not each.library):
        caches: list[Simulation | FileCache] = [*simulations_of(other), *file_caches_of(other)]
        for cache in (each for each in caches if each.owner not in own):
            reason = "it is in another scene. Make that scene the active one to check it"
            yield CacheState(f"{other.name}/{cache.subject}", cache.kind, "", 0, 0, unmeasured=reason)


def state_of(scene: bpy.types.Scene, simulation: Simulation, home: Path) -> CacheState:
    cache = simulation.cache
    state = CacheState(
        simulation.subject,
        simulation.kind,
        f"in {folder_of(simulation).name}" if is_on_disk(simulation) else "in the .blend",
        frames=len(wanted_frames(simulation)),
        last_played=scene_frames(scene, cache.frame_start, cache.frame_end).stop - 1,
    )
    if simulation.is_linked:
        state = replace(state, can_rebake=False)
    if simulation.kind == "particles" and cache.frame_end >= _last_death(simulation):
        state = replace(state, last_played=max(state.last_played, scene.frame_end))
    if not simulation.is_evaluated:
        return replace(state, unmeasured="it is in no view layer that plays, so it was neither baked nor read")
    if not simulation.is_baked and simulation.is_linked:
        return replace(state, unmeasured="it is linked and not baked, and only its library can keep a bake")
    if not simulation.is_baked:
        return replace(state, bad_frames=state.frames, faults=((cache.frame_start, "is not baked"),))
    if not is_on_disk(simulation):
        return _in_memory(simulation, state)
    frames = frames_of(simulation)
    orphan = None if frames else orphaned_folder(simulation, home)
    state = replace(state, orphan=orphan.name if orphan else None)
    return state.with_faults([*_absent(simulation, frames), *_damaged(simulation, frames)])


def wanted_frames(simulation: Simulation) -> list[int]:
    """Blender never stores frame 0: that number is taken by a particle system's table of births and deaths.

    Nor does it store a negative first frame, on which nothing has been simulated yet.
    """
    first, last = simulation.cache.frame_start, simulation.cache.frame_end
    first += first < 0
    if simulation.kind == "particles":  # from the first birth to the last death
        first = max(first, int(simulation.settings.settings.frame_start) + 1)
        last = min(last, _last_death(simulation))
    return [frame for frame in range(first, last + 1) if frame]


def _last_death(particles: Simulation) -> int:
    return int(particles.settings.settings.frame_end + particles.settings.settings.lifetime)


def orphaned_folder(simulation: Simulation, home: Path) -> Path | None:
    """A cache folder that has frames of this name, and no `.blend` of its own."""
    stems = {blend.stem for blend in home.glob("*.[bB][lL][eE][nN][dD]")}
    folders = (each for each in sorted(home.glob("blendcache_*")) if each.name.split("_", 1)[1] not in stems)
    return next((each for each in folders if name_of(simulation) in frames_in(each)), None)


def _absent(simulation: Simulation, frames: dict[int, Path]) -> Iterator[tuple[int, str]]:
    """With a cache step, Blender interpolates: then the ends must be there, and no hole wider than the step."""
    wanted, step = wanted_frames(simulation), simulation.cache.frame_step
    if not wanted:
        return
    if step == 1 or not frames:
        yield from ((frame, "is missing") for frame in wanted if frame not in frames)
        return
    yield from ((end, "is missing") for end in (wanted[0], wanted[-1]) if not min(frames) <= end <= max(frames))
    for before, after in pairwise(sorted({*frames, *([0] if wanted[0] < 0 < wanted[-1] else [])})):
        if after - before > step and wanted[0] <= before + step <= wanted[-1]:
            yield before + step, "is missing"


def _damaged(simulation: Simulation, frames: dict[int, Path]) -> Iterator[tuple[int, str]]:
    cache, expected = simulation.cache, None
    if simulation.kind in ("cloth", "soft body") and simulation.owner.type == "MESH":
        expected = len(points_of(simulation, bpy.context.evaluated_depsgraph_get()))
    for frame, path in frames.items():
        if cache.frame_start <= frame <= cache.frame_end:
            try:
                points = point_count(path)
            except Damaged as fault:
                yield frame, str(fault)
            except OSError as error:
                yield frame, f"cannot be read ({error.strerror})"
            else:
                if expected is not None and points != expected:
                    yield frame, f"has {points} points, and the mesh {expected}"


def frames_in_memory(simulation: Simulation) -> int:
    """Python cannot see them, but `info` counts them, as in "1,152 frames in memory"."""
    return int(match[0]) if (match := re.search(r"\d+", simulation.cache.info.replace(",", ""))) else 0


def _in_memory(simulation: Simulation, state: CacheState) -> CacheState:
    if simulation.cache.frame_step > 1:
        return state
    held = frames_in_memory(simulation)
    if held >= state.frames:
        return state
    return replace(state, bad_frames=state.frames - held, faults=((wanted_frames(simulation)[held], "is missing"),))
