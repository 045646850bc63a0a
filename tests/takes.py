"""Sound takes of many kinds, sizes and frame rates. Each builder makes a new scene and returns its simulated object."""

import math

import bmesh
import bpy
import numpy as np
from mathutils import Matrix
from stages import add, block, body, mesh, move, new_scene, swing

from stagecheck import finish
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed

CHECKS = ("jitter", "pop", "runaway", "empty", "hair")
UPRIGHT = Matrix.Rotation(math.pi / 2, 4, "X")


def judged(work, limits=None):
    """The open scene's recording, and its findings by the checks of movement."""
    recording = finish(record_exposed(bpy.context.scene, needed_tracks(CHECKS), work, "live", work))
    return recording, judge(recording, limits or Limits(), CHECKS)


def stage(frames, fps=24, size=1.0):
    scene = new_scene(frames)
    scene.render.fps, scene.camera.location = fps, (0, -8 * size, size)
    return scene


def sheet(name, at, size=1.0, cuts=10, turn=None):
    grid = mesh(bmesh.ops.create_grid, x_segments=cuts, y_segments=cuts, size=size, matrix=turn or Matrix())
    return add(name, grid, at)


def ball(name, at, radius):
    return add(name, mesh(bmesh.ops.create_icosphere, subdivisions=2, radius=radius), at)


def colliding(owner):
    owner.modifiers.new("Collision", "COLLISION")
    return owner


def clothed(owner, pinned=None):
    cloth = owner.modifiers.new("Cloth", "CLOTH")
    cloth.point_cache.frame_end = bpy.context.scene.frame_end
    if pinned:
        pins = [vertex.index for vertex in owner.data.vertices if pinned(vertex.co)]
        owner.vertex_groups.new(name="Pins").add(pins, 1, "REPLACE")
        cloth.settings.vertex_group_mass = "Pins"
    return owner


def cramped(owner, distance):
    """Spoil a cloth: its points must keep farther apart than its edges let them."""
    collisions = owner.modifiers["Cloth"].collision_settings
    collisions.use_self_collision, collisions.self_distance_min = True, distance


def key(owner, path, values, index=-1):
    swing(owner, path, values, index)
    bpy.context.scene.frame_set(1)


def field(kind, strength, at=(0, 0, 0), turn=(0, 0, 0)):
    bpy.ops.object.effector_add(type=kind, location=at, rotation=turn)
    bpy.context.object.field.strength = strength
    return bpy.context.object


def ground(size=1.0):
    floor = body("Ground", (0, 0, -10 * size), mass=None, size=20 * size)
    floor.rigid_body.kinematic = False


def tablecloth(frames=40, fps=24, size=1.0, cuts=12, is_round=False):
    stage(frames, fps, size)
    colliding(ball("Table", (0, 0, 0), 0.6 * size) if is_round else block("Table", size=size))
    return clothed(sheet("Cloth", (0, 0, 1.3 * size), size, cuts))


def flag(frames=48, fps=24, size=1.0, cuts=12, wind=1500):
    stage(frames, fps, size)
    field("WIND", wind, turn=(0.3, math.pi / 2, 0)).field.noise = 2
    field("TURBULENCE", wind / 10)
    return clothed(sheet("Flag", (0, 0, size), size, cuts, UPRIGHT), lambda co: co.x < -0.99 * size)


def cape(frames=40, fps=24, size=1.0, held=1):
    """Its wearer dashes off and stops dead. Each pose is `held` for so many frames."""
    stage(frames, fps, size)
    wearer, worn = add("Wearer"), sheet("Cape", (0, 0, size), size / 2, 8, UPRIGHT)
    worn.parent = wearer
    for frame in range(1, frames + 1):
        wearer.location.y = 2 * size * min(max((frame - frame % held) / fps - 0.2, 0), 0.8)
        wearer.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(1)
    return clothed(worn, lambda co: co.z > 0.49 * size)


def jelly(frames=48, fps=24, size=1.0, has_goal=False):
    """It drops on a floor, or wobbles after the object that it is held to."""
    stage(frames, fps, size)
    colliding(sheet("Floor", (0, 0, 0), 5 * size, 1))
    soft = ball("Jelly", (0, 0, 1.5 * size), size / 2)
    modifier = soft.modifiers.new("Softbody", "SOFT_BODY")
    modifier.point_cache.frame_end = frames
    modifier.settings.use_goal, modifier.settings.bend = has_goal, 3
    if has_goal:
        move(soft, 2 * size, 4, 14)
    return soft


def rain(frames=48, fps=24, size=1.0, speed=0.0, lifetime=200, count=300):
    stage(frames, fps, size)
    cloud = sheet("Cloud", (0, 0, 3 * size), 3 * size, 1)
    drops = cloud.modifiers.new("Rain", "PARTICLE_SYSTEM").particle_system.settings
    drops.count, drops.frame_end, drops.lifetime, drops.normal_factor = count, frames / 2, lifetime, speed
    drops.render_type, drops.instance_object = "OBJECT", block("Drop", (0, 0, -50))
    return cloud


def fireworks(frames=48, fps=24):
    cloud = rain(frames, fps, size=0.1, speed=30, lifetime=12)
    field("FORCE", 400)
    return cloud


def bouncing_ball(frames=60, fps=24, size=1.0):
    stage(frames, fps, size)
    ground(size)
    bouncer = body("Ball", (0, 0, 3 * size), size=0.3 * size)
    bouncer.rigid_body.collision_shape = "SPHERE"
    bouncer.rigid_body.restitution = bpy.data.objects["Ground"].rigid_body.restitution = 0.9
    return bouncer


def wall(frames=24, fps=24, size=1.0, brick=0.998, blast=0.0, ram=0.0):
    """Bricks that fill `brick` of their places. A force field may blast them, or a control ram them, from the start."""
    stage(frames, fps, size)
    ground(size)
    for column, row in np.ndindex(4, 3):
        at = np.array([column - 1.5, 0, row + 0.5]) * size / 2
        last = body(f"Brick {column} {row}", at, size=brick * size / 2)
        last.rigid_body.collision_shape = "BOX"
    if blast:
        field("FORCE", blast, (0, 0.5 * size, 0))
    if ram:
        control = body("Ram", (0, 0, 0.6 * size), mass=None, size=size)
        control.delta_location.y = -0.8 * size
        move(control, ram * frames / fps, 1, frames + 1, index=1)
    return last


def fur(frames=30, fps=24, size=1.0, count=40):
    """Particle hair on a head that moves off and stops."""
    stage(frames, fps, size)
    head = ball("Head", (0, 0, size), 0.12 * size)
    system = head.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system
    system.settings.type, system.settings.count, system.settings.hair_length = "HAIR", count, 0.3 * size
    system.use_hair_dynamics, system.point_cache.frame_end = True, frames
    move(head, 0.5 * size, 3, 3 + fps // 2)
    return head


def stepped(owner, offset=(0, 0, 0), growth=0.0, lifetime=None):
    """Give it a simulation zone. Each frame adds `offset`, and `growth` times its place, to every point."""
    tree = bpy.data.node_groups.new("Step", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    new, link = tree.nodes.new, tree.links.new
    kinds = ("SimulationInput", "SetPosition", "DeleteGeometry", "SimulationOutput")
    opening, step, delete, closing = (new(f"GeometryNode{kind}") for kind in kinds)
    opening.pair_with_output(closing)
    chain = [new("NodeGroupInput"), opening, step, delete, closing, new("NodeGroupOutput")]
    for one, other in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        link(one.outputs["Geometry"], other.inputs["Geometry"])
    push, is_late = new("ShaderNodeVectorMath"), new("ShaderNodeMath")
    push.operation, is_late.operation = "MULTIPLY_ADD", "GREATER_THAN"
    push.inputs[1].default_value, push.inputs[2].default_value = (growth,) * 3, offset
    is_late.inputs[1].default_value = math.inf if lifetime is None else lifetime
    link(new("GeometryNodeInputPosition").outputs[0], push.inputs[0])
    link(push.outputs[0], step.inputs["Offset"])
    link(new("GeometryNodeInputSceneTime").outputs["Frame"], is_late.inputs[0])
    link(is_late.outputs[0], delete.inputs["Selection"])
    owner.modifiers.new("Step", "NODES").node_group = tree
    bpy.context.view_layer.update()
    return owner


def groom(frames=12, growth=0.0):
    """Hair curves that a simulation zone carries, on a head that moves."""
    stage(frames)
    head, curves = ball("Head", (0, 0, 1), 0.12), bpy.data.hair_curves.new("Groom")
    roots = np.array([vertex.co for vertex in head.data.vertices])
    curves.add_curves([4] * len(roots))
    curves.points.foreach_set("position", (roots[:, None] * np.linspace(1, 2, 4)[:, None]).ravel())
    curves.surface, hair = head, add("Groom", curves)
    hair.parent = head
    move(head, 0.5, 2, frames)
    return stepped(hair, growth=growth)
