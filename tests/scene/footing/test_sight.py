"""The solver and the view check agree on what hides a character."""

import bpy
import numpy as np
import pytest
from views import box, camera, card, cutout, key, link, material

from stagecheck.scene.footing.shot import opened_shot
from stagecheck.scene.view.frustum import Frustum, samples_in
from stagecheck.scene.view.snapshot import Snapshots
from stagecheck.scene.view.tracing import NOTHING, Tracer


def pane(at=(0, -2, 1), clear=True):
    thing = card("Pane", at, 4, 4, cuts=2)
    material(thing)[1].inputs["Transmission Weight"].default_value = clear
    return thing


def wall(scene):
    pane(clear=False)


def glass(scene):
    pane()


def window(scene):
    """Two layers of glass in one mesh, and wood in the left half of the farther."""
    thing = pane()
    material(thing)
    for face in thing.data.polygons:
        face.material_index = face.center.x < 0
    layers = thing.modifiers.new("Glazing", "SOLIDIFY")
    layers.thickness, layers.material_offset, layers.offset = 0.01, -1, 1
    return thing


def instanced_window(scene):
    thing, house = window(scene), bpy.data.collections.new("House")
    scene.collection.objects.unlink(thing)
    house.objects.link(thing)
    holder = link("Holder", None, (0, 0, 0))
    holder.instance_type, holder.instance_collection = "COLLECTION", house


def culled_box(scene):
    """The camera is inside it, and sees only backs."""
    thing = box("Booth", (0, -6, 1), (3, 3, 3))
    material(thing)
    thing.active_material.use_backface_culling = True


def fading(scene):
    key(
        pane(clear=False).active_material.node_tree.nodes["Principled BSDF"].inputs["Alpha"],
        "default_value",
        {1: 1, 2: 0},
    )


def hidden_for_both(scene):
    """`(2, frames, points)`: whether each point, 6 m from the camera, is hidden for the solver and for the view."""
    screen, seen = samples_in(np.array([[-0.4, -0.6], [0.4, 0.6]]), 300), []
    with opened_shot(scene, (), ()) as shot:
        for _ in shot.play():
            depsgraph = bpy.context.evaluated_depsgraph_get()
            frustum = Frustum.of(scene.camera, depsgraph)
            snapshot = Snapshots(scene.render.engine).take(depsgraph, is_new=True)
            seen.append(Tracer(snapshot, frustum).trace(screen).pieces != NOTHING)
        origins, steps = frustum.rays(screen)
        return np.array([[shot.sight(row, (origins + 6 * steps)[:, None])[0] for row in (0, 1)], seen])


@pytest.mark.parametrize(
    ("build", "shares"),
    [
        (wall, [1, 1]),
        (glass, [0, 0]),
        (window, [0.5, 0.5]),
        (instanced_window, [0.5, 0.5]),
        (cutout, [0.75, 0.75]),
        (culled_box, [0, 0]),
        (fading, [1, 0]),
    ],
)
def test_the_solver_sees_through_what_the_view_check_does(scene, build, shares):
    scene.frame_end = 2
    camera()
    build(scene)

    solver, view = hidden_for_both(scene)

    assert np.array_equal(solver, view)
    assert solver.mean(axis=1) == pytest.approx(shares, abs=0.1)


def test_a_glass_floor_is_still_ground(scene):
    pane(at=(0, 0, 0.25)).rotation_euler.x = 0
    with opened_shot(scene, (), ("Pane",)) as shot:
        shot.go_to(0)
        assert shot.ground(np.array([0]), np.array([[0.3, 0.2, 1.0]])) == pytest.approx([0.25], abs=1e-3)
