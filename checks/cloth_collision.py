"""Cloth collision: fabric stays out of its colliders, and out of the rendered bodies that they stand for."""

from functools import partial

from ..core.limits import Limit
from .catalogue import Check
from .rendered_fabric import COLLISION, RENDERED_FABRIC, crossing_faces, crossings

DEPTH = Limit("cloth_collision", "Cloth Collision", 5.0, "mm")
_FIX = (
    "Raise the cloth's quality steps, collision quality or distance. Check that the collider's normals face out, and "
    "that a hidden collider is as large as the body that renders."
)

CHECK = Check(
    DEPTH.id,
    DEPTH.title,
    (RENDERED_FABRIC.name,),
    partial(crossings, limit=DEPTH, kind=COLLISION, if_seen="refused", fix=_FIX),
    (DEPTH,),
    faces=partial(crossing_faces, kind=COLLISION),
    edition=2,
)
