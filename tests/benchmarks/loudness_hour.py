"""One hour of stereo through `stagecheck loudness` and through ffmpeg's ebur128 with true peak: time and memory.

Run it with `python tests/benchmarks/loudness_hour.py [MINUTES]`. It exits 1 if we are slower or use over 300 MB.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

RATE = 48_000
MOST_MB = 300


def write_noise(path, minutes):
    random = np.random.default_rng(1)
    with soundfile.SoundFile(path, "w", RATE, 2, "PCM_24") as file:
        for second in range(round(minutes * 60)):
            file.write(random.normal(0, 0.06 + 0.04 * np.sin(second / 9), (RATE, 2)))


def cost(command):
    """Wall seconds, CPU seconds and peak resident megabytes."""
    started = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{command[0]} failed"
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, megabytes


def main(minutes):
    with tempfile.TemporaryDirectory() as folder:
        write_noise(path := Path(folder, "hour.wav"), minutes)
        ours = cost([sys.executable, "-m", "stagecheck", "loudness", path])
        meter = "ebur128=peak=true:framelog=verbose"
        theirs = cost(["ffmpeg", "-nostdin", "-nostats", "-i", path, "-af", meter, "-f", "null", "-"])
    for name, (wall, cpu, megabytes) in (("stagecheck", ours), ("ffmpeg", theirs)):
        print(f"{name:10}  {wall:5.1f} s  {cpu:5.1f} s of CPU  {megabytes:4.0f} MB")
    return int(ours[0] > theirs[0] or ours[2] > MOST_MB)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 60))
