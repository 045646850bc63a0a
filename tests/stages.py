"""Small scenes for the tests, and ways to measure them with plain Blender."""

import hashlib
import math
import tempfile
from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from stagecheck import finish
from stagecheck.checks.catalogue import all_limits, judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed

LAST = 24


def new_scene(last=LAST):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.save_version = 0
    scene = bpy.context.scene
    scene.frame_end = last
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -8, 1))
    scene.camera.rotation_euler.x = math.pi / 2
    return scene


def add(name, data=None, at=(0, 0, 0)):
    added = bpy.data.objects.new(name, data)
    added.location = at
    bpy.context.scene.collection.objects.link(added)
    bpy.context.view_layer.objects.active = added
    return added


def mesh(create, **arguments):
    shape, data = bmesh.new(), bpy.data.meshes.new("Mesh")
    create(shape, **arguments)
    shape.to_mesh(data)
    return data


def block(name, at=(0, 0, 0), size=0.1):
    return add(name, mesh(bmesh.ops.create_cube, size=size), at)


def body(name, at=(0, 0, 0), mass=1.0, size=0.1):
    """A rigid body. With no mass it is a control."""
    added = block(name, at, size)
    bpy.ops.rigidbody.object_add(type="ACTIVE" if mass else "PASSIVE")
    added.rigid_body.kinematic, added.rigid_body.mass = not mass, mass or 1
    bpy.context.scene.rigidbody_world.point_cache.frame_end = bpy.context.scene.frame_end
    return added


def joint(name, kind, first, second, at, turn=(0, 0, 0), **settings):
    pivot = add(name, at=at)
    pivot.rotation_euler = turn
    bpy.ops.rigidbody.constraint_add(type=kind)
    for key, value in {"object1": first, "object2": second, **settings}.items():
        setattr(pivot.rigid_body_constraint, key, value)
    return pivot


def puppet(kind="FIXED", **settings):
    """A figure fastened on top of a rod, by the joint "Hip". Returns the rod."""
    rod = body("Rod", (0, 0, 0.7), mass=None)
    joint("Hip", kind, rod, body("Figure", (0, 0, 1)), (0, 0, 0.85), **settings)
    return rod


def curtain(name="Curtain", y=0.0, cuts=6):
    """A hanging sheet whose top row is hooked to "<name> Traveller". Returns the sheet."""
    upright = Matrix.Translation((0, y, 1)) @ Matrix.Rotation(math.pi / 2, 4, "X")
    sheet = add(name, mesh(bmesh.ops.create_grid, x_segments=cuts, y_segments=cuts, size=1, matrix=upright))
    sheet.vertex_groups.new(name="Pins").add([v.index for v in sheet.data.vertices if v.co.z > 1.999], 1, "REPLACE")
    hook = sheet.modifiers.new("Hook", "HOOK")
    hook.object, hook.vertex_group = add(f"{name} Traveller"), "Pins"
    cloth = sheet.modifiers.new("Cloth", "CLOTH")
    cloth.settings.vertex_group_mass = "Pins"
    cloth.point_cache.frame_end = bpy.context.scene.frame_end
    return sheet


def cache_of(sheet):
    return sheet.modifiers["Cloth"].point_cache


def move(mover, metres, first, last, path="location", index=0):
    """Key a steady movement from 0, on every frame, in place of any earlier one."""
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1):
        getattr(mover, path)[index] = metres * min(max((frame - first) / (last - first), 0), 1)
        mover.keyframe_insert(path, index=index, frame=frame)
    scene.frame_set(scene.frame_start)


def swing(owner, path, values, index=-1):
    """Bézier keys, from a mapping of frames to values."""
    for frame, value in values.items():
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=frame)


def draw(sheet, first, last, metres=0.6):
    move(sheet.modifiers["Hook"].object, metres, first, last)


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def bake_by_hand():
    scene = bpy.context.scene
    bpy.ops.ptcache.bake_all(bake=True)
    scene.frame_set(scene.frame_start)


def baked_curtain(path, first=12, last=22):
    """A saved shot whose curtain is baked on disk."""
    new_scene()
    sheet = curtain()
    draw(sheet, first, last)
    save(path)
    cache_of(sheet).use_disk_cache = True
    bake_by_hand()
    return save(path)


def played(name, path=None):
    """(frames, vertices, 3): an object's vertices through the show, in a saved file or in the open one."""
    if path:
        bpy.ops.wm.open_mainfile(filepath=str(path))
    scene, rows = bpy.context.scene, []
    if scene.rigidbody_world:
        scene.frame_set(scene.rigidbody_world.point_cache.frame_start)
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        evaluated = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
        rows.append([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])
    return np.array(rows)


def judged(check, limits=None, stage="live"):
    """One check's findings on the open scene, by subject, with no worker and no bake. Only "reopened" is rendered."""
    home = Path(bpy.data.filepath).parent
    with tempfile.TemporaryDirectory() as work:
        recording = finish(record_exposed(bpy.context.scene, needed_tracks([check]), Path(work), stage, home))
        findings = judge(recording, limits or Limits(), [check])
    assert not alarms_within_limit(findings)
    return {finding.subject: finding for finding in findings}


def alarms_within_limit(findings):
    """The warnings and refusals whose figure is inside the limit that they show. There must be none."""
    floors = {limit.id for limit in all_limits().values() if not limit.ceiling}
    alarms = (each for each in findings if each.status in ("warning", "refused") and each.check != "loudness")
    shown = (each for each in alarms if each.measured is not None and each.limit is not None)
    return [
        each for each in shown if (each.measured >= each.limit if each.check in floors else each.measured <= each.limit)
    ]


def hashes(folder, leaving_out=("refused", "last-refused")):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    files = (path for path in files if set(leaving_out).isdisjoint(path.relative_to(folder).parts))
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
