"""Find the caches that are not point caches: node bakes, fluids, oceans, and Alembic, USD and mesh-cache files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import bpy

from .outside_files import absolute
from .simulations import objects_of, simulations_on

Kind = Literal["node simulation", "node bake", "fluid", "ocean", "geometry cache", "mesh cache"]

# In the `bpy` module, Mantaflow reads no cache, and aborts the process when it simulates (4.5 and 5.2).
FLUIDS_PLAY = bool(bpy.app.binary_path) and bpy.app.build_options.fluid


@dataclass(frozen=True)
class FileCache:
    """`settings` holds the path: a node's bake, a fluid domain, a cache file or the modifier itself."""

    subject: str
    kind: Kind
    owner: Any
    settings: Any
    modifier: Any  # or the Transform Cache constraint

    @property
    def path(self) -> Path | None:
        """Its file or folder, if it has been given one."""
        settings, library = self.settings, self.settings.id_data.library
        if self.kind == "fluid":
            return absolute(settings.cache_directory, library)
        if self.kind in ("ocean", "geometry cache", "mesh cache"):
            return absolute(settings.filepath, library) if settings.filepath else None
        if settings.use_custom_path:
            return absolute(settings.directory, library) if settings.directory else None
        folder = self.modifier.bake_directory
        return absolute(folder, library) / str(settings.bake_id) if folder else None

    @property
    def is_evaluated(self) -> bool:
        return self.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).is_evaluated

    @property
    def is_linked(self) -> bool:
        return self.settings.id_data.library is not None

    def frames(self, scene: bpy.types.Scene) -> range:
        """The frames that a bake of nodes or of a fluid should hold."""
        settings = self.settings
        if self.kind == "fluid":
            return range(settings.cache_frame_start, settings.cache_frame_end + 1)
        if settings.use_custom_simulation_frame_range:
            return range(settings.frame_start, settings.frame_end + 1)
        if scene.use_custom_simulation_range:
            return range(scene.simulation_frame_start, scene.simulation_frame_end + 1)
        return range(scene.frame_start, scene.frame_end + 1)


def file_caches_of(scene: bpy.types.Scene) -> list[FileCache]:
    """An object's first cache of any kind takes the object's name. Any other adds its own."""
    caches = []
    for owner in objects_of(scene):
        for index, (kind, settings, modifier, name) in enumerate(_holders(owner)):
            subject = f"{owner.name_full}/{name}" if index or simulations_on(owner) else owner.name_full
            caches.append(FileCache(subject, kind, owner, settings, modifier))
    return caches


def unplayable_fluids(scene: bpy.types.Scene) -> list[FileCache]:
    return [] if FLUIDS_PLAY else [each for each in file_caches_of(scene) if each.kind == "fluid"]


def _holders(owner: bpy.types.Object) -> Iterator[tuple[Kind, Any, Any, str]]:
    for modifier in (each for each in owner.modifiers if each.show_viewport or each.show_render):
        if modifier.type == "NODES":
            for bake in sorted((each for each in modifier.bakes if each.node), key=lambda each: each.bake_id):
                kind: Kind = "node bake" if bake.node.type == "BAKE" else "node simulation"
                if not bake.node.mute:
                    yield kind, bake, modifier, f"{modifier.name}/{bake.node.name} {bake.bake_id}"
        elif modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN":
            yield "fluid", modifier.domain_settings, modifier, modifier.name
        elif modifier.type == "OCEAN" and modifier.is_cached:
            yield "ocean", modifier, modifier, modifier.name
        elif modifier.type == "MESH_SEQUENCE_CACHE" and modifier.cache_file:
            yield "geometry cache", modifier.cache_file, modifier, modifier.name
        elif modifier.type == "MESH_CACHE":
            yield "mesh cache", modifier, modifier, modifier.name
    for constraint in owner.constraints:
        if constraint.type == "TRANSFORM_CACHE" and constraint.cache_file and constraint.enabled:
            yield "geometry cache", constraint.cache_file, constraint, constraint.name
