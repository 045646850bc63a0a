"""Every property of the open file that names a file or a folder to read, in a form that can be changed."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import bpy

from .paths import absolute, matches
from .simulations import KINDS, Cache, Simulation

# The data-blocks that are files, each with its name in reports.
FILE_BLOCKS = {
    "libraries": "library",
    "images": "image",
    "movieclips": "movie clip",
    "sounds": "sound",
    "fonts": "font",
    "volumes": "volume",
    "cache_files": "geometry cache",
}
_BLOCKS = (*FILE_BLOCKS, "objects", "node_groups", "materials", "lights", "worlds", "scenes")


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

    @property
    def kind(self) -> type[Cache] | None:
        """A kind of cache that keeps its files there."""
        kinds = (kind for kinds in KINDS.values() for kind in kinds)
        return next((kind for kind in kinds if isinstance(self.holder, kind.path_types)), None)

    @property
    def is_sequence(self) -> bool:
        return getattr(self.holder, "source", "") == "SEQUENCE" or getattr(self.holder, "is_sequence", False)

    def files(self) -> Sequence[Path]:
        """The files, or the folder, that it stands for. There are none if it leads nowhere."""
        path, holder = self.path, self.holder
        if isinstance(holder, Simulation.path_types):
            return Simulation.own_files(holder, path)
        if isinstance(holder, bpy.types.ImageStrip):
            return [path / each.filename for each in holder.elements if (path / each.filename).is_file()]
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises for an overlong name
            return [path]
        return matches(path, self.is_sequence)

    def write(self, path: str) -> None:
        setattr(self.holder, self.name, path)


def path_properties(blocks: Iterable[Any] = ()) -> list[PathProperty]:
    """Of these data-blocks, or else of all, linked ones too. Outputs and packed files are left out."""
    found = [
        PathProperty(block, holder, name)
        for block in blocks or (block for kind in _BLOCKS for block in getattr(bpy.data, kind))
        for holder in _holders(block)
        for name in _path_names(holder.__class__)
    ]
    return [each for each in found if each.written and each.written != "<builtin>"]


def _holders(block: Any) -> Iterator[Any]:
    if isinstance(block, bpy.types.Object):
        for modifier in block.modifiers:
            parts = (part for kind in KINDS.get(modifier.type, [Cache]) for part in kind.path_holders(modifier))
            yield from dict.fromkeys(parts)
    elif isinstance(block, bpy.types.Scene):
        yield from block.sequence_editor.strips_all if block.sequence_editor else ()
        if block.rigidbody_world and block.rigidbody_world.point_cache.use_external:
            yield block.rigidbody_world.point_cache
    elif isinstance(block, bpy.types.NodeTree) or hasattr(block, "node_tree"):
        tree = getattr(block, "node_tree", block)
        for node in tree.nodes if tree else ():
            if node.type != "OUTPUT_FILE" and getattr(node, "mode", "") != "INTERNAL":
                yield from (node, *node.inputs)
    else:
        is_inside = getattr(block, "packed_file", None) or _is_packed_library(block)
        if not is_inside and getattr(block, "source", "") not in ("GENERATED", "VIEWER"):
            yield from (block, *getattr(block, "layers", ()))


def _is_packed_library(block: Any) -> bool:
    """From 5.0 an asset is packed into an archive. The library that it came from is listed too, and never read."""
    if getattr(block, "is_archive", False):
        return True
    return bool(getattr(block, "archive_libraries", None)) and not block.users_id


@cache
def _path_names(kind: Any) -> list[str]:
    if kind is bpy.types.Image:
        return ["filepath_raw"]  # `filepath` is the same path, and reloads the image
    return [
        each.identifier
        for each in kind.bl_rna.properties
        if each.type == "STRING" and each.subtype in ("FILE_PATH", "DIR_PATH") and not each.is_readonly
    ]
