"""Modifiers that can be set otherwise for renders than for the viewport, and a cloth to put them on."""

import itertools

import bmesh
import bpy
from mathutils import Matrix
from stages import add, mesh, save

from stagecheck import finish
from stagecheck.cache_io import baking
from stagecheck.scene.simulations import file_caches_of, simulations_of


def sheet(name, cuts=6, size=1.0, z=1.0):
    grid = mesh(
        bmesh.ops.create_grid, x_segments=cuts, y_segments=cuts, size=size, matrix=Matrix.Translation((0, 0, z))
    )
    made = add(name, grid)
    made.vertex_groups.new(name="Pins").add([v.index for v in grid.vertices if v.co.y > 0.99 * size], 1, "REPLACE")
    return made


def modifier(owner, kind, **settings):
    made = owner.modifiers.new(kind.title().replace("_", " "), kind)
    for name, value in settings.items():
        setattr(made, name, value)
    return made


def cloth(owner):
    """On a sheet, it swings down from the far edge."""
    made = modifier(owner, "CLOTH")
    made.settings.vertex_group_mass, made.point_cache.frame_end = "Pins", bpy.context.scene.frame_end
    return made


def subdivision(owner, viewport, render, kind="CATMULL_CLARK"):
    return modifier(owner, "SUBSURF", levels=viewport, render_levels=render, subdivision_type=kind)


def shift(owner, metres=1.0, **settings):
    return modifier(owner, "DISPLACE", direction="X", mid_level=0, strength=metres, **settings)


def follower(target, *, is_bound=True):
    gown = sheet("Gown", cuts=9, size=0.9, z=1.01)
    deform = modifier(gown, "SURFACE_DEFORM", target=target)
    if is_bound:
        bpy.ops.object.surfacedeform_bind(modifier=deform.name)
        bpy.context.view_layer.update()
    target.hide_render = True
    return gown


def nodes(owner, *steps):
    """Each step is given the tree, and returns the sockets at which geometry enters and leaves it."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    first, last = (tree.nodes.new(f"NodeGroup{side}") for side in ("Input", "Output"))
    chain = [(None, first.outputs[0]), *(step(tree) for step in steps), (last.inputs[0], None)]
    for (_, leaves), (enters, _) in itertools.pairwise(chain):
        tree.links.new(leaves, enters)
    made = modifier(owner, "NODES", node_group=tree)
    bpy.context.view_layer.update()
    return made


def splitting(viewport, render):
    def step(tree):
        split, switch, asks = (tree.nodes.new(f"GeometryNode{it}") for it in ("SubdivideMesh", "Switch", "IsViewport"))
        switch.input_type = "INT"
        switch.inputs["True"].default_value, switch.inputs["False"].default_value = viewport, render
        tree.links.new(asks.outputs[0], switch.inputs["Switch"])
        tree.links.new(switch.outputs[0], split.inputs["Level"])
        return split.inputs[0], split.outputs[0]

    return step


def sinking(tree):
    """A simulation zone that goes down 0.1 m a frame."""
    start, move, end = (
        tree.nodes.new(f"GeometryNode{it}") for it in ("SimulationInput", "SetPosition", "SimulationOutput")
    )
    start.pair_with_output(end)
    move.inputs["Offset"].default_value = (0, 0, -0.1)
    tree.links.new(start.outputs["Geometry"], move.inputs["Geometry"])
    tree.links.new(move.outputs[0], end.inputs["Geometry"])
    return start.inputs["Geometry"], end.outputs["Geometry"]


def bake(path):
    """Save the open scene there, and bake it as a commit would."""
    scene = bpy.context.scene
    save(path)
    if simulations := [each for each in simulations_of(scene) if each.can_bake]:
        finish(baking.bake(scene, simulations))
    finish(baking.bake_folders(scene, [each for each in file_caches_of(scene) if each.can_bake]))
    return save(path)
