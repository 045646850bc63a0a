"""Which kinds of simulation carry on from a stored frame, and give the very points of a whole bake.

    ./dev python tests/benchmarks/resume_kinds.py

Each scene is baked whole. Then it is simulated from every third frame on, with the frames until then in its cache.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import cache_kinds
import numpy as np
import resumes
import stages

from stagecheck import finish
from stagecheck.cache_io import baking
from stagecheck.cache_io.kinds.file_cache import FolderBake
from stagecheck.cache_io.save_as import open_at
from stagecheck.scene.simulations import caches_of

FRAMES = range(1, 37)


def floor():
    stages.block("Floor", (3, 0, -4.5), 10).modifiers.new("Collision", "COLLISION")


def sparks(**settings):
    own = bpy.data.objects[cache_kinds.particles(None)].particle_systems[0].settings
    for name, value in {"frame_end": 30, **settings}.items():
        setattr(own, name, value)
    floor()


def paint(kind):
    pond = bpy.data.objects[cache_kinds.dynamic_paint(None)]
    surface = pond.modifiers["Paint"].canvas_settings.canvas_surfaces[0]
    surface.surface_type, surface.use_dissolve, surface.use_spread = kind, True, True
    if kind == "PAINT":
        pond.data.color_attributes.new(surface.output_name_a, "BYTE_COLOR", "CORNER")
    stages.move(bpy.data.objects["Stone"], 0.5, 8, 30)


SCENES = {
    "cloth": lambda: stages.draw(stages.curtain(), 2, 20),
    **resumes.SOFT_BODIES,
    "soft body, plastic": lambda: resumes.jelly(plastic=80),
    "particles, colliding": sparks,
    "particles, Brownian": lambda: sparks(brownian_factor=2),
    "hair": lambda: cache_kinds.hair(None),
    "paint": lambda: paint("PAINT"),
    "waves": lambda: paint("WAVE"),
    "simulation nodes": lambda: cache_kinds.node_simulation(None),
}


def points(cache, frames):
    return [cache.points(bpy.context.evaluated_depsgraph_get()) for _ in frames]


def apart_mm(whole, resumed):
    if any(one.shape != other.shape for one, other in zip(whole, resumed, strict=True)):
        return np.inf
    return max(np.abs(one - other).max(initial=0) for one, other in zip(whole, resumed, strict=True)) * 1000


def resumed_points(scene, cache, kept, last):
    def bring_frames():
        for frame in (each for each in kept if each <= last):
            shutil.copyfile(kept[frame], cache.folder / kept[frame].name)

    return points(cache, baking.simulate(scene, [cache], FRAMES, head_start=baking.HeadStart(last, bring_frames)))


def resumed_nodes(scene, cache, last):
    """Blender's Bake always starts over, so all that can be tried is to play on from a bake that is cut short."""
    for path in cache.path.glob("meta/*.json"):
        if int(path.stem.partition("_")[0]) > last:
            path.unlink()
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    return points(caches_of(bpy.context.scene)[0], map(bpy.context.scene.frame_set, FRAMES))


def measure(build, folder):
    stages.new_scene(FRAMES[-1])
    build()
    scene = open_at(stages.save(folder / "shot.blend"), folder / "copy" / "shot.blend")
    (cache,) = caches_of(scene)
    if isinstance(cache, FolderBake):
        finish(baking.bake_folders(scene, [cache]))
        whole = points(cache, map(scene.frame_set, FRAMES))
        return f"{apart_mm(whole, resumed_nodes(scene, cache, 18)):.3g} mm apart"
    if not cache.can_move_to_disk:
        return "it has no files to start from"
    whole = points(cache, baking.simulate(scene, [cache], FRAMES))
    kept = {frame: Path(shutil.copy(path, folder)) for frame, path in cache.frame_files().items()}
    distances = [apart_mm(whole[last:], resumed_points(scene, cache, kept, last)[last:]) for last in FRAMES[2:-1:3]]
    return f"{distances.count(0)} of {len(distances)} starts are exact; at worst {max(distances):.3g} mm apart"


if __name__ == "__main__":
    for name, build in SCENES.items():
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}: {measure(build, Path(folder))}", flush=True)
    os._exit(0)  # the bpy module's own shutdown can hang
