"""The files that users bring, whole and broken."""

import numpy as np
import pytest
import soundfile
from sounds import RATE, ffmpeg, ffmpeg_figures, music, needs_ffmpeg, silence, tone, write

from stagecheck import finish
from stagecheck.checks.sound.measuring import measure_file
from stagecheck.scene.decoding import decode


def measure(path):
    return finish(measure_file(path, decode))


def encoded(folder, samples, name, *options):
    ffmpeg("-i", write(folder / "source.wav", samples), *options, folder / name)
    return folder / name


@pytest.mark.parametrize(
    ("name", "container", "subtype"),
    [
        *[("a.wav", "WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")],
        ("a.wav", "RF64", "PCM_24"),
        ("Thème d'été.FLAC", "FLAC", "PCM_24"),
        ("a.aiff", "AIFF", "PCM_16"),
        ("misnamed.mp3", "WAV", "PCM_16"),
        ("misnamed.raw", "WAV", "PCM_16"),
    ],
)
def test_lossless_files_read_their_level(tmp_path, name, container, subtype):
    sound = measure(write(tmp_path / name, tone(-9, 1, hertz=997), subtype=subtype, format=container))
    assert sound.result == "measured"
    assert sound.figures.integrated_lufs == pytest.approx(-9, abs=0.05)


def test_float_over_full_scale_is_read_as_it_is(tmp_path):
    figures = measure(write(tmp_path / "hot.wav", tone(10, 1))).figures
    assert (figures.integrated_lufs, figures.true_peak_dbtp) == pytest.approx((10, 10), abs=0.05)
    assert figures.over_samples > 0


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "channels", "options"),
    [
        ("mono.flac", 1, ["-ar", 8000]),
        ("fast.wav", 2, ["-ar", 192000, "-c:a", "pcm_s24le"]),
        ("a.mp3", 2, ["-ar", 44100]),
        ("no frame count.mp3", 2, ["-q:a", 2, "-write_xing", 0]),
        ("piped.flac", 2, ["-seekable", 0]),
        ("piped.wav", 2, ["-seekable", 0]),
        ("2.1.wav", 3, ["-af", "channelmap=channel_layout=2.1"]),
        ("2.1.flac", 3, ["-af", "channelmap=channel_layout=2.1"]),
        ("quad.wav", 4, ["-af", "channelmap=channel_layout=quad"]),
        ("5.1.flac", 6, []),
        ("5.1.ogg", 6, []),
        ("5.1.opus", 6, []),
        ("5.1.m4a", 6, []),
        ("a.aac", 2, []),
        ("movie.mp4", 2, ["-f", "lavfi", "-i", "color=s=32x32:d=4"]),
        ("movie.mkv", 2, ["-f", "lavfi", "-i", "color=s=32x32:d=4", "-c:a", "ac3"]),
    ],
)
def test_agrees_with_ffmpeg(tmp_path, name, channels, options):
    path = encoded(tmp_path, music(4, channels), name, *options)
    lufs, _, dbtp = ffmpeg_figures(path)
    sound = measure(path)
    assert sound.result == "measured", sound.detail
    assert sound.figures.seconds == pytest.approx(4, abs=0.06)
    assert sound.figures.integrated_lufs == pytest.approx(lufs, abs=0.1)
    assert sound.figures.true_peak_dbtp == pytest.approx(dbtp, abs=0.3)


def test_blenders_decoder_neither_clips_nor_pads(tmp_path):
    samples = 8 * music(0.51)
    finish(decode(write(tmp_path / "hot.wav", samples), tmp_path / "decoded.wav"))
    assert np.array_equal(soundfile.read(tmp_path / "decoded.wav", dtype="float32")[0], samples)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "a.flac", "a.ogg", "a.opus", "a.mp3", "a.m4a", "a.mkv", "a.avi"])
def test_a_file_cut_short_is_truncated(tmp_path, name):
    path = encoded(tmp_path, music(3), name)
    assert measure(path).result == "measured"
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert measure(path).result == "truncated"


def test_rf64_cut_short_is_truncated_and_keeps_the_figures_of_what_is_there(tmp_path):
    path = write(tmp_path / "a.wav", tone(-20, 2), format="RF64")
    path.write_bytes(path.read_bytes()[: -RATE * 8])
    sound = measure(path)
    assert (sound.result, sound.figures.seconds) == ("truncated", 1)


@pytest.mark.parametrize(
    ("samples", "rate", "result"),
    [
        (silence(1), RATE, "silent"),
        (tone(-80, 1), RATE, "silent"),
        (tone(-20, 0.399), RATE, "too_short"),
        (tone(-20, 0.4), RATE, "measured"),
        (silence(0), RATE, "too_short"),
        (np.vstack([tone(-20, 1), [[np.nan, np.inf]]]), RATE, "not_finite"),
        (tone(-20, 1, channels=9), RATE, "unsupported"),
        (tone(-20, 1), 2000, "unsupported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_awkward_signals_have_named_results(tmp_path, samples, rate, result):
    assert measure(write(tmp_path / "a.wav", samples, rate)).result == result


def test_damage_anywhere_in_a_header_gives_a_result_and_no_exception(tmp_path):
    whole = write(tmp_path / "a.wav", tone(-20, 0.01), format="WAVEX").read_bytes()
    for length in range(0, 120, 3):
        (tmp_path / "a.wav").write_bytes(whole[:length])
        assert measure(tmp_path / "a.wav").result in ("truncated", "undecodable")
