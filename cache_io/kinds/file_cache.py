"""The bases of the kinds that have no point cache, and name a file or a folder of their own."""

import hashlib
import re
import shutil
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.cache_state import CacheState
from ...core.arrays import Array
from ...core.hashing import hash_files
from ...core.litter import is_litter
from ...scene.paths import absolute, matches
from ...scene.shapes import read, transformed
from ..bphys import faults_in
from ..names import cache_folder
from .cache import Cache, Play

_SEQUENCE_FRAME = re.compile(r"(?:.*\D)?(\d+)\D*")


class FileCache(Cache):
    @property
    def path(self) -> Path | None:
        """Its file or folder, if it has been given one."""
        return absolute(self.settings.filepath, self.settings.id_data.library) if self.settings.filepath else None

    @property
    def is_linked(self) -> bool:
        return self.settings.id_data.library is not None

    def longest_name(self, scene: bpy.types.Scene) -> str | None:
        """Of the files that a commit would write for it, from the cache folder."""
        return None

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        """Nodes and imported caches give meshes, point clouds, curves and instances. An empty has only its place."""
        evaluated = self.owner.evaluated_get(depsgraph)
        if evaluated.type == "LATTICE":
            return transformed(read(evaluated.data.points, "co_deform", 3), np.array(evaluated.matrix_world))
        matrix = np.array(evaluated.matrix_world, np.float32)
        if evaluated.data is None or evaluated.type in ("CAMERA", "LIGHT", "ARMATURE"):
            return matrix[None, :3, 3]
        geometry, parts = evaluated.evaluated_geometry(), [np.empty((0, 3), np.float32)]
        for part in filter(None, (geometry.mesh, geometry.pointcloud, geometry.curves)):
            parts += [read(positions.data, "vector", 3) for positions in [part.attributes.get("position")] if positions]
        if (instances := geometry.instances_pointcloud()) and (poses := instances.attributes.get("instance_transform")):
            parts.append(read(poses.data, "value", 4, 4)[:, 3, :3])
        return transformed(np.vstack(parts), matrix)

    def outcome(self, play: Play) -> str:
        files = self.path.rglob("*") if self.path else ()
        return hash_files(sorted(path for path in files if path.is_file() and not is_litter(path.name)))

    def state(self, scene: bpy.types.Scene, home: Path) -> CacheState:
        place = f"in {self.path.name if self.path else 'no file'}"
        return self.read_state(scene, CacheState(self.subject, self.kind, place, 0, scene.frame_end))

    @abstractmethod
    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        """Fill in a state that has no frames yet."""


class FolderBake(FileCache):
    """One that Blender bakes by itself, into a folder."""

    @property
    def folder_name(self) -> str:
        return f"{self.kind.split()[0]}-{hashlib.sha256(self.subject.encode()).hexdigest()[:12]}"

    @property
    def own_folder(self) -> str:
        """In the open file's cache folder, as Blender writes it."""
        return f"//{cache_folder(Path(bpy.data.filepath)).name}/{self.folder_name}"

    def empty(self) -> None:
        """Give it a new, empty folder, so that no old frame can win and no folder of the user's is written to."""
        own = cache_folder(Path(bpy.data.filepath))
        for old in {own / self.folder_name, self.path}:
            if old and old != own and old.is_relative_to(own):
                shutil.rmtree(old, ignore_errors=True)
        (own / self.folder_name).mkdir(parents=True)

    @abstractmethod
    def bake(self) -> set[str]:
        """Returns the result of Blender's operator."""

    def switches(self) -> dict[str, int]:
        """The settings by which Blender knows that its folder is baked."""
        return {}

    def adopt(self, folder: Path, switches: Mapping[str, int]) -> None:
        """Make the files of another scene's bake its own, by moving them."""
        self.empty()
        assert self.path
        self.path.mkdir(parents=True, exist_ok=True)
        for part in folder.iterdir():
            shutil.rmtree(self.path / part.name, ignore_errors=True)
            shutil.move(part, self.path / part.name)
        for name, value in switches.items():
            setattr(self.settings, name, value)
        self.owner.update_tag()

    def restart(self, last: int) -> None:
        """Have it play a new simulation, up to this frame. The open file must be a scratch copy."""
        self.empty()

    def shown_frames(self, scene: bpy.types.Scene) -> range:
        """Changing a scene's range does not change its bakes: what counts is that the show's part is there."""
        frames = self.frames(scene)
        return range(frames.start, min(frames.stop, scene.frame_end + 1))

    @staticmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        if isinstance(holder, bpy.types.NodesModifier):
            parts = [str(bake.bake_id) for bake in holder.bakes]
        else:
            parts = ["meta", "blobs", "config", "data", "mesh", "noise", "particles", "guiding"]
        return [path / part for part in parts if (path / part).is_dir()]


class Imported(FileCache):
    """One that another program wrote."""

    @staticmethod
    def own_files(holder: Any, path: Path) -> Sequence[Path]:
        return matches(path, getattr(holder, "is_sequence", False))

    @abstractmethod
    def check_file(self, path: Path) -> None:
        """Raises `Damaged`."""

    def faults_in_playing(self, scene: bpy.types.Scene, frame: int) -> list[tuple[int, str]]:
        """Asked only where the files are whole."""
        return []

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        """One file holds every frame, so its fault is put down to the show's first. A sequence has a file a frame."""
        is_sequence = getattr(self.settings, "is_sequence", False)
        files = list(matches(self.path, is_sequence)) if self.path else []
        first = scene.frame_start
        wanted, found = range(first, first + 1), {first: files} if files else {}
        state = replace(state, frames=scene.frame_end - first + 1, can_rebake=False)
        numbered = {int(match[1]): [path] for path in files if (match := _SEQUENCE_FRAME.fullmatch(path.stem))}
        if is_sequence and numbered and not self.settings.override_frame:
            wanted, found = range(max(first, min(numbered)), min(scene.frame_end, max(numbered)) + 1), numbered
            state = replace(state, frames=len(wanted), last_played=max(numbered))
        faults = [(frame, f"is in a file that {fault}") for frame, fault in faults_in(wanted, found, self.check_file)]
        state = state.with_faults(self.faults_in_playing(scene, wanted.start) if wanted and not faults else faults)
        is_late = wanted.start > first and not state.faults
        return replace(state, first_played=wanted.start, edition=2) if is_late else state
