"""For each cloth, the pin that is farthest from its carrier on every frame.

Array: `pins (cloths, 2, 3)`, the place of that pin in the fabric and on the carrier.
"""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from ...checks.cloth_carrier import CarrierFacts, Pinned
from ...core.arrays import Array
from ...core.recording import Timeline
from ..cloth import carried_twin, carriers_of, pins_can_change, pins_of
from ..frame_batches import Arrays, Read, Run, Vertices
from ..simulations import cloths_of
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[CarrierFacts] | None:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    cloths = [each for each in cloths_of(scene) if each.owner.type == "MESH" and each.is_evaluated]
    if not cloths:
        return None
    pins = [pins_of(cloth, cloth.owner.evaluated_get(depsgraph).data) for cloth in cloths]
    changing = [pins_can_change(cloth) and bool(cloth.settings.settings.vertex_group_mass) for cloth in cloths]
    facts: list[Pinned] = [
        {"name": cloth.subject, "pins": len(own), "carriers": carriers_of(cloth)}
        for cloth, own in zip(cloths, pins, strict=True)
    ]
    stack = ExitStack()
    twins = {
        row: stack.enter_context(carried_twin(scene, cloth))
        for row, cloth in enumerate(cloths)
        if len(pins[row]) or changing[row]
    }

    def new_pins(row: int, depsgraph: bpy.types.Depsgraph) -> Arrays:
        return (pins_of(cloths[row], twins[row].evaluated_get(depsgraph).data),)

    def measure(run: Run) -> dict[str, Array]:
        farthest = np.zeros((len(run.frames), len(cloths), 2, 3), np.float32)
        for row, twin in twins.items():
            own = run.arrays[repinned[row]][0] if changing[row] else pins[row][None]
            facts[row]["pins"] = max(facts[row]["pins"], own.shape[1])
            farthest[:, row] = _farthest(run.vertices(cloths[row].owner), run.vertices(twin), own)
        return {"pins": farthest}

    repinned = {row: partial(new_pins, row) for row in twins if changing[row]}
    reads: list[Read] = [Vertices(each) for row, twin in twins.items() for each in (cloths[row].owner, twin)]
    return Probe({"cloths": facts}, close=stack.close, reads=[*reads, *repinned.values()], measure=measure)


def _farthest(fabric: Array, wanted: Array, pins: Array) -> Array | float:
    """`(frames, 2, 3)` from two `(frames, vertices, 3)`, and `pins`, `(frames or 1, pins)`."""
    if fabric.shape != wanted.shape or (pins >= fabric.shape[1]).any():
        return np.nan
    if not pins.size:
        return 0.0
    frames = np.arange(len(fabric))
    both = np.stack([fabric[frames[:, None], pins], wanted[frames[:, None], pins]], axis=2)
    with np.errstate(all="ignore"):  # a place that is not a number is for the checks to report
        return both[frames, np.square(both[:, :, 0] - both[:, :, 1]).sum(axis=2).argmax(axis=1)]
