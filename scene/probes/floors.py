"""Which simulated bodies fall through a passive one."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...checks.through_floor import Fall, FloorFacts
from ...core.recording import Timeline
from ..joints import is_control, is_simulated
from ..shapes import box_corners, matrices
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FloorFacts] | None:
    world = scene.rigidbody_world
    members = world.collection.all_objects if world and world.enabled and world.collection else ()
    rows = [row for row, each in enumerate(members) if is_simulated(each)]
    floors = [each for each in members if each.rigid_body and not is_simulated(each) and not is_control(each)]
    if not rows or not floors:
        return None
    bodies = [each for each in members if is_simulated(each)]
    boxes = box_corners(np.array([each.bound_box for each in floors]), np.array([each.matrix_world for each in floors]))
    lowest = boxes.min(axis=1)[:, 2]
    falls: dict[int, Fall] = {}
    before = matrices(members)[rows, :3, 3]

    def sample(depsgraph: bpy.types.Depsgraph) -> None:
        """A body has fallen through when its centre passes a floor's lowest point, with that floor right above it."""
        nonlocal before
        now = matrices(members)[rows, :3, 3]
        for body, floor in np.argwhere((before[:, 2, None] >= lowest) & (now[:, 2, None] < lowest)).tolist():
            if body not in falls and _is_overhead(floors[floor].evaluated_get(depsgraph), before[body], now[body]):
                falls[body] = Fall(
                    body=bodies[body].name_full, floor=floors[floor].name_full, frame=scene.frame_current
                )
        before = now

    return Probe({"bodies": len(bodies), "floors": len(floors), "falls": falls}, sample)


def _is_overhead(floor: bpy.types.Object, before: Any, now: Any) -> bool:
    """Whether it covers both places. One that fell past the floor's edge and swung under it has only one covered."""
    to_local = floor.matrix_world.inverted_safe()
    up = to_local.to_3x3() @ Vector((0, 0, 1))
    return all(floor.ray_cast(to_local @ Vector((x, y, now[2])), up)[0] for x, y, _ in (before, now))
