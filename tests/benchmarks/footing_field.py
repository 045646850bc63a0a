"""Move public characters onto real ground, and measure each result without the solver's help.

    PYTHONPATH=tests ./dev python tests/benchmarks/footing_field.py WORK FILE:HEIGHT...

Each FILE is a glTF character with a walk, which you have downloaded, and HEIGHT its size in metres. It walks 48 frames
on level ground, and is moved onto each of four grounds. The scenes, their evidence and a close-up of each stay in WORK.
"""

import os
import sys
from pathlib import Path

import bpy
import numpy as np
from footing import grounds, measuring
from footing.human import repeat
from footing.walkers import camera, link, save
from mathutils import Matrix, Vector
from scipy.ndimage import gaussian_filter1d

import stagecheck
from stagecheck.production.footing.protocol import method_sha256
from stagecheck.scene.footing.members import find_meshes
from stagecheck.scene.footing.skin import Skin

FRAMES = 48


def imported(path, height):
    """Import a character, and make it walk towards -Y from the origin."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, FRAMES
    rig = next(each for each in scene.objects if each.type == "ARMATURE")
    walks = [each for each in bpy.data.actions if "walk" in each.name.lower()]
    rig.animation_data.action = walk = min(walks, key=lambda each: len(each.name))
    rig.animation_data.action_slot = next(each for each in walk.slots if each.name_display == rig.name)
    repeat(rig, "REPEAT")
    roots, carrier = [each for each in scene.objects if not each.parent and each.visible_get()], link("Travel")
    for root in roots:
        root.parent = carrier
    _stage(carrier, _played(rig), height)
    return rig


def _played(rig):
    skin, frames = Skin(rig, find_meshes(bpy.context.scene, rig, ())), []
    for frame in range(1, FRAMES + 1):
        bpy.context.scene.frame_set(frame)
        frames.append(skin.positions(np.arange(len(skin))))
    return np.array(frames)


def _stage(carrier, points, height):
    """A walk on the spot is given the travel at which its vertices on the floor stand still."""
    scale = height / np.ptp(points[0, :, 2])
    floor = np.median(points[..., 2].min(axis=1))
    down = points[..., 2] < floor + 0.01 / scale
    steps, stays = np.diff(points[..., :2], axis=0), down[:-1] & down[1:]
    known = np.flatnonzero(stays.any(axis=1))
    slips = np.array([np.median(steps[frame, stays[frame]], axis=0) for frame in known])
    speeds = np.column_stack([np.interp(np.arange(len(steps)), known, each) for each in slips.T])
    added = -np.vstack([(0, 0), gaussian_filter1d(speeds, 2, axis=0).cumsum(axis=0)])
    middles = points.mean(axis=1)[:, :2]
    way = middles[-1] - middles[0] + added[-1]
    placing = Matrix.Rotation(-Vector(way).angle_signed(Vector((0, -1))), 4, "Z") @ Matrix.Scale(scale, 4)
    for frame in range(len(points)):
        carrier.matrix_world = placing @ Matrix.Translation((*(added[frame] - middles[0]), -floor))
        carrier.keyframe_insert("location", frame=frame + 1)


def photograph(result, path):
    """From the side, on four frames."""
    scene = bpy.context.scene
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "BLENDER_WORKBENCH", 320, 260
    scene.display.render_aa, scene.display.shading.color_type = "FXAA", "RANDOM"
    for row in (14, 23, 32, 41):
        scene.frame_set(row + 1)
        middle = Vector(np.mean([each[row].mean(axis=0) for each in result.points], axis=0)) + Vector((0, 0, 0.35))
        camera(middle + Vector((-2.3, -0.5, 0.4)), middle)
        scene.render.filepath = f"{path}-{row + 1}.png"
        bpy.ops.render.render(write_still=True)


def case(path, height, ground, work):
    rig, names = imported(path, height).name, grounds.lay(ground)
    camera((1.5, -16, 14), (1.5, -2, 0))
    source, output = (work / f"{path.stem}-{ground.__name__}{suffix}.blend" for suffix in ("", "-moved"))
    try:
        report = stagecheck.solve(save(source), output, move=grounds.MOVE)
    except stagecheck.BadInput as error:
        return f"not read: {error}"
    if report.refusals:
        return "refused: " + " ".join({each.check: f"[{each.check}] {each.cause}" for each in report.refusals}.values())
    legs = [(leg["hip"], leg["knee"], leg["foot"]) for leg in report.details["character"]["legs"]]
    others = measuring.other_feet(rig, legs)
    before = measuring.played(rig, legs, names, others)
    bpy.ops.wm.open_mainfile(filepath=str(output))
    figures = measuring.added(before, after := measuring.played(rig, legs, names, others))
    photograph(after, source.with_suffix(""))
    if max((points[..., 2] - own).max() for points, own in zip(after.points, after.clearance, strict=True)) < 0.001:
        return "never met it"
    verdict = "holds" if figures.holds(on_a_plane=ground in grounds.PLANES) else "PASSED WRONGLY"
    return (
        f"{verdict}: "
        + ", ".join(f"{name} {value:.0f}" for name, value in figures._asdict().items())
        + f"; {legs} {others}"
    )


def main(work, *characters):
    Path(work).mkdir(parents=True, exist_ok=True)
    print(f"| method {method_sha256()[:12]}, Blender {bpy.app.version_string}")
    for file, _, height in (each.rpartition(":") for each in characters):
        for name, ground in grounds.GROUNDS.items():
            outcome = case(Path(file), float(height), ground, Path(work).absolute())
            print(f"| {Path(file).stem} | {name} | {outcome}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)  # the bpy module's own shutdown can hang
