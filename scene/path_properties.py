"""Every property of the open file that names a file or a folder to read, in a form that can be changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import bpy

from .outside_files import absolute
from .simulations import simulations_on

_BLOCKS = ("libraries", "images", "movieclips", "sounds", "fonts", "volumes", "cache_files")


@dataclass(frozen=True)
class PathProperty:
    """`block` is the data-block that `holder` is, or is a part of."""

    block: Any
    holder: Any
    name: str

    @property
    def written(self) -> str:
        return getattr(self.holder, self.name)

    @property
    def path(self) -> Path:
        return absolute(self.written, None if isinstance(self.block, bpy.types.Library) else self.block.library)

    def write(self, path: str) -> None:
        setattr(self.holder, self.name, path)


def path_properties() -> list[PathProperty]:
    """Those of linked data too. Outputs are left out, and so are files packed into the `.blend`."""
    found = [
        PathProperty(block, holder, name) for block, holder in _holders() for name in _path_names(holder.__class__)
    ]
    return [each for each in found if each.written and each.written != "<builtin>"]


def _holders() -> Iterator[tuple[Any, Any]]:
    for block in (block for kind in _BLOCKS for block in getattr(bpy.data, kind)):
        is_inside = getattr(block, "packed_file", None) or getattr(block, "is_archive", False)
        if not is_inside and getattr(block, "source", "") not in ("GENERATED", "VIEWER"):
            yield from ((block, holder) for holder in (block, *getattr(block, "layers", ())))
    for owner in bpy.data.objects:
        yield from ((owner, holder) for modifier in owner.modifiers for holder in _in_modifier(modifier))
        yield from ((owner, each.cache) for each in simulations_on(owner) if each.cache.use_external)
    for block in (*bpy.data.node_groups, *bpy.data.materials, *bpy.data.lights, *bpy.data.worlds):
        tree = block if isinstance(block, bpy.types.NodeTree) else block.node_tree
        for node in tree.nodes if tree else ():
            if node.type != "OUTPUT_FILE" and getattr(node, "mode", "") != "INTERNAL":
                yield from ((block, holder) for holder in (node, *node.inputs))
    for scene in bpy.data.scenes:
        yield from ((scene, strip) for strip in (scene.sequence_editor.strips_all if scene.sequence_editor else ()))
        if scene.rigidbody_world and scene.rigidbody_world.point_cache.use_external:
            yield scene, scene.rigidbody_world.point_cache


def _in_modifier(modifier: bpy.types.Modifier) -> list[Any]:
    if modifier.type == "FLUID":
        return [modifier.domain_settings] if modifier.fluid_type == "DOMAIN" else []
    if modifier.type == "OCEAN" and not modifier.is_cached:
        return []
    return [modifier, *(bake for bake in getattr(modifier, "bakes", ()) if bake.use_custom_path)]


@cache
def _path_names(kind: Any) -> list[str]:
    if kind is bpy.types.Image:
        return ["filepath_raw"]  # `filepath` is the same path, and reloads the image
    return [
        each.identifier
        for each in kind.bl_rna.properties
        if each.type == "STRING" and each.subtype in ("FILE_PATH", "DIR_PATH") and not each.is_readonly
    ]
