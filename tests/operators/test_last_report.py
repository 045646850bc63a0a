import bpy
import pytest
from stages import baked_curtain, block, draw, move, new_scene, puppet, save

import stagecheck
from stagecheck import Finding, Report
from stagecheck.operators.last_report import keep, shown
from stagecheck.operators.state import state
from stagecheck.panels.overlay import marks_at
from stagecheck.scene.settings.gate import limits_of

pytestmark = pytest.mark.usefixtures("addon")

GAP = Finding("joint_gap", "refused", "Hip", 13, 5.0, 3.0, "mm", "Hip opens.", details={"bodies": ["Rod", "Figure"]})


@pytest.fixture
def shot(tmp_path):
    new_scene()
    move(puppet(), 0.4, 5, 13)
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "shot.blend")))
    keep(Report((GAP,), attachments={"picture.svg": b"<svg/>"}))
    return tmp_path / "shot.blend"


def is_outdated():
    bpy.context.view_layer.update()
    return shown().is_outdated(bpy.context.scene)


def test_clicking_a_finding_plays_an_unbaked_scene_up_to_its_frame(shot):
    assert bpy.ops.stagecheck.show_finding(check="joint_gap", subject="Hip") == {"FINISHED"}
    assert bpy.context.scene.frame_current == 13
    assert bpy.data.objects["Figure"].matrix_world.translation.x == pytest.approx(0.4, abs=0.006)
    assert [each.name for each in bpy.context.selected_objects] == [bpy.context.active_object.name] == ["Hip"]
    assert not is_outdated()


@pytest.mark.parametrize(
    "edit",
    [
        lambda scene: setattr(scene.objects["Figure"].rigid_body, "mass", 5),
        lambda scene: setattr(scene.objects["Camera"].data, "lens", 20),
        lambda scene: setattr(scene.rigidbody_world, "substeps_per_frame", 20),
        lambda scene: scene.objects["Rod"].keyframe_insert("location", frame=30),
        lambda scene: stagecheck.set_limit(scene, "joint_gap", 9),
        lambda scene: block("Prop"),
    ],
)
def test_a_report_says_when_the_scene_has_changed(shot, edit):
    assert not is_outdated()
    edit(bpy.context.scene)
    assert is_outdated()


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_last_report_survives_reopening(shot, is_edited):
    if is_edited:
        bpy.data.objects["Figure"].location.y = 1
    save(shot)
    new_scene()
    assert shown() is None
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert (shown().report.findings, shown().report.attachments) == ((GAP,), {"picture.svg": b"<svg/>"})
    assert is_outdated() == is_edited


def test_a_waiver_needs_a_reason_and_stops_at_todays_figure(shot):
    with pytest.raises(RuntimeError, match="no reason"):
        bpy.ops.stagecheck.waive(check="joint_gap", subject="Hip", reason="  ")
    bpy.ops.stagecheck.waive(check="joint_gap", subject="Hip", reason="Off screen")
    (waiver,) = limits_of(bpy.context.scene).waivers
    assert waiver.covers(GAP) and waiver.up_to < 5.01 and not bpy.context.scene.stagecheck.limits


def test_the_report_is_saved_as_a_page_and_as_junit(shot):
    for format in ("HTML", "XML"):
        bpy.ops.stagecheck.save_report(filepath=str(shot.with_name("report")), format=format)
        assert "Hip opens." in shot.with_name(f"report.{format.lower()}").read_text()


def test_the_overlay_marks_the_joint_and_the_strayed_pin(tmp_path):
    baked_curtain(tmp_path / "shot.blend", 2, 9)
    draw(bpy.data.objects["Curtain"], 12, 22)
    move(puppet(), 0.4, 5, 13)
    with pytest.raises(RuntimeError, match="Refused"):
        bpy.ops.stagecheck.validate()
    bpy.ops.stagecheck.show_finding(check="joint_gap", subject="Hip")
    bpy.context.scene.frame_set(10)

    marks = {mark.finding.subject: mark for mark in marks_at(shown(), bpy.context.scene)}

    assert tuple(marks["Hip"].ends[0]) == pytest.approx((0.25, 0, 0.85), abs=1e-4)
    for mark, mm in ((marks["Hip"], 5), (marks["Curtain"], 600)):
        assert 1000 * (mark.ends[0] - mark.ends[1]).length == pytest.approx(mm, abs=0.1) == mark.value


def test_disabling_leaves_nothing_behind():
    def traces():
        handlers = [each for name in dir(bpy.app.handlers) if isinstance(each := getattr(bpy.app.handlers, name), list)]
        owners = (bpy.types.Scene, bpy.types.WindowManager, bpy.types.Object)
        names = [*dir(bpy.types), *(name for owner in owners for name in dir(owner))]
        names += [function.__module__ for event in handlers for function in event]
        return sorted(name for name in names if "stagecheck" in name.lower())

    enabled = traces()
    stagecheck.unregister()
    disabled = traces()
    stagecheck.register()
    assert enabled and disabled == [] and traces() == enabled


def test_loading_a_file_forgets_what_belonged_to_the_last_but_not_the_character(scene, addon):
    bpy.ops.stagecheck.turn_page(name="versions", page=3)
    state.file.book_summary, state.file.footing, state.cast = ["Hello"], Report(), Report()
    bpy.ops.wm.read_homefile(use_empty=True)
    assert (state.file.pages, state.file.book_summary, state.file.footing, state.cast) == ({}, [], None, Report())
    state.cast = None
