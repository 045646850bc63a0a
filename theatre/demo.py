"""The demo's scene: a rod puppet that is already walking on the first frame, and a curtain that closes behind it."""

import math

import bpy
from mathutils import Matrix

from ..cache_io.save_as import save
from ..scene.compat import fcurves
from .messages import BuildDemo

_LAST = 72

Vector = tuple[float, float, float]
Colour = tuple[float, float, float]

_WOOD, _COAT, _SKIN, _VELVET = (0.3, 0.17, 0.08), (0.05, 0.2, 0.5), (0.85, 0.6, 0.45), (0.5, 0.02, 0.04)


def build(job: BuildDemo) -> None:
    """Write the scene, unbaked."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.frame_end = _LAST
    _stage(scene)
    _slide(_puppet(), {1: 0.0, _LAST: -1.2}, "LINEAR")
    _slide(_curtain(), {30: 0.0, 66: -0.9}, "BEZIER")
    scene.rigidbody_world.point_cache.frame_end = _LAST
    scene.frame_set(1)
    save(job.output)


def _stage(scene: bpy.types.Scene) -> None:
    _block("Deck", (0, 0, -0.05), (4, 2, 0.1), _WOOD)
    bpy.ops.object.camera_add(location=(0, -5.5, 1.2), rotation=(math.radians(88), 0, 0))
    scene.camera = bpy.context.object
    bpy.ops.object.light_add(type="SUN", rotation=(math.radians(60), 0, math.radians(-25)))
    bpy.context.object.data.energy = 4


def _puppet() -> bpy.types.Object:
    """Returns the rod, which alone is animated."""
    rod = _body("Rod", (0, 0, 0.35), (0.025, 0.025, 0.7), _WOOD, mass=None)
    torso = _body("Torso", (0, 0, 1.0), (0.3, 0.04, 0.6), _COAT, mass=1.0)
    head = _body("Head", (0, 0, 1.43), (0.2, 0.04, 0.24), _SKIN, mass=0.2)
    _joint("Waist", "FIXED", (0, 0, 0.7), rod, torso)
    _joint("Neck", "FIXED", (0, 0, 1.3), torso, head)
    for side, x in (("L", 0.19), ("R", -0.19)):
        arm = _body(f"Arm.{side}", (x, -0.06, 1.13), (0.07, 0.02, 0.3), _COAT, mass=0.2)
        hand = _body(f"Hand.{side}", (x, -0.11, 0.85), (0.06, 0.02, 0.28), _SKIN, mass=0.12)
        _joint(f"Shoulder.{side}", "HINGE", (x, -0.04, 1.26), torso, arm)
        _joint(f"Elbow.{side}", "HINGE", (x, -0.085, 0.99), arm, hand)
    return rod


def _curtain() -> bpy.types.Object:
    """Returns the traveller, from which the pleated fabric hangs."""
    bpy.ops.object.empty_add(location=(1.4, 0.5, 2.1))
    traveller = bpy.context.object
    traveller.name = "Traveller"
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=28, y_subdivisions=14, size=1)
    curtain = _dressed("Curtain", _VELVET)
    for vertex in curtain.data.vertices:
        across, up = vertex.co.xy
        vertex.co = (1.4 + 1.2 * across, 0.5 + 0.05 * math.sin(14 * math.pi * across), 1.1 + 2 * up)
    curtain.data.shade_smooth()
    top = [vertex.index for vertex in curtain.data.vertices if vertex.co.z > 2.09]
    curtain.vertex_groups.new(name="Pins").add(top, 1, "REPLACE")
    hook = curtain.modifiers.new("Hook", "HOOK")
    hook.object, hook.vertex_group = traveller, "Pins"
    cloth = curtain.modifiers.new("Cloth", "CLOTH")
    cloth.settings.vertex_group_mass = "Pins"
    cloth.point_cache.frame_end = _LAST
    return traveller


def _slide(control: bpy.types.Object, offsets: dict[int, float], interpolation: str) -> None:
    """Key the control's x, relative to where it stands."""
    origin = control.location.x
    for frame, offset in offsets.items():
        control.location.x = origin + offset
        control.keyframe_insert("location", index=0, frame=frame)
    for key in next(fcurves(control)).keyframe_points:
        key.interpolation = interpolation


def _block(name: str, at: Vector, size: Vector, colour: Colour) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(size=1, location=at)
    bpy.context.object.data.transform(Matrix.Diagonal((*size, 1)))
    return _dressed(name, colour)


def _dressed(name: str, colour: Colour) -> bpy.types.Object:
    """Name and paint the object that was just added."""
    added, material = bpy.context.object, bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    if material.node_tree:  # Blender 5 always has one
        material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    added.name = name
    added.data.materials.append(material)
    return added


def _body(name: str, at: Vector, size: Vector, colour: Colour, mass: float | None) -> bpy.types.Object:
    """A control, if it has no mass."""
    body = _block(name, at, size, colour)
    bpy.ops.rigidbody.object_add(type="ACTIVE" if mass else "PASSIVE")
    body.rigid_body.collision_shape, body.rigid_body.kinematic, body.rigid_body.mass = "BOX", not mass, mass or 1
    return body


def _joint(name: str, kind: str, at: Vector, first: bpy.types.Object, second: bpy.types.Object) -> None:
    bpy.ops.object.empty_add(location=at, rotation=(math.pi / 2, 0, 0), radius=0.08)
    joint = bpy.context.object
    joint.name = name
    bpy.ops.rigidbody.constraint_add(type=kind)
    joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2 = first, second
