import bpy
import numpy as np
import pytest
from stages import add, body, joint, judged, move, new_scene, played, puppet

from stagecheck.scene.compat import fcurves
from stagecheck.scene.held_frame import insert_held_frame


def by_keys(rod):
    move(rod, 0.3, 1, 24)


def by_keys_that_run_in(rod):
    move(rod, 0.3, 1, 24)
    next(fcurves(rod)).extrapolation = "LINEAR"


def by_driver(mover):
    mover.driver_add("location", 0).driver.expression = "frame * 0.012"


def by_parent(rod):
    rod.parent = add("Cart")
    by_driver(rod.parent)


def by_constraint(rod):
    follow = rod.constraints.new("COPY_LOCATION")
    follow.target, follow.use_offset = add("Hand"), True
    by_driver(follow.target)


def by_nla(rod):
    move(rod, 0.3, 1, 24)
    action, rod.animation_data.action = rod.animation_data.action, None
    rod.animation_data.nla_tracks.new().strips.new("Walk", 1, action).frame_start_ui = -3


def by_turning(rod):
    rod.driver_add("rotation_euler", 1).driver.expression = "frame * 0.05"


def by_carrying_everything(rod):
    cart = add("Cart")
    for name in ("Rod", "Figure", "Hip"):
        bpy.data.objects[name].parent = cart
    by_driver(cart)


def keys(mover):
    return [[tuple(key.co) for key in curve.keyframe_points] for curve in fcurves(mover)]


def refused():
    return {name for name, finding in judged("held_frame").items() if finding.status == "refused"}


@pytest.mark.parametrize(
    "animate",
    [by_keys, by_keys_that_run_in, by_driver, by_parent, by_constraint, by_nla, by_turning, by_carrying_everything],
)
def test_hold_cures_a_moving_start_and_leaves_the_show_alone(animate):
    scene, rod = new_scene(), puppet()
    animate(rod)
    poses, old_keys = played("Rod"), keys(rod)
    assert "Rod" in refused()

    assert insert_held_frame(scene)
    assert not refused()
    assert judged("joint_gap")["Hip"].status == "passed"
    np.testing.assert_allclose(played("Rod"), poses, atol=1e-6)
    assert (scene.frame_start, scene.frame_end, keys(rod)) == (1, 24, old_keys)

    once = len(bpy.data.objects), len(rod.constraints), scene.rigidbody_world.point_cache.frame_start
    assert insert_held_frame(scene) is None
    assert once == (len(bpy.data.objects), len(rod.constraints), scene.rigidbody_world.point_cache.frame_start)


@pytest.mark.parametrize("start", [0, 1001])
def test_hold_works_wherever_the_show_starts(start):
    scene = new_scene(start + 23)
    scene.frame_start = start
    move(puppet(), 0.3, start, start + 23)
    scene.rigidbody_world.point_cache.frame_start = start
    assert insert_held_frame(scene)
    assert not refused()
    assert judged("joint_gap")["Hip"].status == "passed"


def test_hold_after_the_animation_changed_replaces_the_old_one():
    scene, rod = new_scene(), puppet()
    by_driver(rod)
    insert_held_frame(scene)
    rod.animation_data.drivers[0].driver.expression = "frame * 0.005"
    assert refused() == {"Rod"}
    insert_held_frame(scene)
    assert not refused()
    assert (len(rod.constraints), scene.rigidbody_world.point_cache.frame_start) == (1, 0)


def test_motor_waits_for_the_joints_and_then_turns_as_before():
    scene = new_scene()
    axle, wheel = body("Axle", mass=None), body("Wheel", (0.3, 0, 0))
    joint("Bearing", "HINGE", axle, wheel, (0.3, 0, 0), (0, np.pi / 2, 0))
    joint("Motor", "MOTOR", axle, wheel, (0.3, 0, 0), use_motor_ang=True, motor_ang_target_velocity=2)
    before = played("Wheel")
    assert refused() == {"Motor"}
    insert_held_frame(scene)
    assert not refused()
    np.testing.assert_allclose(played("Wheel"), before, atol=0.001)


def test_moving_body_with_no_joint_is_no_concern():
    new_scene()
    puppet()
    by_driver(body("Ram", (0, 3, 0), mass=None))
    assert not refused()


def test_cache_that_starts_inside_the_show_is_not_held_at_the_shows_cost():
    scene = new_scene()
    by_keys(puppet())
    scene.rigidbody_world.point_cache.frame_start = 8
    assert insert_held_frame(scene) is None
    assert "inside the show" in judged("held_frame")["Rod"].fix
