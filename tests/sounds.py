"""Signals for the sound tests, and ffmpeg as a second opinion."""

import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from scipy.signal import lfilter

RATE = 48_000

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def tone(dbfs, seconds, channels=2, rate=RATE, hertz=1000):
    """A sine in phase on all channels. At 1 kHz in stereo, its loudness in LUFS is its peak level."""
    wave = 10 ** (dbfs / 20) * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
    return np.repeat(wave[:, None], channels, axis=1).astype(np.float32)


def silence(seconds, channels=2):
    return np.zeros((round(seconds * RATE), channels), np.float32)


def music(seconds, channels=2, rate=RATE, seed=1):
    """Coloured noise that swells and fades, at another level on each channel."""
    count = round(seconds * rate)
    noise = lfilter([0.1, 0.1], [1, -0.8], np.random.default_rng(seed).normal(size=(count, channels)), axis=0)
    swell = 0.7 + 0.3 * np.sin(np.arange(count) / rate * 1.3)
    return (noise * swell[:, None] * np.linspace(0.4, 0.15, channels)).astype(np.float32)


def write(path, samples, rate=RATE, subtype="FLOAT", **options):
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def ffmpeg(*words):
    command = ["ffmpeg", "-nostdin", "-nostats", "-y", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=600).stderr


def ffmpeg_figures(path):
    """Integrated loudness, loudness range and true peak, as ffmpeg's ebur128 prints them: to one decimal."""
    summary = ffmpeg("-i", path, "-vn", "-af", "ebur128=peak=true:framelog=verbose", "-f", "null", "-")
    return [float(re.findall(rf"{name}:\s+(\S+)", summary)[-1]) for name in (" I", "LRA", "Peak")]
