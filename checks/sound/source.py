"""A sound file as a stream of samples, whichever decoder it takes."""

import math
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import soundfile

from ...core.arrays import Singles
from ...core.errors import BadInput
from ...core.progress import Steps
from .channels import MOST_CHANNELS, Layout, layout_of
from .figures import Result
from .headers import read_header
from .peaks import FULL_SCALE

Decoder = Callable[[Path, Path], Steps[None]]
"""Writes the sound of the first path to the second as float WAV, or raises `BadInput` with the reason."""

LOWEST_RATE, HIGHEST_RATE = 8_000, 384_000
_BLOCK_SAMPLES = 1 << 15
_UNKNOWN_LENGTH = 2**63 - 1
_FULL_SCALES = {"PCM_U8": 1 - 2**-7, "PCM_S8": 1 - 2**-7}


class Unreadable(Exception):
    """A sound that cannot be read to its end. `detail` finishes the sentence "it is broken: ..."."""

    def __init__(self, result: Result, detail: str) -> None:
        super().__init__(detail)
        self.result, self.detail = result, detail


class _Stream(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile seeks after every read of a seekable file, and each seek restarts an MP3's decoder."""
        return False


@dataclass(frozen=True)
class Source:
    """A file that libsndfile reads. `samples` is the length that it declares, if it declares one."""

    path: Path
    rate: int
    layout: Layout
    samples: int | None
    full_scale: float = FULL_SCALE
    shortfall: str = ""

    def blocks(self, start: int = 0, stop: float = math.inf) -> Iterator[Singles]:
        """`(samples, channels)` from `start` to `stop`. A file that was cut short raises after its last block."""
        stop = min(stop, math.inf if self.samples is None else self.samples)
        position, failed = start, False
        try:
            with _Stream(self.path) as file:
                if 0 < start < stop:
                    file.seek(start)
                while position < stop:
                    block = file.read(int(min(_BLOCK_SAMPLES, stop - position)), "float32", always_2d=True)
                    if not len(block):
                        break
                    position += len(block)
                    yield block
        except soundfile.LibsndfileError:
            failed = True
        if self.shortfall:
            raise Unreadable(Result.TRUNCATED, self.shortfall)
        if failed or (self.samples is not None and position < stop):
            whole = f" of {self.samples / self.rate:.2f} s" if self.samples else ""
            raise Unreadable(Result.TRUNCATED, f"decoding stops at {position / self.rate:.2f} s{whole}")


def open_source(path: Path, scratch: Path, decoder: Decoder | None) -> Steps[Source]:
    """What libsndfile cannot read whole is decoded into `scratch`, which must outlive the source."""
    if not path.is_file():
        raise Unreadable(Result.MISSING, f"there is no file {path}")
    try:
        header = read_header(path)
    except OSError as error:
        raise Unreadable(Result.UNDECODABLE, f"it cannot be read ({error.strerror})") from None
    readable, file = path, _describe(path)
    # Without a frame count, libsndfile guesses an MP3's length from its first frame, and stops there.
    if file is None or (file.format == "MP3" and not header.counts_mp3_frames):
        readable = scratch / f"{uuid.uuid4().hex}.wav"
        yield from _decode(path, readable, decoder, header.shortfall)
        file = soundfile.info(readable)
    if file.channels > MOST_CHANNELS:
        raise Unreadable(Result.UNSUPPORTED, f"it has {file.channels} channels, and at most {MOST_CHANNELS} are read")
    if not LOWEST_RATE <= file.samplerate <= HIGHEST_RATE:
        raise Unreadable(
            Result.UNSUPPORTED, f"its rate is {file.samplerate} Hz, outside {LOWEST_RATE} to {HIGHEST_RATE} Hz"
        )
    return Source(
        readable,
        file.samplerate,
        layout_of(file.channels, mask=header.channel_mask, ogg=file.format == "OGG"),
        None if file.frames == _UNKNOWN_LENGTH else file.frames,
        _FULL_SCALES.get(file.subtype, FULL_SCALE),
        header.shortfall,
    )


def _describe(path: Path) -> "soundfile.SoundFile | None":
    """The file, closed again, with its format to read off; None if libsndfile does not know it."""
    try:
        with soundfile.SoundFile(path) as file:
            return file
    except (soundfile.LibsndfileError, TypeError):  # TypeError: it takes any *.raw for headerless samples
        return None


def _decode(path: Path, into: Path, decoder: Decoder | None, shortfall: str) -> Steps[None]:
    if not path.stat().st_size:
        raise Unreadable(Result.UNDECODABLE, "it is empty")
    try:
        if decoder is None:
            raise BadInput("libsndfile cannot read it whole, and Blender was not asked to")
        yield from decoder(path, into)
    except BadInput as error:
        raise Unreadable(Result.TRUNCATED if shortfall else Result.UNDECODABLE, shortfall or str(error)) from None
