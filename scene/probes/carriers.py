"""For each cloth, the pin that is farthest from its carrier on every frame.

Facts: `cloths`, each with its `name`, number of `pins` and `carriers`. Array: `pins (cloths, 2, 3)`, the place of that
pin in the fabric and on the carrier.
"""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.recording import Timeline
from ..cloth import carried_twin, carriers_of, pins_can_change, pins_of
from ..shapes import world_vertices
from ..simulations import simulations_of
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    cloths = [
        each
        for each in simulations_of(scene)
        if each.kind == "cloth" and each.owner.type == "MESH" and each.is_evaluated
    ]
    if not cloths:
        return None
    pins = [pins_of(cloth, cloth.owner.evaluated_get(depsgraph).data) for cloth in cloths]
    changing = [pins_can_change(cloth) and bool(cloth.settings.settings.vertex_group_mass) for cloth in cloths]
    facts: list[dict[str, Any]] = [
        {"name": cloth.subject, "pins": len(own), "carriers": carriers_of(cloth)}
        for cloth, own in zip(cloths, pins, strict=True)
    ]
    stack = ExitStack()
    twins = {
        row: stack.enter_context(carried_twin(scene, cloth))
        for row, cloth in enumerate(cloths)
        if len(pins[row]) or changing[row]
    }

    def sample(depsgraph: bpy.types.Depsgraph) -> dict[str, Any]:
        farthest = np.zeros((len(cloths), 2, 3), np.float32)
        for row, twin in twins.items():
            carrier = twin.evaluated_get(depsgraph)
            if changing[row]:
                pins[row] = pins_of(cloths[row], carrier.data)
                facts[row]["pins"] = max(facts[row]["pins"], len(pins[row]))
            fabric, wanted = world_vertices(cloths[row].owner.evaluated_get(depsgraph)), world_vertices(carrier)
            if len(fabric) != len(wanted) or (pins[row] >= len(fabric)).any():
                farthest[row] = np.nan
            elif len(pins[row]):
                pin = pins[row][np.square(fabric[pins[row]] - wanted[pins[row]]).sum(axis=1).argmax()]
                farthest[row] = fabric[pin], wanted[pin]
        return {"pins": farthest}

    return Probe({"cloths": facts}, sample, stack.close)
