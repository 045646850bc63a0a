"""How much each simulation has in it.

Array: `amounts (holders,)`, a number of points, of particles, or of cells with smoke or fire.
"""

from pathlib import Path

import bpy
import numpy as np

from ...checks.empty import ContentFacts, Holder
from ...core.recording import Timeline
from ..simulations import Cache
from ..soft_things import playing
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[ContentFacts] | None:
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), playing(scene)
    caches = [each for each in found if each.can_run_dry]
    # These never gain or lose a point.
    caches += [each for each in found if (each.is_fabric or each.has_strands) and not each.amount(depsgraph)]
    if not caches:
        return None
    return Probe(
        {"holders": list(map(_holder, caches))},
        lambda depsgraph: {"amounts": np.array([each.amount(depsgraph) for each in caches], float)},
    )


def _holder(cache: Cache) -> Holder:
    lifetime = cache.settings.settings.lifetime if cache.has_particles else None
    return Holder(subject=cache.subject, stuff=cache.stuff, lifetime=lifetime)
