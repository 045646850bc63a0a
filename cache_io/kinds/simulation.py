"""The base of the kinds that have a point cache. `cache_io/baking.py` bakes them, several at a time."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

import bpy
import numpy as np

from ...checks.cache_state import CacheState
from ...core.arrays import Array
from ...core.hashing import hash_files
from ...scene.forces import fields_among, with_modifier
from ...scene.paths import absolute
from ...scene.shapes import read, transformed, world_vertices
from ..bphys import Damaged, faults_in, point_count
from ..names import FrameName, cache_folder, external_name, frame_name, frames_in
from .cache import Cache, Play

PRE_ROLL = "stagecheck_pre_roll"  # a custom property of the scene


def scene_frames(scene: bpy.types.Scene, first: int, last: int) -> range:
    """The frames to play so as to pass through these frames of a cache. They differ under time stretching."""
    stretch = scene.render.frame_map_new / scene.render.frame_map_old
    return range(math.floor(first * stretch), math.ceil(last * stretch) + 1)


class Simulation(Cache):
    """`settings` holds the point cache: the world, a modifier, a particle system or a paint surface."""

    path_types = (bpy.types.PointCache,)
    can_move_to_disk: ClassVar[bool] = True  # with a bake that is in memory
    has_own_range: ClassVar[bool] = True  # its cache is as long as the user made it

    @classmethod
    def path_holders(cls, modifier: Any) -> Sequence[Any]:
        return [each.point_cache for each in cls.settings_in(modifier) if each.point_cache.use_external]

    @staticmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        return list(frames_in(path).get(external_name(holder.name, holder.index), {}).values())

    @property
    def label(self) -> str:
        return self.settings.name

    @property
    def cache(self) -> bpy.types.PointCache:
        return self.settings.point_cache

    @property
    def span(self) -> tuple[int, int]:
        """The frames that are simulated, with any that `cache_io.baking.hide_pre_roll` has hidden."""
        is_hidden = self.cache.is_baked and self.cache.frame_start == 0
        pre_roll = bpy.context.scene.get(PRE_ROLL, {}).get(self.key, 0) if is_hidden else 0
        return self.cache.frame_start + pre_roll, self.cache.frame_end

    @property
    def can_hide_pre_roll(self) -> bool:
        return not self.is_linked

    @property
    def key(self) -> str:
        """Short and plain enough for a file's name, or a custom property's."""
        return hashlib.sha256(self.subject.encode(errors="backslashreplace")).hexdigest()[:16]

    @property
    def is_baked(self) -> bool:
        """Blender never simulates into an external cache."""
        return self.cache.is_baked or self.cache.use_external

    @property
    def can_bake(self) -> bool:
        return not self.is_linked

    @property
    def why_not_audited(self) -> str | None:
        external = "its cache is external, and was not made by this scene" if self.cache.use_external else None
        return super().why_not_audited or external

    @property
    def is_on_disk(self) -> bool:
        return self.cache.use_disk_cache or self.cache.use_external

    @property
    def folder(self) -> Path:
        library = self.owner.library if self.cache.use_library_path else None
        if self.cache.use_external:
            return absolute(self.cache.filepath, library)
        return cache_folder(absolute(library.filepath) if library else Path(bpy.data.filepath))

    @property
    def frame_name(self) -> FrameName:
        if self.cache.use_external:
            return external_name(self.cache.name, self.cache.index)
        return frame_name(self.cache.name, self.owner.name, self.cache.index)

    def end_at(self, frame: int) -> None:
        self.cache.frame_end = frame

    def frame_files(self) -> dict[int, Path]:
        name = self.frame_name
        return frames_in(self.folder, name.name).get(name, {})

    def frames_in_memory(self) -> int:
        """Python cannot see them, but `info` counts them, as in "1,152 frames in memory"."""
        return int(match[0]) if (match := re.search(r"\d+", self.cache.info.replace(",", ""))) else 0

    def frames(self, scene: bpy.types.Scene) -> range:
        return scene_frames(scene, *self.span)

    def fingerprinted_range(self, scene: bpy.types.Scene) -> object:
        return *self.span, self.cache.frame_step

    def stores(self, frame: int) -> bool:
        """Blender plays neither a first frame nor one before 1 from a cache, and interpolates between its steps."""
        is_played = frame > max(self.span[0], 0)
        if not is_played or self.cache.frame_step == 1:
            return is_played
        render = bpy.context.scene.render
        own, between = divmod(frame * render.frame_map_old, render.frame_map_new)
        if self.is_on_disk:
            return not between and (self.folder / self.frame_name.of(own)).exists()
        return not between and (own - self.span[0]) % self.cache.frame_step == 0

    def unnamed_inputs(self, objects: list[Any]) -> list[Any]:
        return fields_among(objects) + self.touched_by(objects)

    def touched_by(self, objects: list[Any]) -> list[Any]:
        return with_modifier(objects, "COLLISION")

    def shown_in_part(self) -> list[Any]:
        """The settings whose `display_percentage` would thin a bake."""
        return []

    def unstored_paths(self) -> list[str]:
        """Properties of its owner that, if they are animated, leave a state behind which no frame stores."""
        return [self.modifier.path_from_id("show_viewport")]

    def before_frame(self, scene: bpy.types.Scene, frame: int) -> None:
        """Called while it is simulated, before each frame is played."""

    def size(self) -> int:
        """As many points as the modifiers before it give it. Those that smooth the result afterwards do not count."""
        if self.owner.type != "MESH":
            return 0
        stack = list(self.owner.modifiers)
        finer = (each for each in stack[: stack.index(self.modifier)] if each.type in ("SUBSURF", "MULTIRES"))
        return len(self.owner.data.vertices) * 4 ** sum(each.levels for each in finer if each.show_render)

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        evaluated = self.owner.evaluated_get(depsgraph)
        if evaluated.type == "LATTICE":
            return transformed(read(evaluated.data.points, "co_deform", 3), np.array(evaluated.matrix_world))
        return world_vertices(evaluated)

    def pose(self, depsgraph: bpy.types.Depsgraph) -> Array:
        """What `outcome` hashes on a frame."""
        return self.points(depsgraph)

    def outcome(self, play: Play) -> str:
        """Where the bake is in memory, what it plays on a few frames stands in for its files."""
        if self.is_on_disk:
            return hash_files(path for _, path in sorted(self.frame_files().items()))
        frames = scene_frames(bpy.context.scene, self.cache.frame_start, self.cache.frame_end)
        poses = hashlib.sha256()
        for depsgraph in play((*frames[:: max(len(frames) // 8, 1)], frames[-1])):
            poses.update(self.pose(depsgraph).tobytes())
        return poses.hexdigest()

    def wanted_frames(self) -> list[int]:
        """Blender never stores frame 0: that number is taken by a particle system's table of births and deaths.

        Nor does it store a negative first frame, on which nothing has been simulated yet.
        """
        first = self.cache.frame_start
        return [frame for frame in range(first + (first < 0), self.cache.frame_end + 1) if frame]

    def state(self, scene: bpy.types.Scene, home: Path) -> CacheState:
        cache, wanted = self.cache, self.wanted_frames()
        state = CacheState(
            self.subject,
            self.kind,
            f"in {self.folder.name}" if self.is_on_disk else "in the .blend",
            frames=len(wanted),
            last_played=scene_frames(scene, cache.frame_start, cache.frame_end).stop - 1,
            can_rebake=self.can_bake,
        )
        if not self.is_evaluated:
            return replace(state, unmeasured="it is in no view layer that plays, so it was neither baked nor read")
        if not self.is_baked and self.is_linked:
            return replace(state, unmeasured="it is linked and not baked, and only its library can keep a bake")
        if not self.is_baked:
            return replace(state, bad_frames=state.frames, faults=((cache.frame_start, "is not baked"),))
        if not self.is_on_disk:
            lost = wanted[self.frames_in_memory() * cache.frame_step :]
            return replace(state, bad_frames=len(lost), faults=((lost[0], "is missing"),)) if lost else state
        files = self.frame_files()
        state = replace(state, orphan=None if files else _orphaned_folder(self.frame_name, home))
        return state.with_faults([*_absent(wanted, cache.frame_step, files), *self._damaged(files)])

    def _damaged(self, files: dict[int, Path]) -> Iterator[tuple[int, str]]:
        cache, is_counted = self.cache, self.is_fabric and self.owner.type == "MESH"
        expected = len(self.points(bpy.context.evaluated_depsgraph_get())) if is_counted else None

        def check(path: Path) -> None:
            if (points := point_count(path)) != expected and is_counted:
                raise Damaged(f"has {points} points, and the mesh {expected}")

        own = {frame: [path] for frame, path in files.items() if cache.frame_start <= frame <= cache.frame_end}
        return faults_in(own, own, check)


def _orphaned_folder(name: FrameName, home: Path) -> str | None:
    """A cache folder that has frames of this name, and no `.blend` of its own."""
    stems = {blend.stem for blend in home.glob("*.[bB][lL][eE][nN][dD]")}
    folders = (each for each in sorted(home.glob("blendcache_*")) if each.name.split("_", 1)[1] not in stems)
    return next((each.name for each in folders if name in frames_in(each)), None)


def _absent(wanted: list[int], step: int, frames: dict[int, Path]) -> Iterator[tuple[int, str]]:
    """With a cache step, Blender interpolates: then the ends must be there, and no hole wider than the step."""
    if not wanted:
        return
    if step == 1 or not frames:
        yield from ((frame, "is missing") for frame in wanted if frame not in frames)
        return
    yield from ((end, "is missing") for end in (wanted[0], wanted[-1]) if not min(frames) <= end <= max(frames))
    for before, after in pairwise(sorted({*frames, *([0] if wanted[0] < 0 < wanted[-1] else [])})):
        if after - before > step and wanted[0] <= before + step <= wanted[-1]:
            yield before + step, "is missing"
