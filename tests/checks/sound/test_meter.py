"""The EBU Tech 3341 and 3342 signals that can be made from their descriptions, at those documents' tolerances."""

from dataclasses import asdict

import numpy as np
import pyloudnorm
import pytest
from scipy.signal import resample_poly
from sounds import RATE, music, silence, tone

from stagecheck.checks.sound.channels import layout_of
from stagecheck.checks.sound.meter import Meter


def read(*parts, rate=RATE, block=50_000):
    samples = np.concatenate(parts)
    meter = Meter(rate, layout_of(samples.shape[1]))
    for start in range(0, len(samples), block):
        meter.feed(samples[start : start + block])
    return meter.figures()


def tones(*levels_and_seconds):
    return [tone(dbfs, seconds) for dbfs, seconds in levels_and_seconds]


def tapered(wave):
    ramp = np.minimum(np.arange(len(wave)), np.arange(len(wave))[::-1]) / (0.01 * RATE)
    return np.repeat((wave * np.minimum(ramp, 1))[:, None], 2, axis=1).astype(np.float32)


@pytest.mark.parametrize("level", [-23, -33])
def test_3341_cases_1_and_2_steady_tones(level):
    figures = read(tone(level, 20))
    readings = [figures.integrated_lufs, figures.short_term_max_lufs, figures.momentary_max_lufs]
    assert readings == pytest.approx([level] * 3, abs=0.1)


@pytest.mark.parametrize(
    "parts",
    [
        [(-36, 10), (-23, 60), (-36, 10)],
        [(-72, 10), (-36, 10), (-23, 60), (-36, 10), (-72, 10)],
        [(-26, 20), (-20, 20.1), (-26, 20)],
    ],
)
def test_3341_cases_3_to_5_gating(parts):
    assert read(*tones(*parts)).integrated_lufs == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize("levels", [(-28, -28, -24, -30, -30), (-28, -28, -24, 0, -30, -30)], ids=["5.0", "loud LFE"])
def test_3341_case_6_surround(levels):
    channels = np.hstack([tone(level, 20, channels=1) for level in levels])
    assert read(channels).integrated_lufs == pytest.approx(-23, abs=0.1)


def test_3341_cases_9_and_12_window_lengths():
    assert read(*tones((-20, 1.34), (-30, 1.66)) * 5).short_term_max_lufs == pytest.approx(-23, abs=0.1)
    assert read(*tones((-20, 0.18), (-30, 0.22)) * 25).momentary_max_lufs == pytest.approx(-23, abs=0.1)


def test_3341_cases_10_and_13_maxima_wherever_they_start():
    for i in range(20):
        assert read(silence(i * 0.15), tone(-23, 3), silence(1)).short_term_max_lufs == pytest.approx(-23, abs=0.1)
        assert read(silence(i * 0.02), tone(-23, 0.4), silence(1)).momentary_max_lufs == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize(
    ("figure", "seconds", "step"), [("short_term_max_lufs", 3, 0.15), ("momentary_max_lufs", 0.4, 0.02)]
)
def test_3341_cases_11_and_14_maxima_as_they_rise(figure, seconds, step):
    meter = Meter(RATE, layout_of(2))
    for i in range(20):
        for part in (silence(i * step), tone(-38 + i, seconds), silence(seconds - i * step)):
            meter.feed(part)
        assert getattr(meter.figures(), figure) == pytest.approx(-38 + i, abs=0.1)


@pytest.mark.parametrize(
    ("divisor", "amplitude", "degrees", "dbtp"),
    [(4, 0.5, 0, -6), (4, 0.5, 45, -6), (6, 0.5, 60, -6), (8, 0.5, 67.5, -6), (4, 1.41, 45, 3)],
)
def test_3341_cases_15_to_19_true_peak(divisor, amplitude, degrees, dbtp):
    wave = amplitude * np.sin(2 * np.pi * np.arange(RATE) / divisor + np.radians(degrees))
    assert dbtp - 0.4 <= read(tapered(wave)).true_peak_dbtp <= dbtp + 0.2


@pytest.mark.parametrize("offset", range(4))
def test_3341_cases_20_to_23_one_period_between_samples(offset):
    carrier = 0.5 * np.sin(2 * np.pi * np.arange(24 * 2000) / 24)
    fast = np.concatenate([carrier, np.sin(2 * np.pi * np.arange(16) / 16), carrier])
    figures = read(tapered(resample_poly(fast[offset:], 1, 4)))
    assert -0.4 <= figures.true_peak_dbtp <= 0.2
    assert figures.true_peak_at == pytest.approx(0.25, abs=0.002)


@pytest.mark.parametrize(
    ("levels", "range_lu"), [((-20, -30), 10), ((-20, -15), 5), ((-40, -20), 20), ((-50, -35, -20, -35, -50), 15)]
)
def test_3342_cases_1_to_4_loudness_range(levels, range_lu):
    assert read(*[tone(level, 20) for level in levels]).range_lu == pytest.approx(range_lu, abs=1)


@pytest.mark.parametrize(("seconds", "range_lu"), [(1, None), (2, 1.25), (5, 2), (30, 0)])
def test_3342_has_silence_follow_a_file_before_its_range_is_read(seconds, range_lu):
    """Of a 5 s tone's 36 windows, 15 reach into the silence. The fifth quietest holds 1.9 s of tone: 2 LU less."""
    assert read(tone(-20, seconds)).range_lu == (range_lu if range_lu is None else pytest.approx(range_lu, abs=0.25))


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100, 192_000])
def test_agrees_with_pyloudnorms_own_meter_at_any_rate(rate):
    samples = music(4, rate=rate)
    expected = pyloudnorm.Meter(rate, "DeMan").integrated_loudness(samples.astype(float))
    assert read(samples, rate=rate).integrated_lufs == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("block", [7, 31, 479, 4097])
def test_the_size_of_the_blocks_changes_nothing(block):
    samples = np.clip(8 * music(0.5, rate=11_025), -1, 1)
    whole, pieces = (asdict(read(samples, rate=11_025, block=size)) for size in (len(samples), block))
    assert whole["clipped_samples"] > 0
    assert pieces.pop("channels") == whole.pop("channels")
    assert pieces == pytest.approx(whole, abs=1e-4)


def test_clipping_is_three_samples_in_a_row_at_full_scale():
    samples = tone(-20, 1)
    samples[100:102, 0], samples[200:205, 1], samples[300, 0] = 1, -1, 1.5
    figures = read(samples)
    assert (figures.clipped_samples, figures.over_samples) == (5, 1)


def test_silences_are_timed():
    figures = read(silence(1), tone(-20, 1), silence(2.5), tone(-20, 1), silence(0.2), tone(-20, 1))
    assert figures.silent_seconds == pytest.approx(3.5, abs=0.05)
    assert (figures.longest_silence_at, figures.longest_silence_seconds) == pytest.approx((2, 2.5), abs=0.05)
