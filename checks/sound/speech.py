"""When a voice speaks, and how far it stands above what plays under it.

`powers` are a sound's K-weighted mean squares, one for each 10 ms, as `Meter.powers` gives them.
"""

import math

import numpy as np

from ...core.arrays import Floats
from ...core.limits import Limit

VOICE = Limit("voice", "Voice Above the Music", 6.0, "LU", ceiling=False)
LIMITS = (VOICE,)

_CELLS_PER_SECOND = 100
_SILENCE = 1e-7  # about -70 LUFS
_UNDER_THE_LOUDEST = 1e-3  # 30 dB


def spoken_span(powers: Floats) -> tuple[float, float] | None:
    """From its first sound to its last, in seconds, without the quiet at either end. None if it is silent."""
    heard = np.flatnonzero(powers > max(powers.max(initial=0) * _UNDER_THE_LOUDEST, _SILENCE))
    return (int(heard[0]) / _CELLS_PER_SECOND, int(heard[-1] + 1) / _CELLS_PER_SECOND) if len(heard) else None


def lufs_during(powers: Floats, start: float, end: float) -> float | None:
    """Ungated, so that a knock counts for as long as it lasts. None for silence."""
    first, last = round(start * _CELLS_PER_SECOND), round(end * _CELLS_PER_SECOND)
    power = float(powers[first:last].sum()) / max(last - first, 1)
    return 10 * math.log10(power) - 0.691 if power > _SILENCE / 1000 else None


def loudest_lufs(powers: Floats, seconds: float) -> float | None:
    """Of the loudest stretch of this length. A shorter sound is followed by silence."""
    if not len(powers):
        return None
    cells = round(seconds * _CELLS_PER_SECOND)
    end = int(np.convolve(powers, np.ones(cells)).argmax()) + 1
    start = max(end - cells, 0) / _CELLS_PER_SECOND
    return lufs_during(powers, start, start + seconds)
