"""The planner and the music take a project's limits and waivers, as the commit does."""

import numpy as np
import pytest
import soundfile
from books import ADA, WELL, book_of, book_text, cue

from stagecheck import finish
from stagecheck.production.sound.measuring import measure_sound
from stagecheck.theatre.music.steps import MIX, make_music, mix_path
from stagecheck.theatre.plan import check_book

WALK = [cue(0, "walk", 2.5, to=[-0.7, 0])]


def waivers(check, *subjects):
    return "".join(f'[[waiver]]\ncheck = "{check}"\nsubject = "{each}"\nreason = "Meant"\n' for each in subjects)


def planned(folder, project, cues, head=ADA):
    (folder / "stagecheck.toml").write_text(project)
    return check_book(book_of(cues, head, folder=folder))


def test_a_tighter_joint_gap_refuses_the_book_and_its_timing_passes(tmp_path):
    assert not planned(tmp_path, "", WALK).refusals
    report = planned(tmp_path, "limits.joint_gap = 1", WALK)
    [refusal] = report.refusals
    assert (refusal.check, refusal.limit, report.details["limits"]["scene"]) == (
        "predicted_gap",
        0.95,
        {"joint_gap": 1},
    )
    assert not planned(tmp_path, "limits.joint_gap = 1", [WALK[0] | refusal.details["retime"]]).refusals


def test_a_waived_joint_passes_the_planner_and_the_commit_of_the_same_project(tmp_path, cli):
    (book := tmp_path / "walk.toml").write_text(book_text(WALK, duration=2.5))
    (out := tmp_path / "project").mkdir()
    (out / "stagecheck.toml").write_text(project := 'subjects."Ada.Waist".joint_gap = 1\n')
    assert cli("play", book, "--check").exit_status == 0
    assert cli("play", book, "--check", "-o", out).exit_status == 1
    (out / "stagecheck.toml").write_text(project + waivers("joint_gap", "Ada.Waist"))
    outcome = cli("play", book, "-o", out, "--no-film")
    waived = {(each["check"], each["subject"]) for each in outcome.report["findings"] if "waiver" in each["details"]}
    assert (outcome.exit_status, waived) == (0, {("predicted_gap", "Ada.Waist"), ("joint_gap", "Ada.Waist")})


def test_a_route_takes_the_projects_clearance_and_needs_a_waiver_for_both(tmp_path):
    def refused(project):
        return [each.check for each in planned(tmp_path, project, [], f"{ADA}\n{WELL}").refusals]

    wide = "limits.route = 2000\n"
    assert (refused(""), refused(wide), refused(wide + waivers("route", "Ada.Body"))) == ([], ["route"], ["route"])
    assert not refused(wide + waivers("route", "Ada.Body", "well.Cart"))


def test_a_touch_takes_the_projects_limit_and_waiver(tmp_path):
    def refused(project):
        cues = [cue(0, "touch", 2, target="well.handle")]
        return "reach" in [each.check for each in planned(tmp_path, project, cues, f"{ADA}\n{WELL}").refusals]

    assert refused("") and not refused("limits.touch = 5000")
    assert not refused(waivers("touch", "Ada.Touch at 2 s, right hand"))


def test_the_music_is_mixed_to_the_projects_limits_for_the_mix(tmp_path):
    (tmp_path / "stagecheck.toml").write_text(f'[subjects."{MIX}"]\nloudness = -29\nloudness_floor = -31')
    scene = tmp_path / "play.blend"
    assert not finish(make_music(book_of([cue(0, "music", 2, tune="march")], duration=2), scene)).refusals
    assert finish(measure_sound(mix_path(scene))).figures.integrated_lufs == pytest.approx(-30, abs=0.1)


def test_music_that_cannot_reach_its_loudness_is_mixed_only_with_a_waiver(tmp_path):
    hum = 0.001 * np.sin(np.arange(96_000) / 10)
    hum[30_000] = 0.9
    soundfile.write(tmp_path / "click.wav", hum, 48_000)
    book = book_of([cue(0, "music", 2, file="click.wav")], duration=2, folder=tmp_path)
    assert finish(make_music(book, tmp_path / "play.blend")).refusals
    (tmp_path / "stagecheck.toml").write_text(waivers("loudness", MIX))
    assert not finish(make_music(book, tmp_path / "play.blend")).refusals
