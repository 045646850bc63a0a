"""The bones that a rig's own IK turns.

Blender's IK starts from their keyed pose, and with no pole target the knee goes wherever that leads it. Keying them
close to the answer is what keeps such a knee from reversing.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from .character import Leg

_SAME_JOINT = 0.05  # of the thigh's length


def ik_chains(rig: bpy.types.Object, leg: Leg) -> Iterator[tuple[Any, list[Any]]]:
    """Each IK constraint that bends this knee, or a twin of it, with its bones from the top down."""
    hip, knee = (rig.pose.bones[name].head for name in (leg.hip, leg.knee))
    for owner in rig.pose.bones:
        for rule in owner.constraints:
            if rule.type == "IK" and rule.enabled and rule.chain_count > 1:
                chain = [owner, *owner.parent_recursive][not rule.use_tail :][: rule.chain_count][::-1]
                if any((bone.head - knee).length < _SAME_JOINT * (knee - hip).length for bone in chain[1:]):
                    yield rule, chain


def unguided(rig: bpy.types.Object, leg: Leg) -> tuple[str, ...]:
    """The bones of the leg's IK, if that has no pole target and nothing else constrains them."""
    for rule, chain in ik_chains(rig, leg):
        if not rule.pole_target and all(each.type == "IK" for bone in chain for each in bone.constraints):
            return tuple(bone.name for bone in chain)
    return ()


def stretches(rig: bpy.types.Object, leg: Leg) -> bool:
    return any(rule.use_stretch and bone.ik_stretch > 0 for rule, chain in ik_chains(rig, leg) for bone in chain)
