"""Jobs that need Blender's ears."""

from pathlib import Path

from ...core.progress import Steps
from ...scene import decoding


def decode(path: str, into: str) -> Steps[None]:
    return decoding.decode(Path(path), Path(into))
