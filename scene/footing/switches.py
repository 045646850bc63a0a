"""Limbs that switch between IK and FK during the shot. They are read in each state, and driven in all."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import bpy
import numpy as np

from ..compat import fcurves
from .character import Leg
from .shot import Shot

_SWITCHES = (".influence", '"]')  # a constraint's own, or a custom property that may drive it
_MOST_STATES = 6

State = tuple[int, ...]


def in_every_state(
    shot: Shot, rig: bpy.types.Object, states: Mapping[int, State], read: Callable[[], list[Leg | None]]
) -> list[Leg | None]:
    """What `read` finds on the first row, with the controls that it finds in other states. Blender is left there.

    `states` are those of the rows that have been looked at, the first among them.
    """
    shot.go_to(0)
    seen, limbs = {states[0]}, read()
    for row in sorted({*states, *_extremes(rig, shot)}) if states[0] else ():
        if states.get(row) not in seen and len(seen) < _MOST_STATES:
            shot.go_to(row)
            if (state := state_of(rig)) not in seen:
                seen.add(state)
                limbs = [_merged(*pair) for pair in zip(limbs, read(), strict=True)]
    shot.go_to(0)
    return limbs


def state_of(rig: bpy.types.Object) -> State:
    """Whether each constraint is off, blended or on: 0, 1 or 2."""
    return tuple((rule.influence > 0) + (rule.influence >= 1) for bone in rig.pose.bones for rule in bone.constraints)


def _extremes(rig: bpy.types.Object, shot: Shot) -> Iterator[int]:
    """The rows on which each keyed switch is furthest either way, however briefly."""
    for curve in fcurves(rig):
        if curve.data_path.endswith(_SWITCHES) and len({key.co.y for key in curve.keyframe_points}) > 1:
            values = np.array([curve.evaluate(frame) for frame in shot.frames.tolist()])
            yield from (int(values.argmin()), int(values.argmax()))


def _merged(first: Leg | None, other: Leg | None) -> Leg | None:
    if not first or not other or (first.knee, first.foot) != (other.knee, other.foot):
        return first or other
    return replace(first, control=first.control or other.control, chain=first.chain or other.chain)
