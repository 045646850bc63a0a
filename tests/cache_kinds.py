"""One small scene for each kind of cache. Each builder gets the project's folder and returns the subject's name."""

import struct
from pathlib import Path

import bmesh
import bpy
import numpy as np
import pytest
from stages import add, block, curtain, draw, mesh, move

from stagecheck.scene.simulations import simulations_of

needs_dynamics = pytest.mark.skipif(bpy.app.version < (5, 2), reason="These node assets come with Blender 5.2")


def sheet(name, at=(0, 0, 0)):
    return add(name, mesh(bmesh.ops.create_grid, x_segments=4, y_segments=4, size=0.5), at)


def soft_body(folder):
    jelly = block("Jelly", (2, 0, 1), 0.5)
    jelly.modifiers.new("Softbody", "SOFT_BODY").point_cache.frame_end = bpy.context.scene.frame_end
    return jelly.name


def particles(folder):
    system = sheet("Sparks", (4, 0, 2)).modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system
    system.settings.count, system.settings.frame_end, system.settings.lifetime = 40, 6, 50
    return "Sparks"


def hair(folder):
    scalp = sheet("Scalp", (6, 0, 2))
    system = scalp.modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system
    system.settings.type, system.settings.count, system.settings.hair_length = "HAIR", 6, 0.5
    system.use_hair_dynamics, system.point_cache.frame_end = True, bpy.context.scene.frame_end
    move(scalp, 0.5, 2, 8, index=1)
    return scalp.name


def bake_as_played():
    """Play, then Current Cache to Bake. Called from a script, Bake All leaves hair half baked."""
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
    for simulation in simulations_of(scene):
        with bpy.context.temp_override(point_cache=simulation.cache):
            bpy.ops.ptcache.bake_from_cache()


def dynamic_paint(folder):
    pond = sheet("Pond", (8, 0, 0))
    modifier = pond.modifiers.new("Paint", "DYNAMIC_PAINT")
    bpy.ops.dpaint.type_toggle(type="CANVAS")
    surface = modifier.canvas_settings.canvas_surfaces[0]
    surface.surface_type, surface.frame_end = "WAVE", bpy.context.scene.frame_end
    stone = block("Stone", (8, 0, 0), 0.4)
    stone.modifiers.new("Paint", "DYNAMIC_PAINT").ui_type = "BRUSH"
    bpy.ops.dpaint.type_toggle(type="BRUSH")
    move(stone, 0.3, 1, 8, index=1)
    return pond.name


def node_simulation(folder, bake_node=False):
    """A cube that creeps 0.1 m a frame."""
    tree = bpy.data.node_groups.new("Creep", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, step, end = (
        tree.nodes.new(kind) for kind in ("NodeGroupInput", "GeometryNodeSetPosition", "NodeGroupOutput")
    )
    step.inputs["Offset"].default_value = (0.1, 0, 0)
    if bake_node:
        chain = [start, step, frozen := tree.nodes.new("GeometryNodeBake"), end]
        if not frozen.bake_items:
            frozen.bake_items.new("GEOMETRY", "Geometry")
    else:
        opening, closing = (tree.nodes.new(f"GeometryNodeSimulation{side}") for side in ("Input", "Output"))
        opening.pair_with_output(closing)
        chain = [start, opening, step, closing, end]
    for one, other in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        tree.links.new(one.outputs["Geometry"], other.inputs["Geometry"])
    block("Snail", (0, 3, 0)).modifiers.new("Creep", "NODES").node_group = tree
    bpy.context.view_layer.update()
    return "Snail"


def dynamics_library():
    return Path(bpy.utils.system_resource("DATAFILES", path="assets"), "nodes", "geometry_nodes_dynamics_assets.blend")


def essential(owner, asset, **inputs):
    """A modifier from Blender's dynamics assets, linked and packed as the Add Modifier menu does it."""
    with bpy.data.libraries.load(str(dynamics_library()), link=True, pack=True) as (offered, taken):
        taken.node_groups = [name for name in offered.node_groups if name.startswith(asset)]
    modifier = owner.modifiers.new(asset, "NODES")
    modifier.node_group = taken.node_groups[0]
    for name, value in inputs.items():
        node_input(modifier, name.replace("_", " ")).value = value
    return modifier


def node_input(modifier, name):
    sockets = (each for each in modifier.node_group.interface.items_tree if getattr(each, "in_out", "") == "INPUT")
    return getattr(modifier.properties.inputs, next(each.identifier for each in sockets if each.name == name))


def node_cloth(folder=None, **inputs):
    """A curtain, "Drape", with Cloth Dynamics. Its top row is hooked to "Drape Traveller", which draws it."""
    drape = curtain("Drape", y=2)
    drape.modifiers.remove(drape.modifiers["Cloth"])
    pins = node_input(essential(drape, "Cloth Dynamics", **inputs), "Pin Group")
    pins.type, pins.attribute_name = "ATTRIBUTE", "Pins"
    draw(drape, 2, 20, 0.3)
    return drape.name


def node_hair(folder=None, **inputs):
    """Nine strands, "Locks", with Hair Dynamics. They are 0.3 m long, and hang from "Head", which moves."""
    head = sheet("Head", (-3, 0, 2))
    head.add_rest_position_attribute = True
    uv_map = head.data.uv_layers.new(name="UVMap")
    for corner in head.data.loops:
        uv_map.uv[corner.index].vector = [each + 0.5 for each in head.data.vertices[corner.vertex_index].co.xy]
    roots = np.array([(x, y) for x in (-0.3, 0.05, 0.3) for y in (-0.3, 0.05, 0.3)])
    curves = bpy.data.hair_curves.new("Locks")
    curves.add_curves([4] * len(roots))
    curves.position_data.foreach_set("vector", np.ravel([(*root, -0.1 * i) for root in roots for i in range(4)]))
    curves.attributes.new("surface_uv_coordinate", "FLOAT2", "CURVE").data.foreach_set("vector", (roots + 0.5).ravel())
    curves.surface, curves.surface_uv_map = head, uv_map.name
    locks = add("Locks", curves)
    locks.parent = head
    essential(locks, "Hair Dynamics", **{"Mode": "Physics (Experimental)", **inputs})
    move(head, 0.3, 2, 20, index=1)
    return locks.name


def bake_nodes(directory=None, name="Snail"):
    """As an artist would: packed, or into a folder."""
    snail = bpy.data.objects[name]
    modifier = next(each for each in snail.modifiers if each.type == "NODES" and each.bakes)
    if directory:
        modifier.bake_target, modifier.bake_directory = "DISK", directory
    which = {"session_uid": snail.session_uid, "modifier_name": modifier.name, "bake_id": modifier.bakes[0].bake_id}
    bpy.ops.object.geometry_node_bake_single(**which)


def imported(folder, suffix):
    flag = sheet("Flag", (0, 5, 0))
    flag.modifiers.new("Wave", "WAVE")
    bpy.ops.object.select_all(action="DESELECT")
    flag.select_set(True)
    path = folder / f"flag{suffix}"
    if suffix == ".abc":
        bpy.ops.wm.alembic_export(filepath=str(path), selected=True, as_background_job=False)
    else:
        bpy.ops.wm.usd_export(
            filepath=str(path),
            selected_objects_only=True,
            export_animation=True,
            export_materials=False,
            convert_world_material=False,
        )
    bpy.data.objects.remove(flag)
    (bpy.ops.wm.alembic_import if suffix == ".abc" else bpy.ops.wm.usd_import)(
        filepath=str(path), set_frame_range=False
    )
    [cache] = (each for each in bpy.data.cache_files if each.filepath.endswith(suffix))
    cache.filepath = f"//{path.name}"
    return next(
        each.name
        for each in bpy.data.objects
        if any(getattr(one, "cache_file", None) == cache for one in each.modifiers)
    )


def mesh_cache(folder, points=8):
    frames = bpy.context.scene.frame_end + 1
    places = np.linspace(0, 1, frames * points * 3).astype("<f4")
    (folder / "take.pc2").write_bytes(
        b"POINTCACHE2\0" + struct.pack("<iiffi", 1, points, 0, 1, frames) + places.tobytes()
    )
    modifier = block("Take", (0, 7, 0)).modifiers.new("Take", "MESH_CACHE")
    modifier.cache_format, modifier.filepath = "PC2", "//take.pc2"
    return "Take"
