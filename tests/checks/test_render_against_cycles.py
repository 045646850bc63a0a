"""On random stacks of modifiers, the verdict agrees with what Cycles draws."""

import random

import bpy
import numpy as np
import pytest
from renders import bake, cloth, follower, modifier, nodes, sheet, shift, sinking, splitting, subdivision
from scipy.ndimage import binary_dilation
from stages import add, judged, new_scene

LAST = 14


def switches(dice):
    return dice.choices([(True, True), (True, False), (False, True)], [4, 1, 1])[0]


def add_random(owner, dice, kinds):
    kind, (viewport, render) = dice.choice(kinds), switches(dice)
    levels = dice.choice([(1, 1), (1, 1), (0, 1), (2, 1)])
    made = {
        "shift": lambda: shift(owner),
        "array": lambda: modifier(owner, "ARRAY", relative_offset_displace=(-1.1, 0, 0)),
        "split": lambda: subdivision(owner, *levels, "SIMPLE"),
        "smooth": lambda: subdivision(owner, *levels),
        "nodes": lambda: nodes(owner, splitting(*levels)),
        "thick": lambda: modifier(owner, "SOLIDIFY"),
    }[kind]()
    made.show_viewport, made.show_render = viewport, render


def build(seed, path):
    dice, scene = random.Random(seed), new_scene(LAST)
    scene.camera.location, scene.camera.rotation_euler.x = (0, -8, 2), np.radians(78)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 10
    flap, kind = sheet("Flap", 4), dice.choice(["cloth", "cloth", "soft body", "nodes"])
    for _ in range(dice.randrange(3)):
        add_random(flap, dice, ["shift", "array", "split", "nodes"])
    if kind == "soft body":
        simulation = modifier(flap, "SOFT_BODY")
        simulation.settings.use_goal, simulation.point_cache.frame_end = False, LAST
    else:
        simulation = cloth(flap) if kind == "cloth" else nodes(flap, sinking)
    simulation.show_render = dice.random() > 0.15
    is_followed = dice.random() < 0.4
    for _ in range(dice.randrange(3)):
        add_random(flap, dice, ["shift", "array", "split", "smooth", "nodes"] + ["thick"] * (not is_followed))
    if is_followed:
        gown = follower(flap)
        assert gown.modifiers[0].is_bound
        add_random(gown, dice, ["shift", "smooth", "thick"])
    name = simulation.name
    bpy.ops.wm.open_mainfile(filepath=str(bake(path)))
    return name


def covered(folder):
    """Which pixels Cycles covers."""
    scene = bpy.context.scene
    render = scene.render
    render.engine, render.film_transparent, render.filepath = "CYCLES", True, str(folder / "picture.png")
    render.resolution_x = render.resolution_y = 64
    scene.cycles.samples, scene.cycles.use_denoising = 1, False
    bpy.ops.render.render(write_still=True)
    return np.array(bpy.data.images.load(render.filepath).pixels)[3::4].reshape(64, 64) > 0.5


def pictures(folder, frames, *, of_viewport):
    """The viewport is drawn through plain copies of the meshes that it shows."""
    found, shown = [], [each for each in bpy.data.objects if each.type == "MESH" and not each.hide_render]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        meshes = [bpy.data.meshes.new_from_object(each.evaluated_get(depsgraph)) for each in shown if of_viewport]
        copies = [add("Copy", each) for each in meshes]
        for each in shown:
            each.hide_render = of_viewport
        found.append(covered(folder))
        bpy.data.batch_remove(copies)
    for each in shown:
        each.hide_render = False
    return np.array(found)


def is_fed_otherwise(simulation, folder):
    """Draw the edges that reach the simulation, from above. A bake can hide other points from the final picture."""
    flap, camera = bpy.data.objects["Flap"], bpy.context.scene.camera
    for each in flap.modifiers[flap.modifiers.find(simulation) :]:
        flap.modifiers.remove(each)
    modifier(flap, "WIREFRAME", thickness=0.03, use_boundary=True)
    for each in bpy.data.objects:
        each.hide_render = each.name == "Gown"
    camera.location, camera.rotation_euler = (0, 0, 8), (0, 0, 0.3)  # or thin edges could lie between rows of pixels
    return not np.array_equal(*(pictures(folder, [1], of_viewport=each) for each in (True, False)))


def differ(one, other):
    near = np.ones((1, 3, 3), bool)
    return bool((one & ~binary_dilation(other, near, 2)).any() or (other & ~binary_dilation(one, near, 2)).any())


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 60))])
def test_a_stack_is_named_if_and_only_if_cycles_draws_another_picture(seed, tmp_path):
    simulation = build(seed, tmp_path / "shot.blend")
    findings = judged("render_settings", stage="reopened").values()
    played, rendered = (pictures(tmp_path, (1, LAST), of_viewport=each) for each in (True, False))
    is_wrong = differ(played, rendered) or is_fed_otherwise(simulation, tmp_path)
    assert played.any()
    assert any(each.status != "passed" for each in findings) == is_wrong, [each.cause for each in findings]
