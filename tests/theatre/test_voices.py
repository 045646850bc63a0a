import json
import sys

import numpy as np
import pytest
import soundfile
from books import ADA, book_of, cue
from sounds import RATE, silence, tone, write

from stagecheck import BadInput, finish
from stagecheck.production.sound.measuring import measure_sound
from stagecheck.theatre.music.steps import make_music, mix_path

MUSIC = cue(0, "music", 6, file="music.wav")
SPEAKER = """\
import math, struct, sys, wave
open("said.txt", "w", encoding="utf-8").write(sys.argv[2])
with wave.open(sys.argv[1], "wb") as file:
    file.setparams((1, 2, 22050, 0, "NONE", ""))
    file.writeframes(b"".join(struct.pack("<h", int(9000 * math.sin(n / 4))) for n in range(6000)))
"""


def line(duration=2, **keys):
    return cue(2, "line", duration, who="Ada", text="Hello", **{"voice": "voice.wav", **keys})


@pytest.fixture
def mixed(tmp_path):
    """Each source is a tone of its own pitch, so that the mix can be taken apart again."""
    write(tmp_path / "music.wav", tone(-6, 6, hertz=800))
    write(tmp_path / "voice.wav", np.vstack([tone(-35, 1.5, 1, hertz=700), silence(3, 1)]))
    write(tmp_path / "knock.wav", tone(-30, 0.2, hertz=900))

    def mix(*cues, head=ADA, commands=False):
        return finish(make_music(book_of(cues, head, 6, tmp_path), tmp_path / "play.blend", commands=commands))

    return mix


def level_db(folder, hertz, at):
    samples = soundfile.read(mix_path(folder / "play.blend"), RATE // 10, round(at * RATE))[0][:, 0]
    return 20 * np.log10(np.abs(np.fft.rfft(samples))[hertz // 10])


def test_music_dips_under_a_voice_by_what_the_report_says(mixed, tmp_path):
    report = mixed(MUSIC, line(), cue(4.5, "sound", 1, file="knock.wav", gain=-6))
    [voice] = (each for each in report.findings if each.check == "voice")
    before, under, after = (level_db(tmp_path, 800, at) for at in (1, 2.5, 5))
    assert report.status == "passed" and (before - under, after) == pytest.approx((12, before), abs=0.1)
    assert voice.measured == pytest.approx(level_db(tmp_path, 700, 2.5) - under, abs=0.3)
    # It fills half of the 400 ms by which it is levelled.
    assert level_db(tmp_path, 900, 4.55) - before == pytest.approx(-6 + 3, abs=0.3)


@pytest.mark.parametrize(
    "cues",
    [[{**MUSIC, "dip": 2}, line()], [MUSIC, line(gain=-8)], [line(), cue(2, "sound", 2, file="music.wav")]],
)
def test_a_drowned_voice_is_refused(mixed, cues):
    [refusal] = mixed(*cues).refusals
    assert (refusal.check, refusal.owner) == ("voice", "Ada") and refusal.measured < 5


def test_a_voice_that_outlasts_its_line_is_refused_with_a_duration_that_passes(mixed):
    [refusal] = mixed(line(1)).refusals
    assert refusal.check == "voice_length" and refusal.details["retime"]["duration"] == pytest.approx(1.5, abs=0.06)
    assert not mixed(line(**refusal.details["retime"])).refusals


def test_a_silent_voice_is_refused(mixed, tmp_path):
    write(tmp_path / "voice.wav", silence(1))
    assert "silent" in mixed(MUSIC, line()).refusals[0].cause


def test_the_casts_generator_gets_the_words_untouched_and_only_with_commands(mixed, tmp_path):
    (tmp_path / "speak.py").write_text(SPEAKER)
    head = f"cast.Ada = {{ at = [0, 0], voice = {json.dumps([sys.executable, 'speak.py', '{output}', '{text}'])} }}"
    spoken = cue(1, "line", 2, who="Ada", text='Oh; {output} {seconds} $HOME "é"')
    with pytest.raises(BadInput, match="--commands"):
        mixed(spoken, head=head)
    report = mixed(MUSIC, spoken, head=head, commands=True)
    assert {each.status for each in report.findings} == {"passed"}
    assert (tmp_path / "said.txt").read_text(encoding="utf-8") == spoken["text"]


@pytest.mark.parametrize(("click_db", "status"), [(-19, "passed"), (-4, "refused")])
def test_a_voices_peaks_are_limited_by_up_to_6_db(mixed, tmp_path, click_db, status):
    voice = tone(-35, 1.5, 1, hertz=700)
    voice[RATE // 2 : RATE // 2 + 30] *= 10 ** ((click_db + 35) / 20)
    write(tmp_path / "voice.wav", voice)
    report = mixed(line())
    assert report.status == status, report.refusals
    if status == "passed":
        figures = finish(measure_sound(mix_path(tmp_path / "play.blend"))).figures
        assert figures.integrated_lufs == pytest.approx(-18, abs=0.3) and -2.5 < figures.true_peak_dbtp <= -1
    else:
        assert report.refusals[0].cause.startswith("Gain alone cannot bring the play's mix")
