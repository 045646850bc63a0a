import json
import sys

import pytest
import soundfile
from books import book_of, cue

from stagecheck import BadInput, finish
from stagecheck.production.sound.measuring import measure_sound
from stagecheck.theatre.music.music_box import RATE, compose
from stagecheck.theatre.music.steps import make_music, mix_path

# Its first attempt is far over full scale.
GENERATOR = """\
import sys, numpy, soundfile
wave = numpy.sin(numpy.arange(int(float(sys.argv[3]) * 48000)) / 10)
soundfile.write(sys.argv[1], wave * (5 if sys.argv[2] == "1" else 0.5), 48000, "FLOAT")
"""


def test_a_generator_runs_only_when_allowed_and_again_until_it_fits(tmp_path):
    (tmp_path / "tone.py").write_text(GENERATOR)
    soundfile.write(tmp_path / "Quiet Tune.wav", compose("lullaby", 3, seed=1) / 30, RATE)
    command = [sys.executable, "tone.py", "{output}", "{seed}", "{seconds}"]
    cues = [cue(0, "music", 2, command=command), cue(2, "music", 3, file="quiet tune.wav")]
    book, out = book_of(cues, "film.loudness = -23", duration=6, folder=tmp_path), tmp_path / "out"
    out.mkdir()
    with pytest.raises(BadInput, match="--commands"):
        make_music(book, out / "play.blend")

    assert finish(make_music(book, out / "play.blend", commands=True)).status == "passed"
    [attempts] = out.glob("play.music/*.attempts/*/attempts.json")
    assert [each["fits"] for each in json.loads(attempts.read_text())["attempts"]] == [False, True]
    mix = finish(measure_sound(mix_path(out / "play.blend"))).figures
    assert (mix.seconds, mix.integrated_lufs) == (6, pytest.approx(-23, abs=0.1))
    again = finish(make_music(book, out / "play.blend", commands=True))
    assert {step["status"] for step in again.details["steps"]} == {"skipped"}


def test_a_broken_sound_file_is_refused_and_not_mixed(tmp_path):
    (tmp_path / "tune.wav").write_text("not a sound")
    report = finish(
        make_music(book_of([cue(0, "music", 2, file="tune.wav")], folder=tmp_path), tmp_path / "play.blend")
    )
    assert "tune.wav" in report.refusals[0].cause and not mix_path(tmp_path / "play.blend").exists()


@pytest.mark.parametrize("seconds", [0.05, 2.2, 7])
def test_the_music_box_fills_any_length_and_repeats_itself(seconds):
    sound = compose("march", seconds, seed=4)
    assert sound.shape == (round(seconds * RATE), 2) and abs(sound).max() == pytest.approx(0.5)
    assert (sound == compose("march", seconds, seed=4)).all() and (sound != compose("march", seconds, seed=5)).any()
