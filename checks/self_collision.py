"""Self collision: fabric passes neither through itself nor through another fabric."""

from functools import partial

from ..core.limits import Limit
from .catalogue import Check
from .rendered_fabric import RENDERED_FABRIC, SELF, crossing_faces, crossings

DEPTH = Limit("self_collision", "Self Collision", 5.0, "mm")
_FIX = (
    "Switch on Self Collisions, or raise their quality. Between two fabrics, give the inner one a Collision modifier."
)

CHECK = Check(
    DEPTH.id,
    DEPTH.title,
    (RENDERED_FABRIC.name,),
    partial(crossings, limit=DEPTH, kind=SELF, if_seen="warning", fix=_FIX),
    (DEPTH,),
    faces=partial(crossing_faces, kind=SELF),
    edition=2,
)
