"""Whatever is in a cache file, its reader either accepts it or says what is wrong, in little memory."""

import gzip
import random
import struct
import tracemalloc
from functools import partial

import cache_kinds as kinds
import pytest
import zstandard
from stages import baked_curtain, new_scene

from stagecheck.cache_io import formats
from stagecheck.cache_io.bphys import Damaged, point_count


def text(words):
    return struct.pack("<I", len(words)) + words


def one_grid():
    """The skeleton of an OpenVDB file."""
    head = struct.pack("<Q12xB36xII", 0x56444220, 1, 0, 1) + text(b"density") + text(b"Tree_float") + text(b"")
    return head + struct.pack("<QQQ", 0, 0, len(head) + 24 + 64) + bytes(64)


def mutations(rng, data, count):
    for _ in range(count):
        changed = bytearray(data[: rng.randrange(len(data))] if rng.random() < 0.2 else data)
        for _ in range(rng.randint(1, 4) if changed else 0):
            at = rng.randrange(min(len(changed), rng.choice([32, 128, len(data)])))
            changed[at : at + 4] = rng.choice([rng.randbytes(4), b"\xff" * 4, bytes(4), b"\xff\xff\xff\x7f", b"["])
        yield bytes(changed)


def test_readers_survive_mutated_files(tmp_path):
    baked_curtain(tmp_path / "shot.blend")
    kinds.node_simulation(tmp_path)
    kinds.bake_nodes("//bakes")
    kinds.mesh_cache(tmp_path)
    kinds.imported(tmp_path, ".abc")
    new_scene()  # Blender must not read these files once they are spoilt
    (tmp_path / "smoke.vdb").write_bytes(one_grid())
    (tmp_path / "smoke.uni").write_bytes(gzip.compress(bytes(500)))
    readers = {
        "blendcache_shot/*_000005_*": point_count,
        "bakes/*/meta/00005*": formats.check_node_frame,
        "take.pc2": partial(formats.mesh_cache_points, kind="PC2"),
        "flag.abc": formats.check_geometry_file,
        "smoke.vdb": formats.check_fluid_file,
        "smoke.uni": formats.check_fluid_file,
    }
    rng = random.Random(8)
    tracemalloc.start()
    for pattern, read in readers.items():
        path, refused = next(tmp_path.glob(pattern)), 0
        read(path)
        for data in mutations(rng, path.read_bytes(), 400):
            path.write_bytes(data)
            try:
                read(path)
            except Damaged as fault:
                refused += bool(str(fault))
        assert refused > 60, pattern
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16e6


@pytest.mark.parametrize("points", [1, 2**31])
def test_frame_that_promises_or_inflates_to_gigabytes_is_never_held(tmp_path, points):
    bomb = zstandard.compress(bytes(1 << 26))
    path = tmp_path / "bomb.bphys"
    path.write_bytes(b"BPHYSICS" + struct.pack("<III", 2 | 1 << 16, points, 0b110) + b"\3" + text(bomb))
    with pytest.raises(Damaged):
        point_count(path)
