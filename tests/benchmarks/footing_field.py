"""Run all three methods on characters that the solver was not developed on, and print the table.

    PYTHONPATH=tests python tests/benchmarks/footing_field.py WORK [FILE...]

A generated Rigify human always takes part. Each FILE is a public character (.glb, .fbx or .bvh) that you have
downloaded. Each walks up to 48 frames on level ground, and is moved 1 m to camera-right: onto a slope, steps or bumps,
where a post stands in its way. The scenes and their evidence stay in WORK.
"""

import os
import sys
from pathlib import Path

import bpy
import numpy as np
from footing.human import repeat, rigify_human
from footing.walkers import box, camera, link, save, terrain
from mathutils import Matrix, Vector

from stagecheck.core.errors import BadInput
from stagecheck.core.progress import finish
from stagecheck.production.footing import table
from stagecheck.production.footing.flow import solve
from stagecheck.production.footing.protocol import method_sha256
from stagecheck.production.footing.request import Request
from stagecheck.scene.footing.members import find_meshes
from stagecheck.scene.footing.skin import Skin
from stagecheck.scene.footing.spaces import bone_ends

FRAMES = 48
GROUNDS = {
    "slope": lambda x, y: 0.1 * (x - 0.4) - 0.14 * y,
    "steps": lambda x, y: 0.08 * np.floor(1 - y / 0.55),
    "bumps": lambda x, y: 0.06 + 0.04 * np.sin(3.7 * y) * np.cos(4.3 * x) + 0.02 * np.sin(6.1 * y + 2.9 * x),
}


def imported(path):
    """Import a character, and make it travel towards -Y from the origin, at a human's or a dog's size."""
    scene = bpy.context.scene
    if path.suffix == ".bvh":
        bpy.ops.import_anim.bvh(filepath=str(path), use_fps_scale=True, frame_start=-10)
    else:
        (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    scene.frame_start, scene.frame_end = 1, FRAMES
    rig = next(each for each in scene.objects if each.type == "ARMATURE")
    if rig.animation_data:
        _choose_clip(rig, is_cycle=path.suffix != ".bvh")
    roots = [each for each in scene.objects if not each.parent and each.visible_get()]
    carrier = link("Travel")
    for root in roots:
        root.parent = carrier
    _stage(carrier, _played(rig))
    return rig


def _choose_clip(rig, is_cycle):
    rig.animation_data.action = bpy.data.actions.get("Walk", rig.animation_data.action)
    if (last := int(rig.animation_data.action.frame_range[1])) < FRAMES:
        if is_cycle:
            repeat(rig, "REPEAT")
        else:
            bpy.context.scene.frame_end = last


def _played(rig):
    skin, frames = Skin(rig, find_meshes(bpy.context.scene, rig, ())), []
    for frame in range(1, bpy.context.scene.frame_end + 1):
        bpy.context.scene.frame_set(frame)
        frames.append(skin.positions(np.arange(len(skin))))
    return np.array(frames)


def _stage(carrier, points):
    """A walk on the spot is given the travel at which its lowest vertices stand still."""
    size = np.ptp(points[0], axis=0)
    scale = (1.7 if size[2] > size[:2].max() * 0.8 else 0.75) / size[2]
    lowest = points[:-1, :, 2].argmin(axis=1)
    rows = np.arange(len(points) - 1)
    added = -np.median((points[rows + 1, lowest] - points[rows, lowest])[:, :2], axis=0)
    middles = points.mean(axis=1)[:, :2]
    way = middles[-1] - middles[0] + added * len(rows)
    turn = Vector(way).angle_signed(Vector((0, -1))) if np.linalg.norm(way) * scale > 0.2 else 0
    placing = Matrix.Rotation(-turn, 4, "Z") @ Matrix.Scale(scale, 4)
    floor = np.median(points[..., 2].min(axis=1))
    for frame in range(len(points)):
        carrier.matrix_world = placing @ Matrix.Translation((*(added * frame - middles[0]), -floor))
        carrier.keyframe_insert("location", frame=frame + 1)


def build_set(rig, ground):
    """Level under the source, `ground` to its right, and a post half-way along the new path."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    end = bone_ends(rig)[0, :, 1].mean()
    scene.frame_set(1)
    ys = np.arange(min(end, 0) - 2, 3, 0.02)
    terrain(lambda x, y: np.clip((x - 0.36) / 0.04, 0, 1) * ground(x, y), xs=np.arange(-1.2, 2.4, 0.04), ys=ys)
    post = 0.71 + end / 2
    box("Post", (0.62, post - 0.08, -0.5), (0.7, post + 0.08, 2.6))
    camera(location=(6.35, 0.35 + end / 2 - 6, 2.6), target=(0.35, 0.35 + end / 2, 1.0))


def main(work, *files):
    work = Path(work)
    work.mkdir(parents=True, exist_ok=True)
    print(f"method {method_sha256()[:12]}, Blender {bpy.app.version_string}", file=sys.stderr)
    lines = [("character", "ground", *table.HEADING), ("---",) * (2 + len(table.HEADING))]
    for path in (Path("Rigify"), *map(Path, files)):
        for name, ground in GROUNDS.items():
            bpy.ops.wm.read_factory_settings(use_empty=True)
            build_set(imported(path) if path.suffix else rigify_human(FRAMES, "human", voxel=0.02), ground)
            blend = save(work / f"{path.stem}-{name}.blend")
            try:
                report = finish(solve(blend, work / f"{blend.stem}-moved.blend", Request(camera_right=1, compare=True)))
            except BadInput as error:
                print(f"NOT READ {blend.stem}: {error}", file=sys.stderr)
                continue
            lines += [(path.stem, name, *row) for row in table.rows(report.details["methods"])]
            for refusal in report.refusals:
                print(f"REFUSED {blend.stem}: {refusal.cause}", file=sys.stderr)
    print("\n".join(f"| {' | '.join(line)} |" for line in lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
    sys.stdout.flush()
    os._exit(0)  # the bpy module's own shutdown can hang
