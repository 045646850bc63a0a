"""Cloth collision: fabric stays out of its colliders, and out of the rendered bodies that they stand for."""

from functools import partial

from ..core.limits import Limit
from .catalogue import Check
from .rendered_fabric import COLLISION, RENDERED_FABRIC, crossing_faces, crossings

DEPTH = Limit("cloth_collision", "Cloth Collision", 5.0, "mm")
# Blender pushes a soft body back only once it is inside, so a sound landing goes deeper than sound cloth does.
SOFT_DEPTH = Limit("soft_body_collision", "Soft Body Collision", 20.0, "mm")
_FIX = (
    "Raise the cloth's quality steps, collision quality or distance. Check that the collider's normals face out, and "
    "that a hidden collider is as large as the body that renders."
)

CHECK = Check(
    DEPTH.id,
    DEPTH.title,
    (RENDERED_FABRIC.name,),
    partial(crossings, limit=DEPTH, kind=COLLISION, if_seen="refused", fix=_FIX, soft=SOFT_DEPTH),
    (DEPTH, SOFT_DEPTH),
    faces=partial(crossing_faces, kind=COLLISION),
    edition=2,
)
