"""The faces that a finding is about, for the viewport to colour."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.arrays import Singles


class Faces(NamedTuple):
    """On the finding's frame, in world space. With `heat`, from 0 at rest to 1 at the limit, they are a heat map."""

    triangles: Singles  # (triangles, 3, 3)
    heat: Singles | None = None  # (triangles, 3)


def keep_faces(folder: Path, kind: str, row: int, faces: Faces) -> None:
    """Store them with a recording, for one kind of fault of one subject."""
    np.savez(folder / f"faces {kind} {row}.npz", *(each for each in faces if each is not None))


def kept_faces(folder: Path, kind: str, row: int) -> Faces | None:
    if not (path := folder / f"faces {kind} {row}.npz").exists():
        return None
    with np.load(path) as arrays:
        return Faces(*arrays.values())
