import bpy
import pytest
from stages import add, bake_by_hand, block, curtain, draw, move, new_scene, save

import stagecheck
from stagecheck.cache_io.fingerprint import fingerprints
from stagecheck.scene.simulations import simulations_of


def stage():
    """A curtain with a collider, a wind and a lamp."""
    scene = new_scene()
    draw(curtain(), 3, 12)
    ball = block("Ball", (0, -0.5, 0.5), 0.4)
    ball.modifiers.new("Collision", "COLLISION")
    move(ball, 0.7, 10, 20, "delta_location", index=1)
    bpy.ops.object.effector_add(type="WIND", rotation=(1.5, 0, 0))
    add("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    return scene


def named(name):
    return bpy.data.objects[name]


def inputs():
    return fingerprints(bpy.context.scene, simulations_of(bpy.context.scene))["Curtain"].inputs


EDITS = {
    "rest mesh": lambda: setattr(named("Curtain").data.vertices[0], "co", (-1, 0.1, 0)),
    "settings": lambda: setattr(named("Curtain").modifiers["Cloth"].settings, "mass", 2),
    "carrier Curtain Traveller": lambda: draw(named("Curtain"), 3, 13),
    "collider Ball": lambda: move(named("Ball"), 0.7, 10, 21, "delta_location", index=1),
    "field Wind": lambda: setattr(named("Wind").field, "strength", 50),
    "gravity": lambda: setattr(bpy.context.scene, "gravity", (0, 0, -3)),
    "frame rate": lambda: setattr(bpy.context.scene.render, "fps", 30),
    "scale": lambda: setattr(named("Curtain"), "scale", (2, 1, 1)),
    "earlier modifiers": lambda: setattr(named("Curtain").modifiers["Hook"], "strength", 0.5),
}


@pytest.mark.parametrize("name", EDITS)
def test_fingerprint_names_the_input_that_changed(name):
    stage()
    before = inputs()
    EDITS[name]()
    assert {key for key, value in inputs().items() if before[key] != value} == {name}


def test_unrelated_edits_and_reopening_leave_the_fingerprint_alone(tmp_path):
    scene = stage()
    before = inputs()
    named("Lamp").data.energy = 5
    move(scene.camera, 2, 1, 24)
    block("Chair")
    named("Curtain").data.materials.append(bpy.data.materials.new("Velvet"))
    named("Curtain").modifiers.new("Thickness", "SOLIDIFY")
    named("Ball").select_set(True)
    named("Ball").hide_viewport = True
    bake_by_hand()
    scene.frame_set(17)
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "shot.blend")))
    assert inputs() == before


def stale(report):
    return next(each for each in report.findings if each.check == "stale_bake")


def test_bake_without_pins_goes_stale_only_by_what_moves_it(tmp_path):
    stage()
    named("Curtain").modifiers["Cloth"].settings.vertex_group_mass = ""
    stagecheck.bake(shot := save(tmp_path / "shot.blend"), shot)

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    named("Ball").name = "Globe"
    harmless = stale(stagecheck.validate(save(shot)))
    assert (harmless.status, harmless.measured, harmless.details["frames_compared"]) == ("passed", 0, 24)

    named("Globe").name = "Ball"
    EDITS["field Wind"]()
    refused = stale(stagecheck.validate(save(shot)))
    assert refused.status == "refused"
    assert "Changed since it was baked: field Wind." in refused.cause


def late_gust(scene):
    for frame, scene.gravity.y in ((30, 0), (31, 9)):
        scene.keyframe_insert("gravity", frame=frame)


def large_curtain():
    scene = new_scene(34)
    cloth = curtain(cuts=45).modifiers["Cloth"]
    cloth.collision_settings.use_collision = False
    cloth.settings.quality, cloth.settings.compression_stiffness, cloth.settings.tension_stiffness = 1, 0.1, 0.1
    return scene


@pytest.mark.slow
def test_late_change_to_a_large_foreign_bake_is_refused_and_a_quick_check_does_not_pass_it(cli, tmp_path):
    scene = large_curtain()
    bake_by_hand()
    late_gust(scene)
    shot = save(tmp_path / "shot.blend")
    (quick,) = cli("commit", shot, "--quick").findings(check="stale_bake")
    assert (quick["status"], quick["details"]["frames_compared"]) == ("not_measured", 24)
    assert cli("commit", shot).findings(check="stale_bake", status="refused")[0]["frame"] > 30


def test_comparison_is_paid_once_though_the_run_is_refused_for_something_else(tmp_path):
    new_scene(12).camera = None
    draw(curtain(), 3, 9)
    bake_by_hand()
    shot = save(tmp_path / "shot.blend")
    refused, accepted = stagecheck.commit(shot, strict=True), stagecheck.commit(shot)
    assert refused.refusals and accepted.version
    assert [(stale(each).status, stale(each).details["by_record"]) for each in (refused, accepted)] == [
        ("passed", False),
        ("passed", True),
    ]
