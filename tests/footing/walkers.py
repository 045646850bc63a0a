"""Small walking characters and their sets, built from nothing."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

CYCLE, STANCE, SPEED, LIFT = 24, 0.6, 0.035, 0.12  # frames, share of the cycle, metres a frame, metres
THIGH = SHIN = 0.43
ANKLE, HIPS = 0.08, 0.86


def link(name, data=None, **properties):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    for key, value in properties.items():
        setattr(made, key, value)
    return made


def mesh_object(name, vertices, faces, **properties):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(faces).tolist())
    return link(name, mesh, **properties)


def box_shape(low, high):
    vertices = [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]
    return vertices, np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def box(name, low, high, **properties):
    return mesh_object(name, *box_shape(low, high), **properties)


def terrain(height, name="Ground", xs=None, ys=None):
    """A grid whose height is `height(x, y)`."""
    xs = np.arange(-1.5, 3.01, 0.05) if xs is None else xs
    ys = np.arange(-4.0, 2.01, 0.05) if ys is None else ys
    x, y = np.meshgrid(xs, ys, indexing="ij")
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    faces = np.column_stack([corner, corner + len(ys), corner + len(ys) + 1, corner + 1])
    return mesh_object(name, np.column_stack([x.ravel(), y.ravel(), (height(x, y) + 0 * x).ravel()]), faces)


def beside(height):
    """Level ground under the source's path, and `height` to the right of it."""
    return lambda x, y: np.clip((x - 0.45) / 0.1, 0, 1) * height(x, y)


FLAT = beside(lambda x, y: 0 * x)
SLOPE = beside(lambda x, y: 0.15 * (x - 0.5) - 0.12 * y)
BUMPS = beside(lambda x, y: 0.08 + 0.045 * np.sin(4.1 * y + 1) * np.cos(5 * x) + 0.02 * np.sin(7 * y - 3 * x))
STEPS = beside(lambda x, y: 0.08 * np.floor(1.31 - y / 0.5))


def camera(location=(0.5, -7, 1.4), target=(0.5, 0, 0.9)):
    turn = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.camera = link("Camera", bpy.data.cameras.new("Camera"), location=location, rotation_euler=turn)
    return bpy.context.scene.camera


def gait(frame, phase):
    """A foot's travel (towards -Y) and lift."""
    cycles, within = divmod(frame / CYCLE + phase, 1)
    swing = max(within - STANCE, 0) / (1 - STANCE)
    travel = SPEED * CYCLE * (cycles + (1 - math.cos(math.pi * swing)) / 2 - phase + STANCE / 2)
    return Vector((0, -travel, LIFT * math.sin(math.pi * swing)))


def sway(frame):
    return Vector((0, -SPEED * frame, 0.012 * math.cos(4 * math.pi * (frame / CYCLE - STANCE / 2))))


def _legs(count):
    """Each leg's name, the place of its hip on the plan, and its phase."""
    rows = count // 2
    return [
        (f"{row}.{side}" if rows > 1 else side, Vector((x, 0.5 * (row - (rows - 1) / 2), 0)), (row + index) % 2 / 2)
        for row in range(rows)
        for index, (side, x) in enumerate((("L", 0.12), ("R", -0.12)))
    ]


def _knee(hip, ankle):
    way = ankle - hip
    forward = way.cross(Vector((-1, 0, 0))).normalized() * -1
    return (hip + ankle) / 2 + forward * math.sqrt(THIGH**2 - way.length_squared / 4)


def _bones(legs, foot_parent):
    """Name, head, tail, parent and half width of each bone."""
    up = Vector((0, 0, 1))
    yield "root", Vector(), Vector((0, 0.3, 0)), None, 0
    yield "hips", up * HIPS, up * 1.4, "root", 0.16
    yield "head", up * 1.45, up * 1.7, "hips", 0.1
    for name, place, _ in legs:
        hip, ankle = place + up * HIPS, place + up * ANKLE
        yield f"thigh.{name}", hip, _knee(hip, ankle), "hips", 0.06
        yield f"shin.{name}", _knee(hip, ankle), ankle, f"thigh.{name}", 0.045
        yield f"foot.{name}", ankle, ankle + Vector((0, -0.15, 0)), foot_parent or f"shin.{name}", 0.05


def _skin(rig, bones):
    vertices, faces, owners = [], [], []
    for name, head, tail, _, half in (bone for bone in bones if bone[-1]):
        if name.startswith("foot"):
            corners, quads = box_shape(head - Vector((half, 0.15, ANKLE)), head + Vector((half, 0.06, 0)))
        else:
            corners, quads = box_shape((-half, 0, -half), (half, (tail - head).length, half))
            corners = [rig.data.bones[name].matrix_local @ Vector(corner) for corner in corners]
        faces += list(quads + len(vertices))
        vertices += map(tuple, corners)
        owners.append(name)
    skin = mesh_object("Skin", vertices, faces, parent=rig)
    for index, name in enumerate(owners):
        skin.vertex_groups.new(name=name).add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    skin.modifiers.new("Armature", "ARMATURE").object = rig


def walker(frames=24, legs=2, drive="fk", rotation="QUATERNION", space=None, skin=True):
    """A box figure that walks towards -Y from the origin.

    `drive` is "fk", "loose feet" (keyed feet under the root), "ik" (control bones) or "empties" (IK to objects).
    `space` is the armature object's matrix; the figure is the same in the world whatever it is.
    """
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 1, frames
    legs, space = _legs(legs), space or Matrix()
    bones = list(_bones(legs, "root" if drive == "loose feet" else None))
    if drive == "ik":
        bones += [(f"ik{name[4:]}", head, tail, "root", 0) for name, head, tail, *_ in bones if name.startswith("foot")]
    rig = link("Walker", bpy.data.armatures.new("Walker"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, head, tail, parent, half in bones:
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.use_deform = head, tail, bool(half)
        bone.parent = parent and rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    if skin:
        _skin(rig, bones)
    for data in (rig.data, *(child.data for child in rig.children)):
        data.transform(space.inverted())
    rig.matrix_world = space
    for bone in rig.pose.bones:
        bone.rotation_mode = rotation
    (_key_ik if drive in ("ik", "empties") else _key_fk)(rig, legs, range(1, frames + 1))
    scene.frame_set(1)
    return rig


def _pose(bone, matrix, parent, frame):
    """Key a bone so that it has `matrix` in the armature, while its parent has `parent`."""
    rest = bone.parent.bone.matrix_local.inverted() @ bone.bone.matrix_local
    bone.matrix_basis = (parent @ rest).inverted() @ matrix
    channel = {"QUATERNION": "quaternion", "AXIS_ANGLE": "axis_angle"}.get(bone.rotation_mode, "euler")
    for path in ("location", f"rotation_{channel}"):
        bone.keyframe_insert(path, frame=frame)
    return matrix


def _shifted(rig, name, offset):
    return Matrix.Translation(rig.matrix_world.inverted().to_3x3() @ offset) @ rig.data.bones[name].matrix_local


def _key_fk(rig, legs, frames):
    bones, inward = rig.pose.bones, rig.matrix_world.inverted()
    root = rig.data.bones["root"].matrix_local
    for frame in frames:
        hips = _pose(bones["hips"], _shifted(rig, "hips", sway(frame)), root, frame)
        for name, place, phase in legs:
            hip, ankle = place + Vector((0, 0, HIPS)) + sway(frame), place + Vector((0, 0, ANKLE)) + gait(frame, phase)
            above = hips
            for part, head, tail in (("thigh", hip, _knee(hip, ankle)), ("shin", _knee(hip, ankle), ankle)):
                bone, head, tail = bones[f"{part}.{name}"], inward @ head, inward @ tail
                turn = (bone.bone.tail_local - bone.bone.head_local).rotation_difference(tail - head)
                matrix = Matrix.LocRotScale(head, turn @ bone.bone.matrix_local.to_quaternion(), None)
                above = _pose(bone, matrix, above, frame)
            foot = bones[f"foot.{name}"]
            _pose(
                foot, _shifted(rig, foot.name, gait(frame, phase)), root if foot.parent.name == "root" else above, frame
            )


def _key_ik(rig, legs, frames):
    bones, root = rig.pose.bones, rig.data.bones["root"].matrix_local
    for frame in frames:
        _pose(bones["hips"], _shifted(rig, "hips", sway(frame)), root, frame)
    for name, _, phase in legs:
        rest = rig.matrix_world @ rig.data.bones[f"foot.{name}"].matrix_local
        control = bones.get(f"ik.{name}") or link(f"ik.{name}", matrix_world=rest)
        for bone, kind in ((f"shin.{name}", "IK"), (f"foot.{name}", "COPY_ROTATION")):
            rule = bones[bone].constraints.new(kind)
            rule.target = control.id_data
            rule.subtarget = control.name if control.id_data == rig else ""
        bones[f"shin.{name}"].constraints[0].chain_count = 2
        for frame in frames:
            if control.id_data == rig:
                _pose(control, _shifted(rig, control.name, gait(frame, phase)), root, frame)
            else:
                control.location = rest.translation + gait(frame, phase)
                control.keyframe_insert("location", frame=frame)


def with_arm(rig, names, drop=0):
    bpy.ops.object.mode_set(mode="EDIT")
    joints, parent = [(0.2, 0, 1.4), (0.25, 0.05, 1.12), (0.25, -0.1, 0.9), (0.25, -0.15, 0.82)], "hips"
    joints[1:] = [(x, y, z - drop * min(at, 2) / 2) for at, (x, y, z) in enumerate(joints[1:], start=1)]
    for name, head, tail in zip(names, joints, joints[1:], strict=False):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, parent = head, tail, rig.data.edit_bones[parent], name
    bpy.ops.object.mode_set(mode="OBJECT")
    for name in names:
        box(f"Piece {name}", (-0.03, -0.08, -0.03), (0.03, 0, 0.03), parent=rig, parent_type="BONE", parent_bone=name)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path
