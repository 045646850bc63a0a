"""Owners of an ordinary scene: two rods that each carry a body, and a lamp."""

import bpy
import pytest

import stagecheck
from stagecheck import BadInput
from stagecheck.core.locks import locked
from stagecheck.operators.state import state
from stagecheck.production.proposals.inbox import Inbox
from stagecheck.production.store.store import Store

HALF_OF_TOO_FAR = 0.13
OWNERS = (
    'format = 1\n[owners]\nAnn = ["Hero.*"]\nBen = ["Dog.*"]\n"Cléo" = ["Lamp"]\nDev = ["Lamp", "Hero.*"]\nEve = []\n'
)


def carry(name, metres):
    rod = bpy.data.objects[f"{name}.Rod"]
    for frame, x in ((2, 0), (12, metres)):
        rod.location.x = x
        rod.keyframe_insert("location", index=0, frame=frame)


def dim(watts):
    lamp = bpy.data.objects["Lamp"].data
    lamp.energy = watts
    lamp.keyframe_insert("energy", frame=5)


@pytest.fixture
def shot(scene, tmp_path):
    scene.frame_end = 12
    for y, name in enumerate(("Hero", "Dog")):
        for part, z in (("Rod", 0), ("Body", 0.5)):
            bpy.ops.mesh.primitive_cube_add(size=0.2, location=(0, y, z))
            bpy.ops.rigidbody.object_add()
            bpy.context.object.name, bpy.context.object.rigid_body.kinematic = f"{name}.{part}", part == "Rod"
        bpy.ops.object.empty_add(location=(0, y, 0.25))
        bpy.ops.rigidbody.constraint_add(type="FIXED")
        bpy.context.object.name, joint = f"{name}.Waist", bpy.context.object.rigid_body_constraint
        joint.object1, joint.object2 = (bpy.data.objects[f"{name}.{part}"] for part in ("Rod", "Body"))
        carry(name, 0.05)
    bpy.ops.object.light_add()
    bpy.context.object.name, scene.rigidbody_world.point_cache.frame_end = "Lamp", 12
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    (tmp_path / "shot.owners.toml").write_text(OWNERS, encoding="utf-8")
    assert stagecheck.commit(tmp_path / "shot.blend").version == "v0001"
    return tmp_path / "shot.blend"


def propose(shot, owner, edit, base="v0001"):
    """As an artist does: open a copy of the first version, change it, and press the button."""
    bpy.ops.wm.open_mainfile(filepath=str(Store.beside(shot).blend(base)))
    bpy.context.scene.frame_set(7)
    edit()
    settings = bpy.context.scene.stagecheck_theatre
    settings.shared, settings.owner, settings.base = str(shot), owner, base
    bpy.ops.stagecheck.propose()


def test_the_writer_merges_what_it_can_and_answers_every_owner(shot, addon, cli):
    inbox = Inbox(shot)

    def overreach():
        carry("Dog", 0.01)
        bpy.data.objects["Lamp"].location.z = 3

    propose(shot, "Ann", lambda: carry("Hero", -0.1))
    propose(shot, "Ben", lambda: carry("Dog", 1.0))
    propose(shot, "Cléo", lambda: dim(3))
    propose(shot, "Dev", lambda: dim(7))
    propose(shot, "Eve", overreach)
    _bad_requests_are_named(shot, cli)

    late = cli("merge", shot, "--deadline", 0.01)
    assert (late.exit_status, late.report["version"]) == (1, None)
    assert {each["status"] for each in late.findings(check="deadline", owner="Ann")} == {"not_measured"}

    outcome = cli("merge", shot)
    states = {each["owner"]: (each["state"], each["version"]) for each in outcome.report["owners"]}
    refused, accepted = ("refused", None), ("accepted", "v0002")
    assert states == {"Ann": accepted, "Ben": refused, "Cléo": accepted, "Dev": refused, "Eve": refused}
    why = {owner: {(each.check, each.subject) for each in inbox.answer(owner).refusals} for owner in states}
    assert why["Ben"] == {("joint_gap", "Dog.Waist")} and why["Dev"] == {("conflict", "Lamp")}
    assert why["Eve"] == {("remit", "Dog.Rod"), ("remit", "Lamp")}
    seconds = [inbox.answer(owner).details["seconds"] for owner in ("Eve", "Ben", "Ann")]
    assert 0 < seconds[0] < seconds[1] < seconds[2]
    assert cli("merge", shot).report["owners"] == []

    bpy.ops.stagecheck.watch_owners()
    answers = state.file.answers
    assert answers["Ben"].details["state"] == "refused" and answers["Ann"].version == "v0002"
    bpy.ops.wm.open_mainfile(filepath=str(Store.beside(shot).blend("v0002")))
    bpy.context.scene.frame_set(12)
    places = [bpy.data.objects[f"{name}.Body"].matrix_world.translation.x for name in ("Hero", "Dog")]
    assert places == pytest.approx([-0.1, 0.05], abs=0.003) and bpy.data.objects["Lamp"].data.energy == 3


def _bad_requests_are_named(shot, cli):
    def message(owner, base="v0001"):
        outcome = cli("propose", shot, shot, "--owner", owner, "--base", base)
        assert outcome.exit_status == 2
        return outcome.report["message"]

    assert 'Did you mean "Ann"?' in message("Anne") and "cannot be an owner's name" in message("../Ann")
    assert "has no version v0009" in message("Ann", "v0009")
    with locked(Inbox(shot).folder / ".writer.lock"):
        assert "Another writer" in cli("merge", shot).report["message"]
    with pytest.raises(BadInput, match="no accepted version"):
        Inbox.of(shot.with_name("other.blend"))


@pytest.mark.slow
def test_of_two_that_fail_only_together_the_earlier_wins_whoever_is_blamed(shot, addon, cli):
    """The dog's rod is carried by a rod of the hero's, so their speeds add up, and it is the dog's joint that opens."""
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    bpy.ops.object.empty_add()
    bpy.context.object.name, bpy.data.objects["Dog.Rod"].parent = "Hero.Lead.Rod", bpy.context.object
    bpy.ops.wm.save_mainfile()
    base = stagecheck.commit(shot).version
    propose(shot, "Ann", lambda: carry("Hero.Lead", HALF_OF_TOO_FAR), base)
    propose(shot, "Ben", lambda: carry("Dog", HALF_OF_TOO_FAR), base)

    outcome = cli("merge", shot)
    assert {each["owner"]: each["state"] for each in outcome.report["owners"]} == {"Ann": "accepted", "Ben": "refused"}
    assert [each.subject for each in Inbox(shot).answer("Ben").refusals] == ["Dog.Waist"]

    propose(shot, "Dev", lambda: carry("Hero.Lead", 1.0), "v0003")
    cli("merge", shot)
    [theirs] = [each for each in Inbox(shot).answer("Dev").refusals if each.subject == "Dog.Waist"]
    assert theirs.cause.startswith("With the new keys of Hero.Lead.Rod") and "keys of Hero.Lead.Rod" in theirs.fix
