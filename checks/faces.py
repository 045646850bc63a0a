"""The faces that a finding is about, for the viewport to colour."""

from typing import NamedTuple

from ..core.arrays import Singles


class Faces(NamedTuple):
    """On the finding's frame, in world space. With `heat`, from 0 at rest to 1 at the limit, they are a heat map."""

    triangles: Singles  # (triangles, 3, 3)
    heat: Singles | None = None  # (triangles, 3)
