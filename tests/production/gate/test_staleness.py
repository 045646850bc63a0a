import tempfile
from pathlib import Path

import bpy
import cache_kinds as kinds
import pytest
from stages import add, bake_by_hand, block, body, cache_of, curtain, draw, move, new_scene, save

import stagecheck
from stagecheck import finish
from stagecheck.cache_io import resimulation
from stagecheck.cache_io.bake_record import from_json
from stagecheck.cache_io.fingerprint import fingerprints
from stagecheck.cache_io.journal import Shelf
from stagecheck.cache_io.provenance import outcome_of
from stagecheck.cache_io.save_as import open_at
from stagecheck.checks.catalogue import judge
from stagecheck.core.limits import Limits
from stagecheck.core.recording import RecordingWriter
from stagecheck.production.gate.audit import Evidence, audit
from stagecheck.production.gate.bake_plan import plan_bakes
from stagecheck.production.gate.options import WHOLE, Options
from stagecheck.scene.recorder import timeline_of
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
    assert [stale(each).status for each in (refused, accepted)] == ["passed", "passed"]
    assert [stale(each).details["by_record"] for each in (refused, accepted)] == [False, True]


@pytest.fixture
def audited(tmp_path):
    """Audits the open scene's first bake in this process, and opens the scene again."""

    def run(records=(), **options):
        shot, work = save(tmp_path / "shot.blend"), Path(tempfile.mkdtemp(dir=tmp_path))
        scene = open_at(shot, work / "candidate" / shot.name)
        bakes, limits = plan_bakes(scene, WHOLE).kept, Limits()
        evidence = Evidence(
            fingerprints(scene, bakes), records, tmp_path / "comparisons.json", False, Shelf(tmp_path, "shot", 9)
        )
        audits, _ = finish(audit(scene, bakes, evidence, limits, Options(**options), work))
        recording = RecordingWriter(work / "live", "live", timeline_of(scene)).close({"audits": audits})
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        finding = judge(recording, limits, ["stale_bake"])[0]
        return finding.status, finding.details["by_record"]

    return run


def test_quick_check_and_a_longer_show_leave_frames_to_compare(audited, monkeypatch):
    monkeypatch.setattr(resimulation, "_QUICK_POINT_FRAMES", 0)
    scene = new_scene(34)
    curtain(cuts=2)
    bake_by_hand()
    late_gust(scene)
    scene.frame_end = 28
    assert audited(quick=True) == ("not_measured", False)
    assert [audited(), audited(quick=True)] == [("passed", False), ("passed", True)]
    assert audited(resimulate=True) == ("passed", False)
    bpy.context.scene.frame_end = 34
    assert [audited(), audited()] == [("refused", False), ("refused", True)]


def test_record_of_a_sample_in_the_first_format_proves_nothing(audited, tmp_path):
    scene = new_scene(34)
    save(tmp_path / "shot.blend")
    cache_of(curtain(cuts=2)).use_disk_cache = True
    bake_by_hand()
    late_gust(scene)
    outcome = outcome_of(scene, simulations_of(scene)[0])
    old = {"inputs": inputs(), "outcome": outcome, "blender": bpy.app.version_string, "is_reusable": False}
    own, sampled = (from_json({"format": 1, "records": {"Curtain": {**old, "compared": n}}}) for n in (None, 24))
    assert [audited([own]), audited([sampled])] == [("passed", True), ("refused", False)]


def test_one_point_of_many_is_compared(audited):
    new_scene(3)
    sheet = curtain(cuts=70)
    sheet.modifiers["Cloth"].settings.quality = 1
    sheet.shape_key_add(name="Basis")
    bake_by_hand()
    pin = max(range(len(sheet.data.vertices)), key=lambda index: (sheet.data.vertices[index].co.z, index))
    sheet.data.shape_keys.key_blocks[0].data[pin].co.y = 0.002
    assert audited()[0] == "refused"


def test_bake_whose_inputs_have_no_fingerprint_is_paid_once_until_they_play_otherwise(audited):
    scene = new_scene(8)
    scene["reach"] = 0.2
    driver = curtain(cuts=2).modifiers["Hook"].object.driver_add("location", 0).driver
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path, driver.expression = "SCENE", scene, '["reach"]', "var * (frame > 5)"
    bake_by_hand()
    assert [audited(), audited()] == [("passed", False), ("passed", True)]
    bpy.context.scene["reach"] = 0.3
    assert audited() == ("refused", False)


def test_bake_with_a_step_is_compared_on_every_frame_that_it_stores(audited):
    new_scene(34)
    cache = block("Jelly").modifiers.new("Soft", "SOFT_BODY").point_cache
    named("Jelly").soft_body.use_goal, cache.frame_step, cache.frame_end = False, 3, 34
    bake_by_hand()
    assert audited()[0] == "passed"
    late_gust(bpy.context.scene)
    assert audited()[0] == "refused"


def test_rigid_bodies_in_memory_are_paid_once(audited):
    new_scene(12)
    body("Ball")
    bake_by_hand()
    assert [audited(), audited()] == [("passed", False), ("passed", True)]


@pytest.mark.parametrize("build", [kinds.soft_body, kinds.particles, kinds.hair, kinds.node_simulation, "bodies"])
def test_playing_its_inputs_spoils_no_kind_of_bake(audited, tmp_path, build):
    scene = new_scene(6)
    save(tmp_path / "shot.blend")
    scene.driver_add("gravity", 2).driver.expression = "-9"
    body("Ball") if build == "bodies" else build(tmp_path)
    kinds.bake_as_played() if build is kinds.hair else bake_by_hand()
    if build is kinds.node_simulation:
        kinds.bake_nodes()
    assert [audited(), audited()] == [("passed", False), ("passed", True)]
