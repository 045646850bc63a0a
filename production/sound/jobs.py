"""The job that decodes a sound file in Blender."""

from ...core.progress import Steps
from ...scene import decoding
from .measuring import Decode


def decode(job: Decode) -> Steps[None]:
    return decoding.decode(job.path, job.into)
