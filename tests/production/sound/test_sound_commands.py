import json
import sys

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly
from sounds import RATE, ffmpeg, music, needs_ffmpeg, silence, tone, write

from stagecheck import finish
from stagecheck.checks.sound.shaping import resampled
from stagecheck.cli import main
from stagecheck.production.sound.mixing import Act, mix_acts


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def statuses(outcome):
    return {finding["check"]: finding["status"] for finding in outcome.findings()}


def copier(pattern):
    """A generator that copies prepared takes."""
    return [sys.executable, "-S", "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])", pattern, "{output}"]


@pytest.mark.parametrize(
    ("level", "options", "exit_status", "loudness", "true_peak"),
    [
        (10, [], 1, "refused", "warning"),
        (-0.5, [], 0, "warning", "warning"),
        (-18, [], 0, "passed", "passed"),
        (-23.4, ["--target", "EBU-R128"], 0, "passed", "passed"),
        (-23.6, ["--target", "ebu-r128"], 1, "refused", "passed"),
        (-23.1, ["--target", "ebu-r128-2020"], 0, "passed", "passed"),
        (-23.4, ["--target", "ebu-r128-2020"], 1, "refused", "passed"),
        (-22.2, ["--target", "atsc-a85"], 0, "passed", "passed"),
        (-23, ["--target", "streaming"], 1, "refused", "passed"),
        (-18, ["--target", -16, "--tolerance", 2.5], 0, "passed", "passed"),
        (-18, ["--target", -18, "--true-peak", -19], 1, "passed", "refused"),
    ],
)
def test_targets(cli, level, options, exit_status, loudness, true_peak):
    outcome = cli("loudness", write("a.wav", tone(level, 1)), *options)
    assert outcome.exit_status == exit_status
    assert (statuses(outcome)["loudness"], statuses(outcome)["true_peak"]) == (loudness, true_peak)
    assert outcome.findings(check="loudness")[0]["measured"] == pytest.approx(level, abs=0.05)


@pytest.mark.parametrize(
    "options", [["--target", "loud"], ["--target", "nan"], ["--target", 23], ["--tolerance", 1], ["absent.wav"]]
)
def test_bad_requests_exit_2(cli, options):
    assert cli("loudness", write("a.wav", tone(-20, 1)), *options).exit_status == 2


def test_awkward_files_are_all_reported_in_strict_json_and_in_words(cli, capfd):
    write("silent.wav", silence(1))
    write("blip.wav", tone(-20, 0.1))
    write("nan.wav", tone(-20, 1) * np.nan)
    write("gap.wav", np.vstack([np.clip(tone(1, 0.01), -1, 1), silence(11), tone(-20, 1)]))
    outcome = cli("loudness", "silent.wav", "blip.wav", "nan.wav", "gap.wav")
    json.dumps(outcome.report, allow_nan=False)
    assert [sound["result"] for sound in outcome.report["sounds"]] == ["silent", "too_short", "not_finite", "measured"]
    loudness = [finding["status"] for finding in outcome.findings(check="loudness")]
    assert loudness == ["warning", "not_measured", "not_measured", "passed"]
    assert [finding["subject"] for finding in outcome.findings(status="refused")] == ["nan.wav"]
    assert {"clipping", "silence"} <= {each["check"] for each in outcome.findings(subject="gap.wav", status="warning")}
    assert cli("loudness", "silent.wav", "--target", -23).exit_status == 1
    assert main(["loudness", "silent.wav", "blip.wav", "nan.wav"]) == 1
    assert "nan.wav is corrupt" in capfd.readouterr().out


@needs_ffmpeg
def test_the_terminal_reads_aac_through_a_worker(cli, tmp_path):
    ffmpeg("-i", write("a.wav", tone(-20, 2)), "a.m4a")
    (tmp_path / "empty.wav").touch()
    outcome = cli("loudness", "a.m4a", "empty.wav")
    assert outcome.findings(check="loudness")[0]["measured"] == pytest.approx(-20, abs=0.2)
    assert [sound["result"] for sound in outcome.report["sounds"]] == ["measured", "undecodable"]


def test_listened_is_open_until_recorded_and_lapses_when_the_sound_changes(cli):
    write("a.wav", tone(-20, 1))
    assert statuses(cli("loudness", "a.wav"))["listened"] == "open"
    cli("loudness", "a.wav", "--listened-by", "mixer")
    assert statuses(cli("loudness", "a.wav"))["listened"] == "passed"
    write("a.wav", tone(-20, 1, hertz=1001))
    (lapsed,) = cli("loudness", "a.wav").findings(check="listened")
    assert lapsed["status"] == "open"
    assert "changed since" in lapsed["cause"]


def test_regenerating_stops_at_the_first_take_that_fits_and_keeps_every_figure(cli, tmp_path, capfd):
    for seed, level in ((7, 10), (9, -23), (10, -23)):
        write(f"take{seed}.wav", tone(level, 1))
    words = ["regenerate", "--json", "-o", "act.wav", "--target", "-23", "--seed", "7", "--", *copier("take{seed}.wav")]
    assert main(words) == 0
    attempts = json.loads((tmp_path / "act.wav.attempts/run001/attempts.json").read_text())["attempts"]
    assert attempts == json.loads(capfd.readouterr().out)["attempts"]
    assert [attempt["fits"] for attempt in attempts] == [False, False, True]
    assert attempts[0]["sound"]["figures"]["integrated_lufs"] == pytest.approx(10, abs=0.05)
    assert "exited with status 1" in attempts[1]["cause"]
    assert (tmp_path / "act.wav").read_bytes() == (tmp_path / "take9.wav").read_bytes()


def test_regenerating_gives_up_and_never_takes_an_earlier_runs_file(tmp_path, capfd):
    write("good.wav", tone(-23, 1))
    start = ["regenerate", "-o", "act.wav", "--attempts", "2", "--"]
    assert main([*start, *copier("good.wav")]) == 0
    assert main([*start, sys.executable, "-S", "-c", "pass", "{output}"]) == 1
    assert "wrote no file" in " ".join(capfd.readouterr().out.split())
    assert (tmp_path / "act.wav").read_bytes() == (tmp_path / "good.wav").read_bytes()
    assert len(list(tmp_path.glob("act.wav.attempts/run002/*.log"))) == 2
    assert main([*start, "no-such-generator", "{output}"]) == 2
    assert main([*start, sys.executable]) == 2


def test_acts_of_other_rates_and_layouts_keep_their_place_and_loudness(tmp_path):
    write("mono.flac", tone(-17, 2, channels=1, rate=44_100), 44_100, "PCM_24")
    write("stereo.wav", tone(-20, 3))
    acts = [Act("mono.flac", start=1), Act("stereo.wav", seconds=2, gain_db=-6, fade_out=1)]
    report = finish(mix_acts(acts, "show.wav", seconds=6))
    mix, rate = soundfile.read("show.wav")
    peaks = [np.abs(mix[round(at * RATE) :][:48]).max() for at in (0.9, 1.1, 2.9, 3.1, 4.5, 5.1)]
    assert (report.status, rate, mix.shape) == ("passed", RATE, (6 * RATE, 2))
    assert peaks == pytest.approx([0, 0.1, 0.1, 0.05, 0.025, 0], abs=0.001)


def test_a_broken_act_is_never_mixed_and_a_refused_mix_never_takes_the_name(cli, tmp_path):
    write("hot.wav", tone(10, 1))
    write("fine.wav", tone(-23, 1))
    assert cli("mix", "fine.wav", "hot.wav", "-o", "show.wav").findings(status="refused")[0]["subject"] == "hot.wav"
    doubled = cli("mix", "fine.wav", "fine.wav", "--starts", 0, 0, "-o", "show.wav", "--target", -23)
    assert doubled.findings(status="refused")[0]["measured"] == pytest.approx(-17, abs=0.05)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["fine.wav", "hot.wav", "show.refused.wav"]
    assert cli("mix", "fine.wav", "fine.wav", "-o", "show.wav", "--target", -23).exit_status == 0
    assert soundfile.info("show.wav").duration == 2


@pytest.mark.parametrize(("rate", "to_rate"), [(44_100, 48_000), (8_000, 192_000), (48_000, 44_100)])
def test_resampling_in_pieces_leaves_no_seams(rate, to_rate):
    samples = music(0.3, rate=rate)
    pieces = np.concatenate(list(resampled(np.array_split(samples, 13), rate, to_rate)))
    assert np.allclose(pieces, resample_poly(samples, to_rate, rate), atol=1e-6)


def test_normalising_writes_a_new_file_and_leaves_the_original(cli, tmp_path):
    before = write(tmp_path / "hot.wav", tone(10, 1)).read_bytes()
    outcome = cli("normalise", "hot.wav", "-o", "fixed.flac", "--target", "ebu-r128")
    assert outcome.report["gain_db"] == pytest.approx(-33, abs=0.05)
    assert cli("loudness", "fixed.flac", "--target", -23, "--tolerance", 0.02).exit_status == 0
    assert cli("normalise", "hot.wav", "-o", "./hot.wav", "--target", -23).exit_status == 2
    assert (tmp_path / "hot.wav").read_bytes() == before


def test_normalising_refuses_what_gain_cannot_cure(cli, tmp_path):
    spiky = tone(-30, 2)
    spiky[RATE] = 0.9
    write("spiky.wav", spiky)
    write("silent.wav", silence(1))
    for name, words in (("spiky.wav", "Gain alone cannot"), ("silent.wav", "no loudness")):
        assert words in cli("normalise", name, "-o", "out.wav", "--target", -14).findings(status="refused")[0]["cause"]
    assert len(list(tmp_path.iterdir())) == 2


def test_normalising_surround_ogg_keeps_each_channel_on_its_loudspeaker(cli):
    centre_only = np.zeros((RATE, 6), np.float32)
    centre_only[:, 1:2] = tone(-10, 1, channels=1)
    cli("normalise", write("a.ogg", centre_only, subtype="VORBIS"), "-o", "a.wav", "--target", -23)
    assert np.abs(soundfile.read("a.wav")[0]).max(axis=0).argmax() == 2


@pytest.mark.parametrize(
    "words",
    [("loudness", "b.wav"), ("mix", "a.wav", "-o", "b.wav"), ("regenerate", "-o", "b.wav", "--attempts", 1)],
    ids=lambda words: words[0],
)
def test_a_projects_limits_and_waivers_bind_unless_a_target_is_given(tmp_path, words):
    def exit_status(*options):
        return main([*map(str, (*words, *options)), *(["--", *copier("a.wav")] if "regenerate" in words else [])])

    write("a.wav", tone(-18, 1))
    write("b.wav", tone(-18, 1))
    (project := tmp_path / "stagecheck.toml").write_text("[limits]\nloudness = -22\n")
    assert (exit_status(), exit_status("--target", -18)) == (1, 0)
    project.write_text(project.read_text() + '[[waiver]]\ncheck = "loudness"\nsubject = "b.wav"\nreason = "A trailer"')
    assert exit_status() == 0


def test_normalise_aims_between_a_projects_two_limits(cli, tmp_path):
    words = ("normalise", write("a.wav", tone(-18, 1)), "-o", "b.wav")
    (tmp_path / "stagecheck.toml").write_text("[limits]\nloudness = -22\n")
    assert cli(*words).exit_status == 2
    (tmp_path / "stagecheck.toml").write_text("[limits]\nloudness = -22\nloudness_floor = -26\n")
    assert cli(*words).findings(check="loudness", status="passed")[0]["measured"] == pytest.approx(-24, abs=0.05)
