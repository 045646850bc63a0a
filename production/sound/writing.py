"""Write a sound file that takes its name only once it is whole and has been measured."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import soundfile

from ...core.arrays import Singles
from ...core.errors import BadInput, Failure
from ...core.files import make_folder
from ...core.progress import Progress, Steps

_LARGEST_WAV_BYTES = 2**32 - 2**16


@contextmanager
def draft_of(output: Path, sources: Iterable[Path]) -> Iterator[Path]:
    """A hidden name beside `output`. Whatever still has that name at the end is removed."""
    if output.suffix.lower() not in (".wav", ".flac"):
        raise BadInput(f"{output} must end in .wav or .flac: a lossy format would change what was measured.")
    if output.is_dir():
        raise BadInput(f"{output} is a folder; name the file to write.")
    if output.exists() and any(source.exists() and output.samefile(source) for source in sources):
        raise BadInput(f"{output} is the sound being read. Name a new file: the original is never changed.")
    draft = output.with_name(f".{uuid.uuid4().hex}{output.suffix}")
    make_folder(output.parent)
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_sound(path: Path, blocks: Iterable[Singles], rate: int, channels: int, samples: int) -> Steps[None]:
    """Float WAV, which cannot clip, or 24-bit FLAC. `samples` is the length to expect."""
    container, subtype = "RF64" if 4 * channels * samples > _LARGEST_WAV_BYTES else "WAV", "FLOAT"
    if path.suffix.lower() == ".flac":
        container, subtype = "FLAC", "PCM_24"
    try:
        with soundfile.SoundFile(path, "w", rate, channels, subtype, format=container) as file:
            for block in blocks:
                file.write(block)
                yield Progress("Writing the sound", min(file.frames / max(samples, 1), 1))
    except soundfile.LibsndfileError as error:
        raise Failure(f"The sound could not be written in {path.parent}: {error.error_string}") from None
