"""Scenes for a bake to resume in, and the bake that it must equal."""

import itertools
import os
import random
from unittest.mock import patch

import bmesh
import bpy
import stages
from stages import add, block, curtain, mesh, swing

from stagecheck import finish
from stagecheck.cache_io import baking
from stagecheck.cache_io.bake_record import Record
from stagecheck.cache_io.journal import Shelf
from stagecheck.cache_io.provenance import hash_frames
from stagecheck.cache_io.save_as import open_at
from stagecheck.core.limits import Limits
from stagecheck.production.gate.baking import bake_all
from stagecheck.production.gate.earlier_bakes import EarlierBakes
from stagecheck.production.gate.messages import BakeOrder
from stagecheck.production.gate.resumed_bakes import bake_here
from stagecheck.scene.joints import fcurves
from stagecheck.scene.simulations import simulations_of


def gust(frame):
    """Gravity pulls sideways on the frames after this one."""
    swing(bpy.context.scene, "gravity", {frame: 0, frame + 1: 3}, 0)
    bpy.context.scene.frame_set(1)


def windy_curtain(path, first=1, frames=30):
    """A saved shot, unbaked: "Curtain" is drawn along, "Ball" pushes through it, and "Wind" blows in gusts."""
    scene, last = stages.new_scene(first + frames - 1), first + frames - 1
    scene.frame_start = max(first, 1)
    sheet = curtain()
    cloth = sheet.modifiers["Cloth"]
    cloth.point_cache.frame_start, cloth.collision_settings.use_self_collision = first, True
    keys = range(first + 1, last + 8, 7)
    swing(sheet.modifiers["Hook"].object, "location", {frame: turn % 2 * 0.1 for turn, frame in enumerate(keys)}, 0)
    ball = add("Ball", mesh(bmesh.ops.create_icosphere, subdivisions=2, radius=0.3), (0, -0.35, 0.6))
    ball.modifiers.new("Collision", "COLLISION")
    swing(ball, "location", {frame: turn * 0.07 - 0.35 for turn, frame in enumerate(keys)}, 1)
    bpy.ops.object.effector_add(type="WIND", rotation=(1.5, 0, 0))
    bpy.context.object.field.noise, bpy.context.object.field.seed = 2, 1
    swing(bpy.context.object.field, "strength", {frame: 50 + turn % 2 * 200 for turn, frame in enumerate(keys)})
    scene.frame_set(scene.frame_start)
    return stages.save(path)


def wide_curtain(path):
    """A saved shot, baked by hand on disk, with enough points and frames to be checked in two stretches."""
    stages.new_scene(130)
    sheet = curtain(cuts=40)
    sheet.modifiers["Cloth"].settings.quality, sheet.modifiers["Cloth"].settings.time_scale = 1, 0.2
    stages.draw(sheet, 2, 130, 0.1)
    stages.save(path)
    stages.cache_of(sheet).use_disk_cache = True
    stages.bake_by_hand()
    return stages.save(path)


def files_of(simulations):
    return {
        (each.subject, frame): path.read_bytes() for each in simulations for frame, path in each.frame_files().items()
    }


def whole_bake(shot, folder):
    """The files that baking this saved shot from nothing gives."""
    open_at(shot, folder / shot.name)
    finish(baking.bake(bpy.context.scene, simulations := simulations_of(bpy.context.scene)))
    return files_of(each for each in simulations if each.is_on_disk)


def _cloth(**settings):
    sheet = curtain("Curtain")
    stages.draw(sheet, 2, 20, 0.3)
    for name, value in settings.items():
        setattr(sheet.modifiers["Cloth"].settings, name, value)
    return sheet


def _balloon(**settings):
    balloon = add("Balloon", mesh(bmesh.ops.create_icosphere, subdivisions=2, radius=0.3), (0, 0, 0.6))
    cloth = balloon.modifiers.new("Cloth", "CLOTH")
    cloth.point_cache.frame_end = bpy.context.scene.frame_end
    for name, value in settings.items():
        setattr(cloth.settings, name, value)
    block("Floor", (0, 0, -1), 2).modifiers.new("Collision", "COLLISION")


def _sewn():
    shape = bmesh.new()
    shape.from_mesh((sheet := _cloth(use_sewing_springs=True, sewing_force_max=2)).data)
    shape.verts.ensure_lookup_table()
    shape.edges.new((shape.verts[0], shape.verts[6]))
    shape.to_mesh(sheet.data)


def _dynamic():
    sheet = _cloth(use_dynamic_mesh=True)
    sheet.shape_key_add()
    for point in (wider := sheet.shape_key_add()).data:
        point.co.x *= 1.3
    swing(wider, "value", {2: 0, 24: 1})


def _shrinking(values):
    swing(_cloth().modifiers["Cloth"].settings, "shrink_min", values)


def _stiffening():
    settings = _cloth().modifiers["Cloth"].settings
    for name, values in {"bending_stiffness": (0.5, 20), "time_scale": (1, 0.5), "mass": (0.3, 1)}.items():
        swing(settings, name, dict(zip((2, 20), values, strict=True)))


def _layers():
    _cloth().modifiers.new("Collision", "COLLISION")
    stages.move(curtain("Lining", y=0.05).modifiers["Hook"].object, -0.2, 2, 20, index=1)


CLOTHS = {
    "pressure": lambda: _balloon(use_pressure=True, uniform_pressure_force=5),
    "pressure of a fluid": lambda: _balloon(use_pressure=True, use_pressure_volume=True, fluid_density=1),
    "internal springs": lambda: _balloon(use_internal_springs=True),
    "sewing": _sewn,
    "shrinking": lambda: _shrinking({2: 0, 24: 0.2}),
    "dynamic mesh": _dynamic,
    "linear bending": lambda: _cloth(bending_model="LINEAR"),
    "keyed settings": _stiffening,
    "cloth on cloth": _layers,
}


def jelly(**settings):
    """It falls on a floor that rises and slides."""
    ball = add("Jelly", mesh(bmesh.ops.create_icosphere, subdivisions=2, radius=0.3), (0, 0, 0.45))
    ball.modifiers.new("Softbody", "SOFT_BODY").point_cache.frame_end = bpy.context.scene.frame_end
    for name, value in {"use_goal": False, "bend": 1, **settings}.items():
        setattr(ball.soft_body, name, value)
    (floor := block("Floor", (0, 0, -1), 2)).modifiers.new("Collision", "COLLISION")
    for axis in (0, 2):
        stages.move(floor, 0.2, 2, 30, index=axis)
    return ball


SOFT_BODIES = {
    "soft body on its goal": lambda: stages.move(jelly(use_goal=True), 0.5, 2, 20),
    "soft body that collides": jelly,
    "soft body whose edges and faces collide": lambda: jelly(use_edge_collision=True, use_face_collision=True),
    "soft body that meets itself": lambda: jelly(use_self_collision=True, bend=0.1, aero=20),
}


class Bench:
    """Bakes a saved shot as a commit's worker does, but in this process. Each bake may start from the one before."""

    def __init__(self, folder, most_mb=0):
        self.folder, self.earlier, self._count = folder, [], itertools.count()
        self.shelf = Shelf(folder / "frames", "shot", most_mb)

    def steps(self, shot, frame_by_frame=True, **switches):
        scene = open_at(shot, self.folder / f"bake-{next(self._count)}" / shot.name)
        order = BakeOrder(self.earlier, self.shelf, Limits(), **switches)
        if frame_by_frame:  # a worker reports only twice a second
            return bake_here(scene, simulations_of(scene), order)
        return bake_all(scene, simulations_of(scene), self.folder, order)

    def bake(self, shot):
        """Returns the last frame that was kept of each subject, once the bake is seen to equal a whole one."""
        with patch.dict(os.environ, STAGECHECK_THREADS="1"):  # so that no share goes to another process
            baked = finish(self.steps(shot, frame_by_frame=False))
        made = [each for each in simulations_of(bpy.context.scene) if each.is_on_disk]
        files, inputs = files_of(made), baked.frame_inputs
        records = {
            each.subject: Record({}, hash_frames(each.frame_files()), "", frame_inputs=inputs.get(each.subject, ""))
            for each in made
        }
        self.earlier = [EarlierBakes("before", records, made[0].folder)]
        whole = whole_bake(shot, self.folder / f"whole-{next(self._count)}")
        assert [key for key in sorted({*files, *whole}) if files.get(key) != whole.get(key)] == []
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        return {subject: kept.last for subject, kept in baked.kept.items()}


def curve_of(name, path):
    return next(each for each in fcurves(bpy.data.objects[name]) if each.data_path == path)


def _some_key(chance):
    name, path = chance.choice([("Ball", "location"), ("Curtain Traveller", "location"), ("Wind", "field.strength")])
    curve = curve_of(name, path)
    return curve, chance.choice(curve.keyframe_points[2:]), 1000 if name == "Wind" else 1


def _move_key(chance, frame):
    curve, key, scale = _some_key(chance)
    key.co_ui = key.co.x + chance.uniform(-2, 2), key.co.y + chance.uniform(-0.05, 0.05) * scale
    curve.update()


def _reach_back(chance, frame):
    """The key stays where it is, and so does every other."""
    _, key, scale = _some_key(chance)
    key.handle_left_type = key.handle_right_type = "FREE"
    key.handle_left = key.co.x - chance.uniform(2, 20), key.co.y + chance.uniform(-0.1, 0.1) * scale


def _add_key(chance, frame):
    """Automatic handles of the keys before it turn too."""
    curve, _, scale = _some_key(chance)
    curve.keyframe_points.insert(frame, curve.evaluate(frame) + chance.uniform(-0.03, 0.03) * scale)
    curve.update()


def _add_noise(chance, frame):
    curve, _, scale = _some_key(chance)
    noise = curve.modifiers.new("NOISE")
    noise.strength, noise.use_restricted_range = 0.05 * scale, True
    noise.frame_end, noise.frame_start = frame + 5, frame


def _key_setting(chance, frame):
    cloth, ball = bpy.data.objects["Curtain"].modifiers["Cloth"], bpy.data.objects["Ball"]
    owner, path = chance.choice(
        [
            *((cloth.settings, each) for each in ("bending_stiffness", "air_damping", "time_scale", "quality")),
            *((ball.collision, each) for each in ("thickness_outer", "cloth_friction")),
            (cloth.collision_settings, "distance_min"),
            (cloth.settings.effector_weights, "wind"),
        ]
    )
    value = getattr(owner, path)
    swing(owner, path, {frame: value, frame + 3: type(value)(value * 0.6)})


def _key_gravity(chance, frame):
    swing(bpy.context.scene, "gravity", {frame: bpy.context.scene.gravity[0], frame + 2: chance.uniform(-3, 3)}, 0)


def _add_strip(chance, frame):
    """The ball swells for a while."""
    ball = bpy.data.objects["Ball"]
    swing(spare := add("Spare"), "delta_scale", {1: 1, 4: chance.uniform(1.05, 1.2)}, 2)
    strip = ball.animation_data.nla_tracks.new().strips.new("Swell", frame, spare.animation_data.action)
    strip.extrapolation = "NOTHING"
    bpy.data.objects.remove(spare)


def _change_length(chance, frame):
    scene = bpy.context.scene
    scene.frame_end = stages.cache_of(bpy.data.objects["Curtain"]).frame_end = scene.frame_end + chance.randint(-3, 5)


def _change_setting(chance, frame):
    bpy.data.objects["Ball"].collision.cloth_friction = chance.uniform(0, 20)


EDITS = (_move_key, _reach_back, _reach_back, _add_key, _add_noise, _key_setting, _key_gravity, _add_strip)
EDITS += (_change_length, _change_setting)


def edit_at_random(folder, seed, rounds):
    """Bake after each of a run of edits, and compare with a whole bake. Returns each edit, and its last kept frame."""
    chance, bench, outcomes = random.Random(seed), Bench(folder), []
    bench.bake(shot := windy_curtain(folder / "shot.blend", first := chance.choice([1, 1, 0, -4, 1001])))
    for _ in range(rounds):
        (edit := chance.choice(EDITS))(chance, first + chance.randint(3, 28))
        outcomes.append((edit.__name__, bench.bake(stages.save(shot)).get("Curtain")))
    return outcomes
