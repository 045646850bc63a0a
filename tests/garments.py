"""A skirt on a walking character, set up as a character-effects artist would."""

import math
from typing import Any, NamedTuple

import bmesh
import bpy
import numpy as np
import stages
from mathutils import Matrix

PRE_ROLL = 8
# Each limb's centre and radii.
_LIMBS = {
    "Hips": ((0, 0, 1.08), (0.14, 0.11, 0.25)),
    "Left": ((0.08, 0, 0.5), (0.065, 0.065, 0.45)),
    "Right": ((-0.08, 0, 0.5), (0.065, 0.065, 0.45)),
}


class Garment(NamedTuple):
    rig: Any  # "Rig", with the bones "Hips", "Left" and "Right"
    body: Any  # "Body", which collides and renders
    skirt: Any  # "Skirt", with the modifier "Cloth" and the group "Pins"
    gown: Any  # "Gown", which renders in the skirt's place; None if the skirt renders itself


def walker(
    frames=16, around=20, down=8, *, gown=2, size=1.0, fps=24, swing=20, hem=0.34, length=0.55, self_collision=False
):
    """A new scene, unbaked. The skirt has `around * down` vertices, and the gown is `gown` times as fine each way.

    The show starts on frame PRE_ROLL + 1. The legs swing by `swing` degrees. `size` scales everything.
    Past 12 degrees, the legs go into the skirt in mid-stride, from the show's 14th frame.
    """
    scene = stages.new_scene(PRE_ROLL + frames)
    scene.frame_start, scene.render.fps = PRE_ROLL + 1, fps
    scene.frame_set(1)
    rig = _rig(size)
    body = _body(rig, size)
    skirt = _tube("Skirt", rig, around, down, size, hem, length)
    skirt.vertex_groups.new(name="Hips").add(range(around * down), 1, "REPLACE")
    pins = skirt.vertex_groups.new(name="Pins")
    for row in range(math.ceil(down / 4)):
        pins.add(range(row * around, (row + 1) * around), 1 - 4 * row / down, "REPLACE")
    skirt.modifiers.new("Armature", "ARMATURE").object = rig
    follower = _follower(skirt, _tube("Gown", rig, around * gown, down * gown, size, hem, length)) if gown else None

    cloth = skirt.modifiers.new("Cloth", "CLOTH")
    cloth.settings.vertex_group_mass, cloth.settings.quality = "Pins", 6
    cloth.settings.mass = min(0.1, 45 / (around * down))
    cloth.settings.air_damping = cloth.settings.mass / 0.1  # both are for each vertex
    cloth.collision_settings.distance_min, cloth.collision_settings.collision_quality = 0.008 * size, 3
    cloth.collision_settings.use_self_collision = self_collision
    cloth.collision_settings.self_distance_min = 0.002 * size
    cloth.point_cache.frame_end = scene.frame_end

    scene.camera.parent = rig
    scene.camera.location = (2.2 * size, -2.2 * size, 0.9 * size)
    scene.camera.rotation_euler = (math.radians(87), 0, math.radians(45))
    _walk(rig, scene, size, swing)
    return Garment(rig, body, skirt, follower)


def kick(rig, frame, degrees=80, frames=2):
    """Throw the left leg forward and back again, too fast for the cloth."""
    bag = rig.animation_data.action.layers[0].strips[0].channelbags[0]
    curve = bag.fcurves.find('pose.bones["Left"].rotation_euler', index=0)
    for key in curve.keyframe_points:
        key.co.y -= math.radians(degrees) * max(1 - abs(key.co.x - frame) / (frames + 1), 0)
    curve.update()


def kicked(path):
    """A saved shot with one quality step, whose kick goes through the skirt and stretches it."""
    garment = walker(frames=10, around=24, down=10)
    cloth = garment.skirt.modifiers["Cloth"]
    cloth.settings.quality = cloth.collision_settings.collision_quality = 1
    cloth.collision_settings.distance_min = 0.002
    kick(garment.rig, PRE_ROLL + 6, 60)
    return stages.save(path)


def _rig(size):
    rig = stages.add("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    for name, ((x, _, _), _) in _LIMBS.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (x * size, 0, 0.92 * size), (x * size, 0, (0.05 if x else 1.3) * size)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _body(rig, size):
    def limbs(shape):
        weights = shape.verts.layers.deform.verify()
        for group, (centre, radii) in enumerate(_LIMBS.values()):
            matrix = Matrix.Scale(size, 4) @ Matrix.LocRotScale(centre, None, radii)
            for vertex in bmesh.ops.create_uvsphere(shape, u_segments=12, v_segments=8, radius=1, matrix=matrix)[
                "verts"
            ]:
                vertex[weights][group] = 1  # not by index: a sphere takes the places that the last one left free

    body = stages.add("Body", stages.mesh(limbs))
    for name in _LIMBS:
        body.vertex_groups.new(name=name)
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = rig
    body.modifiers.new("Collision", "COLLISION")
    body.collision.thickness_outer, body.collision.cloth_friction = 0.01 * size, 2
    return body


def _tube(name, rig, around, down, size, hem, length):
    drop, turn = np.meshgrid(np.linspace(0, 1, down), np.arange(around) * math.tau / around, indexing="ij")
    x, y = (waist + (hem - waist) * drop for waist in (0.17, 0.14))
    vertices = size * np.stack([x * np.cos(turn), y * np.sin(turn), 1.05 - length * drop], axis=-1)
    index = np.arange(around * down).reshape(down, around)
    beside = np.roll(index, -1, axis=1)
    faces = np.stack([index[:-1], index[1:], beside[1:], beside[:-1]], axis=-1)
    tube = stages.add(name, bpy.data.meshes.new(name))
    tube.data.from_pydata(vertices.reshape(-1, 3).tolist(), [], faces.reshape(-1, 4).tolist())
    tube.parent = rig
    return tube


def _follower(skirt, gown):
    deform = gown.modifiers.new("Surface Deform", "SURFACE_DEFORM")
    deform.target, skirt.hide_render = skirt, True
    bpy.ops.object.surfacedeform_bind(modifier=deform.name)
    bpy.context.view_layer.update()
    return gown


def _walk(rig, scene, size, swing):
    """From standing, into strides of 1.2 seconds."""
    for frame in range(1, scene.frame_end + 1):
        seconds = max(frame - 3, 0) / scene.render.fps
        ease = min(seconds / 0.5, 1)
        rig.location.y = -0.7 * size * (seconds - 0.25 * ease) * ease
        rig.keyframe_insert("location", frame=frame)
        for name, side in (("Left", 1), ("Right", -1)):
            leg = rig.pose.bones[name]
            leg.rotation_mode = "XYZ"
            leg.rotation_euler.x = math.radians(side * ease * swing) * math.sin(seconds * math.tau / 1.2)
            leg.keyframe_insert("rotation_euler", frame=frame)
    scene.frame_set(1)
