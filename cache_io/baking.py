"""Bake caches in this process, and adopt frames that another process baked.

The order of steps matters throughout. Blender writes a cache's frames from memory over those on disk when Disk Cache is
switched on, keeps playing old frames after Delete Bake, and erases an unbaked cache whose settings change.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass

import bpy

from ..core.errors import Failure
from ..core.litter import is_litter
from ..core.progress import Progress, Steps
from ..scene.as_rendered import as_rendered, muted, only
from ..scene.dependencies import Dependencies
from ..scene.simulations import Simulation, scene_frames, simulations_of
from ..scene.temporary import changed, frame_restored
from .keyed_settings import settings_keyed_first
from .kinds.file_cache import FolderBake
from .kinds.simulation import PRE_ROLL
from .names import FrameName, folded, frame_name, frames_in, names_in

_LONGEST_NAME = 200  # bytes; file systems allow 255, and the frame's number comes on top


@dataclass(frozen=True)
class HeadStart:
    """The frames up to `last` are played, and not simulated. `bring_frames` puts them in the cache folder."""

    last: int
    bring_frames: Callable[[], object]


def bake(
    scene: bpy.types.Scene, simulations: Sequence[Simulation], *, alone: bool = False, most_frames: int | None = None
) -> Steps[None]:
    """Simulate these together from nothing, and mark them baked.

    With `alone`, nothing else is evaluated. That is quicker, and safe unless scripts read objects behind our back.
    """
    frames = frames_to_bake(scene, simulations, most_frames)
    return bake_from(scene, simulations, frames, simulate(scene, simulations, frames, alone))


def frames_to_bake(scene: bpy.types.Scene, simulations: Sequence[Simulation], most_frames: int | None = None) -> range:
    first, last = min(each.span[0] for each in simulations), max(each.span[1] for each in simulations)
    return scene_frames(scene, first, range(first, last + 1)[:most_frames].stop - 1)


def bake_from(
    scene: bpy.types.Scene, simulations: Sequence[Simulation], frames: range, played: Generator[int, None, None]
) -> Steps[None]:
    """Make a bake of what `simulate`, or its like, plays."""
    with closing(played):
        for frame in played:
            if frame == frames[-1]:  # before the scene goes back to its own frame, which may be the cache's first
                for simulation in simulations:
                    _call(bpy.ops.ptcache.bake_from_cache, simulation)
            label = f"Baking {simulations[0].subject}, frame {frame}"
            yield Progress(label, frames.index(frame) / len(frames), holds_scene=True)
    hide_pre_roll(scene)


def bake_folders(scene: bpy.types.Scene, caches: Sequence[FolderBake]) -> Steps[None]:
    """Have Blender bake these, one after another, into the open file's cache folder."""
    unbaked = [each for each in simulations_of(scene) if not each.is_baked]
    for done, cache in enumerate(caches):
        yield Progress(f"Baking {cache.subject}", done / len(caches))
        with frame_restored(scene), as_rendered(scene), muted(unbaked):
            cache.empty()
            result = cache.bake()
        if result != {"FINISHED"}:
            raise Failure(f"Blender would not bake {cache.subject}.")


def simulate(
    scene: bpy.types.Scene,
    simulations: Sequence[Simulation],
    frames: range,
    alone: bool = False,
    head_start: HeadStart | None = None,
) -> Generator[int, None, None]:
    """Empty these caches, and play the frames, yielding each. Other unbaked simulations stand still."""
    others = [each for each in simulations_of(scene) if each not in simulations and not each.is_baked]
    systems = [settings for each in simulations for settings in each.shown_in_part()]
    needed = Dependencies(scene).inputs(each.owner for each in simulations) if alone else set(scene.objects)
    needed |= {each for each in scene.objects if each.instance_type == "COLLECTION"}
    with (
        frame_restored(scene),
        as_rendered(scene),
        muted(others),
        changed(systems, "display_percentage", 100),
        only(scene, needed),
        settings_keyed_first(scene, [each.owner for each in simulations]),
        ExitStack() as starts,
    ):
        empty(scene, simulations)
        if head_start:
            # Blender erases frames that are put in an unbaked cache. Every frame is played, as colliders have a memory.
            for simulation in simulations:
                _call(bpy.ops.ptcache.bake_from_cache, simulation)
            head_start.bring_frames()
            _look_again(scene, simulations)
        for frame in frames:
            for simulation in simulations:
                if head_start and frame == 1 and simulation.cache.frame_start < 0:  # see `hide_pre_roll`
                    starts.enter_context(changed([simulation.cache], "frame_start", 0))
                if head_start and frame == head_start.last + 1:
                    _call(bpy.ops.ptcache.free_bake, simulation)
                simulation.before_frame(scene, frame)
            scene.frame_set(frame)
            yield frame


def adopt(scene: bpy.types.Scene, simulations: Sequence[Simulation], bring_frames: Callable[[], object]) -> None:
    """Make the frames that `bring_frames` puts in the scene's cache folder the bake of these simulations."""
    with frame_restored(scene), as_rendered(scene):
        # A cache on disk is left alone until its files are replaced. One in memory must not reach the disk.
        in_memory = [each for each in simulations if not each.cache.use_disk_cache or each.cache.use_external]
        for simulation in in_memory:
            free(simulation)
            _name_safely(simulation)
        _outdate(scene, in_memory)
        for simulation in simulations:
            _call(bpy.ops.ptcache.bake_from_cache, simulation)
        move_to_disk(in_memory)
        bring_frames()
        hide_pre_roll(scene)
        _look_again(scene, simulations)


def empty(scene: bpy.types.Scene, simulations: Sequence[Simulation]) -> None:
    """Leave no old frame of these caches, in memory or on disk, and aim all but the rigid bodies' at the disk."""
    for simulation in simulations:
        free(simulation)
        _name_safely(simulation)
        if simulation.modifier:
            simulation.cache.use_disk_cache = True
        delete_frames(simulation)
    _outdate(scene, simulations)


def free(simulation: Simulation) -> None:
    """Mark a cache unbaked. An external cache is only let go of: its files are not ours."""
    if simulation.cache.use_external:
        simulation.cache.use_external = False
    if simulation.cache.is_baked:
        start = simulation.span[0]
        _call(bpy.ops.ptcache.free_bake, simulation)
        simulation.cache.frame_start = start
        bpy.context.scene.get(PRE_ROLL, {}).pop(simulation.key, None)


def hide_pre_roll(scene: bpy.types.Scene) -> list[Simulation]:
    """Let each bake that starts before frame 0 claim to start on it, and return those.

    When a file is opened, Blender 4.5 and 5.2 find none of the frames of a cache with a negative start. The show's
    frames keep their pre-roll, and the scene keeps the true start for the next bake.
    """
    bakes = [each for each in simulations_of(scene) if each.cache.is_baked and each.can_hide_pre_roll]
    if early := [each for each in bakes if each.cache.frame_start < 0 < each.cache.frame_end]:
        scene[PRE_ROLL] = {
            "format": 1,
            **scene.get(PRE_ROLL, {}),
            **{each.key: each.cache.frame_start for each in early},
        }
        for simulation in early:
            simulation.cache.frame_start = 0
            simulation.owner.update_tag()
    return early


def delete_frames(simulation: Simulation) -> None:
    """Also those in another letter case, where the disk would write the new frames into them, under the old name."""
    if not simulation.is_on_disk:
        return
    folder, own = simulation.folder, simulation.frame_name
    starts = {name[: len(own.name)] for name in names_in(folder)}
    for spelling in (each for each in starts if folded(each) == folded(own.name)):
        for frame in frames_in(folder, spelling).get(FrameName(spelling, own.index), ()):
            (folder / own.of(frame)).unlink(missing_ok=True)


def move_to_disk(simulations: Iterable[Simulation]) -> None:
    """Have Blender write bakes that are in memory as files, which can be checked.

    Rigid bodies stay in the `.blend`: Blender has no button for their Disk Cache, and it can crash 4.5 and 5.2.
    """
    for simulation in simulations:
        if simulation.modifier and simulation.cache.is_baked and not simulation.is_on_disk:
            _name_safely(simulation)
            simulation.cache.use_disk_cache = True


def name_apart(simulations: Iterable[Simulation]) -> None:
    """Rename bakes whose files only letter case tells apart, so that they survive any disk. Blender moves the files."""
    for simulation in simulations:
        if simulation.modifier and simulation.cache.use_disk_cache and not simulation.cache.use_external:
            own = simulation.frame_name.name
            if (names := _namesakes(own)).count(own) == 1 < len(names):
                simulation.cache.name = simulation.key


def safe_name(simulation: Simulation) -> FrameName:
    """The name of a new bake: the cache's key where its own is too long, is another cache's, or looks like litter.

    Blender can give two caches of one object the same index, and copies a cache's name with its object.
    """
    own = frame_name(simulation.cache.name, simulation.owner.name, simulation.cache.index)
    is_unsafe = len(own.name.encode()) > _LONGEST_NAME or len(_namesakes(own.name)) > 1 or is_litter(own.of(1))
    return FrameName(simulation.key, own.index) if is_unsafe else own


def _name_safely(simulation: Simulation) -> None:
    if safe_name(simulation) != simulation.frame_name:
        simulation.cache.name = simulation.key


def _namesakes(name: str) -> list[str]:
    names = (each.frame_name.name for each in simulations_of(bpy.context.scene) if each.modifier)
    return [each for each in names if folded(each) == folded(name)]


def _outdate(scene: bpy.types.Scene, simulations: Sequence[Simulation]) -> None:
    """Blender drops the frames of an outdated cache when it next plays the cache's start.

    Playing one cache's start makes particles that start sooner store that frame, so those are outdated again.
    Each start is reached from the frame before: particles that stand on it already store it before their pre-roll.
    """
    for start in sorted({each.cache.frame_start for each in simulations}, reverse=True):
        frame = scene_frames(scene, start, start).start
        scene.frame_set(frame - 1)
        for cache in (each.cache for each in simulations if each.cache.frame_start <= start):
            cache.frame_step = cache.frame_step
        scene.frame_set(frame)


def _look_again(scene: bpy.types.Scene, simulations: Sequence[Simulation]) -> None:
    """Blender remembers which frames a cache has until its length changes. A baked cache survives that change."""
    for longer in (1, -1):
        for simulation in simulations:
            simulation.end_at(simulation.cache.frame_end + longer)
            simulation.owner.update_tag()
        scene.frame_set(scene.frame_current)


def _call(operator: Callable[[], object], simulation: Simulation) -> None:
    with bpy.context.temp_override(point_cache=simulation.cache):
        operator()
