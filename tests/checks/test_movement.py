"""Jitter, pop, runaway, empty and hair, on sound takes and on spoiled ones."""

import bpy
import cache_kinds
import numpy as np
import pytest
import takes
from stages import add, block, save
from takes import key

import stagecheck
from stagecheck.checks.catalogue import all_checks
from stagecheck.core.limits import Limits
from stagecheck.solvers.unsteadiness import MARGIN, jumps, trembling


@pytest.fixture
def complaints(tmp_path):
    """What the five checks do not pass in the open scene, by check, with the faces to colour in their details."""

    def judge(limits=None):
        recording, findings = takes.judged(tmp_path, limits)
        found = {each.check: each for each in findings if each.status != "passed"}
        for check in all_checks(found):
            found[check.id].details["coloured"] = check.faces and check.faces(recording, found[check.id])
        return found

    return judge


def glitching_cape(keys):
    cape = takes.cape(frames=20)
    key(cape.parent, "delta_location", keys, index=0)
    return cape


@pytest.mark.parametrize(
    "build",
    [
        takes.tablecloth,
        takes.flag,
        takes.cape,
        lambda: takes.cape(held=2),
        takes.jelly,
        lambda: takes.jelly(has_goal=True),
        takes.rain,
        takes.fireworks,
        lambda: takes.rain(speed=500, lifetime=3),
        takes.bouncing_ball,
        lambda: takes.wall(frames=8, blast=3000),
        lambda: takes.wall(frames=8, ram=8),
        lambda: takes.fur(frames=12, count=10),
        takes.groom,
    ],
)
def test_a_sound_take_passes_in_silence(build, complaints):
    build()
    assert complaints() == {}


def test_cramped_cloth_trembles_and_is_weighed_by_what_the_camera_sees(complaints):
    takes.cramped(takes.flag(frames=30, size=0.15, cuts=8, wind=0), 0.04)
    seen = complaints()["jitter"]
    assert (seen.status, seen.subject) == ("warning", "Flag")
    assert any(first <= seen.frame <= last for first, last in seen.details["bad_frames"])
    assert seen.details["pixels"] > 0
    assert len(seen.details["coloured"].triangles)

    screen = block("Screen", (0, -0.7, 0.15), size=0.6)
    assert complaints()["jitter"].details["pixels"] == 0
    screen.hide_render = True
    assert complaints()["jitter"].details["pixels"] == seen.details["pixels"]
    assert "jitter" not in complaints(Limits({"jitter": seen.measured + 1}))


@pytest.mark.parametrize("keys", [{9: 0, 10: 0.25, 11: 0}, {9: 0, 10: 0.25, 11: 0.25, 12: 0}, {9: 0, 10: 0.25}])
def test_a_pop_is_put_down_to_the_carrier_that_jumps(keys, complaints):
    glitching_cape(keys)
    pop = complaints()["pop"]
    assert (pop.frame, pop.details["carrier"], pop.details["bad_frames"]) == (10, "Wearer", [[10, 10]])
    assert pop.measured == pytest.approx(250, rel=0.2)


def test_a_jump_at_a_cut_is_not_seen(complaints):
    glitching_cape({9: 0, 10: 0.25})
    scene = bpy.context.scene
    for frame, camera in ((1, scene.camera), (10, add("Close", scene.camera.data, (0, 0, 5)))):
        scene.timeline_markers.new("Cut", frame=frame).camera = camera
    assert "pop" not in complaints()


def test_node_cloth_that_jumps_by_itself_has_no_carrier_to_blame(complaints):
    takes.stage(16)
    drape = takes.stepped(takes.sheet("Drape", (0, 0, 1)))
    push = drape.modifiers["Step"].node_group.nodes["Vector Math"].inputs[2]
    key(push, "default_value", {7: 0, 8: 0.1, 9: -0.1, 10: 0}, index=2)
    pop = complaints()["pop"]
    assert (pop.frame, pop.details["carrier"], pop.measured) == (8, None, pytest.approx(100))


def test_a_cape_whose_pins_are_lost_falls_off(complaints):
    takes.cape(frames=24).vertex_groups["Pins"].remove(range(81))
    assert "falls off" in complaints()["runaway"].cause


def test_a_cloth_dropped_from_a_parent_that_stands_still_is_meant_to_fall(complaints):
    takes.stage(30)
    takes.clothed(takes.sheet("Leaf", (0, 0, 1), 0.2, 3)).parent = add("Set")
    assert complaints() == {}


@pytest.mark.parametrize("others", [{}, {"ram": 0.2}, {"blast": 10}])
def test_overlapping_bricks_spring_apart(others, complaints):
    takes.wall(frames=6, brick=1.2, **others)
    runaway = complaints()["runaway"]
    assert (runaway.status, runaway.unit, runaway.details["bad_frames"]) == ("warning", "m/s", [[2, 6]])
    assert "starts in Brick" in runaway.cause
    assert len(runaway.details["coloured"].triangles) >= 24


def test_overlapping_bricks_that_are_let_go_later_spring_apart_then(complaints):
    takes.wall(frames=10, brick=1.2)
    for brick in (each for each in bpy.data.objects if each.name.startswith("Brick")):
        key(brick.rigid_body, "kinematic", {1: True, 6: False})
    assert complaints()["runaway"].details["bad_frames"][0][0] in (6, 7)


def test_bodies_that_come_out_of_a_pre_roll_do_not_spring(tmp_path):
    takes.wall(frames=6, brick=1.001)
    bpy.data.objects["Ground"].location.z -= 50
    bpy.context.scene.rigidbody_world.point_cache.frame_start = -40
    report = stagecheck.validate(save(tmp_path / "shot.blend"))
    assert {each.status for each in report.findings if each.check == "runaway"} == {"passed"}


def test_bodies_that_fall_side_by_side_in_a_fast_world_do_not_spring(complaints):
    takes.wall(frames=6)
    bpy.data.objects["Ground"].location.z -= 50
    bpy.context.scene.rigidbody_world.time_scale = 3
    assert complaints() == {}


@pytest.mark.parametrize("is_fabric", [True, False])
@pytest.mark.parametrize(("growth", "status"), [(0.25, "warning"), (1, "refused")])
def test_nodes_that_feed_on_their_result_blow_up(is_fabric, growth, status, complaints):
    takes.stage(18)
    sparks = takes.sheet("Sparks", (0, 0, 1), cuts=2)
    if not is_fabric:
        sparks.data.clear_geometry()
        sparks.data.from_pydata([(1, 0, 0), (0, 1, 0)], [], [])
    takes.stepped(sparks, growth=growth)
    assert complaints()["runaway"].status == status


def test_particles_that_start_crammed_together_blow_up(complaints):
    drops = takes.rain(frames=8, size=0.02).particle_systems[0].settings
    drops.physics_type, drops.frame_end, drops.mass = "FLUID", 1, 0.001
    drops.fluid.stiffness = drops.fluid.repulsion = 100
    assert "blows up" in complaints()["runaway"].cause


@pytest.mark.parametrize(("lifetime", "bad_frames"), [(0, [[1, 12]]), (2, [[3, 12]]), (8, None)])
def test_points_that_die_at_once_leave_it_empty(lifetime, bad_frames, complaints):
    takes.stage(12)
    takes.stepped(takes.sheet("Sparks", (0, 0, 1)), lifetime=lifetime)
    empty = complaints().get("empty")
    assert (empty and empty.details["bad_frames"]) == bad_frames


def test_particles_that_are_gone_before_the_show_leave_it_empty(complaints):
    takes.rain(frames=20, lifetime=2)
    bpy.context.scene.frame_start = 16
    assert "no particles on any frame" in complaints()["empty"].cause


def test_strands_that_grow_are_named(complaints):
    takes.groom(growth=0.05)
    assert complaints(Limits({"hair_roots": 1000}))["hair"].measured == pytest.approx(100 * (1.05**11 - 1), rel=1e-3)


def test_a_groom_that_its_head_leaves_behind_is_named(complaints):
    hair = takes.groom()
    hair.parent, hair.location = None, (0, 0, 1)
    roots = complaints()["hair"]
    assert (roots.measured, roots.unit) == (pytest.approx(500, abs=0.1), "mm")
    assert len(roots.details["coloured"].triangles)


@cache_kinds.needs_dynamics
def test_blenders_own_node_cloth_and_hair_are_followed(complaints):
    takes.stage(16)
    cache_kinds.node_cloth(), cache_kinds.node_hair()
    assert complaints() == {}
    key(bpy.data.objects["Head"], "delta_location", {7: 0, 8: 0.2, 9: 0}, index=0)
    pop = complaints()["pop"]
    assert (pop.subject, pop.details["carrier"]) == ("Locks", "Head")


def test_one_vertex_among_many_is_seen_on_any_frame():
    random = np.random.default_rng(1)
    time = np.arange(40 + 2 * MARGIN)[:, None, None]
    smooth = np.sin(time / random.uniform(3, 9, (3000, 3)) + random.uniform(0, 7, (3000, 3))) / 10 + time / 2
    assert trembling(smooth).max() < 1e-3
    assert jumps(smooth).max() < 1e-3
    for frame, point in random.integers((40, 3000), size=(5, 2)):
        spoiled = smooth.copy()
        spoiled[MARGIN + frame, point, 0] += 0.5
        assert np.argwhere(jumps(spoiled) > 0.4).tolist() == [[frame, point]]
        spoiled[:, point] = smooth[:, point]
        spoiled[::2, point, 2] += 0.1
        assert trembling(spoiled)[frame, point] == pytest.approx(0.1, rel=0.1)
