"""The judge goes by the rig, not by the proposal: each check is shown a real playback that breaks it."""

import numpy as np
import pytest
from footing.walkers import FLAT, camera, save, terrain, walker

from stagecheck import BadInput
from stagecheck.checks.footing.judge import judge
from stagecheck.core.limits import Limits
from stagecheck.core.progress import finish
from stagecheck.production.footing import jobs
from stagecheck.production.footing.evidence import Evidence
from stagecheck.production.footing.messages import ReopenMove
from stagecheck.production.footing.request import Request
from stagecheck.production.footing.search import Search
from stagecheck.scene.footing.reading import read_rig
from stagecheck.solvers.footing.problem import Correction

REQUEST = Request(move=(1, 0, 0))


def honest(body, feet):
    pass


def hovering(body, feet):
    body[:, 2] = feet[:, :, 2] = 0.0205


def just_low_enough(body, feet):
    body[:, 2] = feet[:, :, 2] = 0.0195


def skating(body, feet):
    feet[:, 0, 1] = np.arange(12) * 0.001


def popping(body, feet):
    body[6, 2] = -0.0215


def stretching(body, feet):
    body[:, 2] = 0.15


def straying(body, feet):
    body[:, 0] = feet[:, :, 0] = 0.99


def too_deep(body, feet):
    body[:, 1] = feet[:, :, 1] = 0.51


@pytest.mark.parametrize(
    ("fault", "check", "figure"),
    [
        (honest, None, None),
        (just_low_enough, None, None),
        (hovering, "support", 20.5),
        (skating, "foot_slide", 11),
        (popping, "correction_speed", 0.516),
        (stretching, "limb_length", 11),
        (straying, "placement", 10),
        (too_deep, "placement", 10),
    ],
)
def test_a_faulty_correction_is_refused_by_its_check(scene, fault, check, figure):
    rig = walker(12, drive="ik")
    for bone in rig.pose.bones:
        bone.ik_stretch = 0.1 if fault is stretching else 0
    terrain(FLAT)
    camera()
    correction = Correction.level(np.tile([1.0, 0, 0], (12, 1)), np.tile([1.0, 0, 0], (12, 2, 1)), 0)
    fault(correction.body, correction.feet)

    with read_rig(scene, REQUEST.choices) as reading:
        search = finish(Search.measure_source(reading, REQUEST))
        verdict = judge(search.problem.brief, search.problem.source, finish(search.replay(correction)), "live")

    refusals = [each for each in verdict.findings if each.status == "refused"]
    if check:
        assert max(each.measured for each in refusals if each.check == check) == pytest.approx(figure, rel=0.15)
    assert bool(refusals) == bool(check) == (verdict.row["frames_passed"] < 12)


def test_a_result_that_plays_differently_once_saved_is_refused(scene, tmp_path):
    rig = walker(6)
    terrain(FLAT)
    evidence = Evidence(tmp_path)
    proposed = finish(jobs.search_scene(scene, REQUEST, evidence, "unsaved", Limits())).proposed
    rig.delta_location.z = 0.0002
    job = ReopenMove(save(tmp_path / "saved.blend"), tmp_path, proposed, scripts=False)

    refusals = [each.to_json() for each in finish(jobs.reopen(job)) if each.status == "refused"]

    assert [(each["check"], round(each["measured"], 2)) for each in refusals] == [("replay", 0.2)]
    evidence.write("protocol", {**evidence.read("protocol"), "headroom": 2.0})
    with pytest.raises(BadInput, match="has changed since the search began"):
        finish(jobs.reopen(job))
