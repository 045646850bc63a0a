"""Decode with Blender what libsndfile cannot: AAC, AC-3, and the sound of movies."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy  # noqa: F401 - as a module, Blender provides aud only once bpy is imported

# isort: split
import aud
import numpy as np
import soundfile

from ..checks.errors import BadInput
from ..checks.progress import Progress, Steps

# Blender's writer clips at full scale, pads its last buffer with stale samples, and raises if that buffer is empty.
# So the sound is written quietly, by a power of two, and a full-scale mark after it shows where it ends.
_HEADROOM = 1024
_MARK_SAMPLES = 4096
_LARGEST_WAV_BYTES = 2**32 - 1


def decode(path: Path, into: Path) -> Steps[None]:
    """Write the sound of `path` to `into` as float WAV, sample for sample."""
    yield Progress(f"Decoding {path.name}")
    quiet = into.with_suffix(".quiet.wav")
    try:
        _write_quietly(aud.Sound(str(path)), quiet)
        if quiet.stat().st_size > _LARGEST_WAV_BYTES:
            raise BadInput("decoded, it is over 4 GB, which is as much as Blender writes")
        with (
            soundfile.SoundFile(quiet) as marked,
            soundfile.SoundFile(into, "w", marked.samplerate, marked.channels, "FLOAT", format="RF64") as whole,
        ):
            for block in marked.blocks(1 << 16, dtype="float32", always_2d=True):
                if len(marks := np.flatnonzero(block[:, 0] == 1)):
                    whole.write(block[: marks[0]] * _HEADROOM)
                    return
                whole.write(block * _HEADROOM)
                yield Progress(f"Decoding {path.name}", marked.tell() / marked.frames)
        raise BadInput("Blender stops decoding it part of the way through")
    except (aud.error, OSError, soundfile.LibsndfileError):
        raise BadInput("neither libsndfile nor Blender finds sound in it") from None
    finally:
        quiet.unlink(missing_ok=True)


def _write_quietly(sound: Any, path: Path) -> None:
    rate, channels = sound.specs
    mark = aud.Sound.buffer(np.ones((_MARK_SAMPLES, channels), np.float32), rate)
    marked = sound.volume(1 / _HEADROOM).join(mark)
    with suppress(aud.error):
        marked.write(str(path), int(rate), channels, aud.FORMAT_FLOAT32, aud.CONTAINER_WAV, aud.CODEC_PCM)
