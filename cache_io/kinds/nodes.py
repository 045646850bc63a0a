"""The base of the kinds that a Geometry Nodes modifier bakes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from ...checks.cache_state import CacheState
from ...scene.paths import absolute
from .. import formats
from ..bphys import faults_in
from ..names import files_by_frame
from .file_cache import FolderBake

_FRAME = re.compile(r"(-?\d+)_00000\.json")


class Nodes(FolderBake):
    """`settings` is one of the modifier's bakes."""

    found_on = ("NODES",)
    path_types = (bpy.types.NodesModifier, bpy.types.NodesModifierBake)

    @classmethod
    def path_holders(cls, modifier: Any) -> Sequence[Any]:
        return [modifier, *(bake for bake in modifier.bakes if bake.use_custom_path)]

    @property
    def label(self) -> str:
        return f"{self.modifier.name}/{self.settings.node.name} {self.settings.bake_id}"

    @property
    def rank(self) -> int:
        return self.settings.bake_id

    @property
    def is_on(self) -> bool:
        return super().is_on and not self.settings.node.mute

    @property
    def path(self) -> Path | None:
        settings, library = self.settings, self.settings.id_data.library
        if settings.use_custom_path:
            return absolute(settings.directory, library) if settings.directory else None
        folder = self.modifier.bake_directory
        return absolute(folder, library) / str(settings.bake_id) if folder else None

    def frame_files(self) -> dict[int, list[Path]]:
        """Empty if the node is unbaked or its bake is packed."""
        target = self.settings.bake_target
        is_on_disk = (self.modifier.bake_target if target == "INHERIT" else target) == "DISK"
        return files_by_frame(self.path / "meta", _FRAME) if self.path and is_on_disk else {}

    def frames(self, scene: bpy.types.Scene) -> range:
        if self.settings.use_custom_simulation_frame_range:
            return range(self.settings.frame_start, self.settings.frame_end + 1)
        if scene.use_custom_simulation_range:
            return range(scene.simulation_frame_start, scene.simulation_frame_end + 1)
        return super().frames(scene)

    def longest_name(self, scene: bpy.types.Scene) -> str | None:
        is_written = self.can_bake or not self.frame_files()
        return f"{self.folder_name}/blobs/{self.frames(scene).stop - 1:05d}_00000.blob" if is_written else None

    def read_state(self, scene: bpy.types.Scene, state: CacheState) -> CacheState:
        if not (found := self.frame_files()) and not (self.can_bake and self.is_evaluated):
            return replace(state, unmeasured="it has no bake on disk, so Blender computes it or reads a packed bake")
        if self.is_still:
            wanted = range(min(found), min(found) + 1)
        else:
            wanted, state = self.shown_frames(scene), replace(state, last_played=self.frames(scene).stop - 1)
        state = replace(state, frames=len(wanted), can_rebake=self.can_bake)
        return state.with_faults(faults_in(wanted, found, formats.check_node_frame))

    @property
    def is_still(self) -> bool:
        """Whether one frame stands for all."""
        return False

    def unpack(self) -> None:
        """Blender leaves an unbaked node alone. Its own choice of folder is one that `Snail` and `snail` share."""
        if not self.is_linked and not self.frame_files():
            settings = self.settings
            before = settings.use_custom_path, settings.directory
            settings.use_custom_path, settings.directory = True, self.own_folder
            if self._call(bpy.ops.object.geometry_node_bake_unpack_single, method="WRITE_ORIGINAL") != {"FINISHED"}:
                settings.use_custom_path, settings.directory = before

    def empty(self) -> None:
        super().empty()
        settings = self.settings
        settings.use_custom_path, settings.directory, settings.bake_target = True, self.own_folder, "DISK"
        self._call(bpy.ops.object.geometry_node_bake_delete_single)

    def bake(self) -> set[str]:
        return self._call(bpy.ops.object.geometry_node_bake_single)

    def _call(self, operator: Callable[..., set[str]], **options: str) -> set[str]:
        which = {"session_uid": self.owner.session_uid, "modifier_name": self.modifier.name}
        return operator(**which, bake_id=self.settings.bake_id, **options)
