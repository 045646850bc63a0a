"""Lower the few highest peaks of a mix. Speech has far higher ones than music of the same loudness."""

from pathlib import Path

import numpy as np
import soundfile
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from ...core.progress import Progress, Steps

_EASING_SECONDS = 0.01
_BLOCK_SECONDS = 10


def limit_peaks(path: Path, output: Path, ceiling_db: float) -> Steps[None]:
    """No sample passes the ceiling, and those further than 10 ms from one that did stay as they are."""
    with soundfile.SoundFile(path) as source:
        rate, ceiling = source.samplerate, 10 ** (ceiling_db / 20)
        window, block = round(_EASING_SECONDS * rate) | 1, _BLOCK_SECONDS * rate
        with soundfile.SoundFile(output, "w", rate, source.channels, "FLOAT", format=source.format) as limited:
            for start in range(0, source.frames, block):
                yield Progress("Limiting the mix's peaks", start / source.frames)
                before = start - source.seek(max(start - window, 0))
                samples = source.read(before + block + window, always_2d=True)
                room = ceiling / np.maximum(np.abs(samples).max(axis=1), ceiling)
                gain = uniform_filter1d(minimum_filter1d(room, window), window)
                limited.write((samples * gain[:, None])[before : before + block])
