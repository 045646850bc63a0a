"""Decode with Blender what libsndfile cannot: AAC, AC-3, and the sound of movies."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy  # noqa: F401 - as a module, Blender provides aud only once bpy is imported

# isort: split
import aud
import numpy as np
import soundfile

from ..core.arrays import Singles
from ..core.errors import BadInput
from ..core.progress import Progress, Steps

# Blender's writer clips at full scale, pads its last buffer with stale samples, and raises if that buffer is empty.
# So the sound is written quietly, by a power of two, and a full-scale mark after it shows where it ends.
HEADROOM = 1024
_MARK_SAMPLES = 4096
_BLOCK_SAMPLES = 1 << 15


def decode(path: Path, into: Path) -> Steps[None]:
    """Write the sound of `path` to `into` as float WAV, sample for sample."""
    yield Progress(f"Decoding {path.name}")
    quiet = into.with_suffix(".quiet.wav")
    try:
        rate, channels = _write_quietly(aud.Sound(str(path)), quiet)
        with soundfile.SoundFile(into, "w", rate, channels, "FLOAT", format="RF64") as whole:
            for block in written_blocks(quiet, channels):
                if len(marks := np.flatnonzero(block[:, 0] == 1)):
                    whole.write(block[: marks[0]] * HEADROOM)
                    return
                whole.write(block * HEADROOM)
                yield Progress(f"Decoding {path.name}", 4 * channels * whole.frames / quiet.stat().st_size)
        raise BadInput("Blender stops decoding it part of the way through")
    except (aud.error, FileNotFoundError):
        raise BadInput("neither libsndfile nor Blender finds sound in it") from None
    finally:
        quiet.unlink(missing_ok=True)


def written_blocks(path: Path, channels: int) -> Iterator[Singles]:
    """`(samples, channels)` from a float WAV that Blender wrote, whose header gives a wrong length past 4 GB."""
    with path.open("rb") as file:
        file.seek(file.read(4096).find(b"data") + 8)
        while len(values := np.fromfile(file, "<f4", _BLOCK_SAMPLES * channels)) >= channels:
            yield values[: len(values) // channels * channels].reshape(-1, channels)


def _write_quietly(sound: Any, path: Path) -> tuple[int, int]:
    rate, channels = sound.specs
    mark = aud.Sound.buffer(np.ones((_MARK_SAMPLES, channels), np.float32), rate)
    marked = sound.volume(1 / HEADROOM).join(mark)
    with suppress(aud.error):
        marked.write(str(path), int(rate), channels, aud.FORMAT_FLOAT32, aud.CONTAINER_WAV, aud.CODEC_PCM)
    return int(rate), channels
