"""A rigid-body bake as one file, which a later commit can load in place of baking.

The bake itself stays in the `.blend`. The file is Zstandard with a checksum: one line of JSON, with the `format`, the
`order` of the bodies and joints, and the size of each of the `frames`; and then those frames, as Blender writes them.
"""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import zstandard

from ..core.progress import finish
from ..scene.simulations import Simulation
from ..scene.temporary import changed
from . import baking

BODIES_FORMAT = 1


def can_keep(simulation: Simulation) -> bool:
    """A cache with a negative start plays wrongly once it has been on the disk."""
    return simulation.is_world and not simulation.is_on_disk and simulation.span[0] >= 0


def write(world: Simulation, path: Path) -> None:
    """Afterwards the world plays what was written."""
    with _on_disk(world), zstandard.open(path, "wb", zstandard.ZstdCompressor(1, write_checksum=True)) as file:
        frames = dict(sorted(world.frame_files().items()))
        sizes = {frame: each.stat().st_size for frame, each in frames.items()}
        file.write(json.dumps({"format": BODIES_FORMAT, "order": _order(world), "frames": sizes}).encode() + b"\n")
        for each in frames.values():
            file.write(each.read_bytes())


def load(scene: bpy.types.Scene, world: Simulation, path: Path) -> bool:
    """Make the file's frames the bake of this world. If it is missing, damaged or another world's, bake it anew."""
    try:
        with io.BufferedReader(zstandard.open(path, "rb")) as file:
            index = json.loads(file.readline())
            if index["format"] > BODIES_FORMAT or index["order"] != _order(world):
                return False
            finish(baking.bake(scene, [world], most_frames=2))  # else Blender calls the loaded bake outdated
            with _on_disk(world):
                folder, name = world.folder, world.frame_name
                folder.mkdir(exist_ok=True)
                for frame, size in index["frames"].items():
                    if len(content := file.read(size)) != size:
                        return False
                    (folder / name.of(int(frame))).write_bytes(content)
                return not file.read(1)  # which also reads the checksum
    except (OSError, ValueError, KeyError, zstandard.ZstdError):
        return False


def _order(world: Simulation) -> list[list[str]]:
    """A frame knows a body only by its place in the collection, and Bullet solves the joints in turn."""
    collections = filter(None, (world.settings.collection, world.settings.constraints))
    return [[each.name_full for each in collection.all_objects] for collection in collections]


@contextmanager
def _on_disk(world: Simulation) -> Iterator[None]:
    """Blender writes the baked frames as files, and at the end reads whichever files are there in their place.

    It crashes on a world's cache that has no name and index of its own.
    """
    cache, folder = world.cache, world.folder
    with changed([cache], "name", world.key), changed([cache], "index", 0):
        try:
            with changed([cache], "use_disk_cache", True):
                yield
        finally:
            for path in world.frame_files().values():
                path.unlink()
            with suppress(OSError):  # it holds other caches
                folder.rmdir()
