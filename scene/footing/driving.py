"""Find the controls that drive a body and its feet, by moving them and watching what follows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...solvers.footing.anatomy import Limb
from .character import Control, Leg
from .controls import (
    control_of,
    handles_of,
    holder,
    is_movable,
    live_constraints,
    nudged,
    targets_of,
    twisted,
    world_matrix,
)
from .layer import keyed_channels
from .members import ik_constraints, named
from .spaces import bone_ends

_NUDGE_OF_HEIGHT = 0.02
_FOLLOWS = 0.2  # a follower's move differs from the nudge by less than this share
_MOST_TRIED = 4
_TWIST = 0.2
_OVERRULE_ROTATION = {"COPY_ROTATION", "COPY_TRANSFORMS", "IK", "STRETCH_TO", "DAMPED_TRACK"}


class Trials:
    """Experiments on a rig, on the current frame. Each one leaves it as it was."""

    def __init__(self, rig: bpy.types.Object, members: Sequence[bpy.types.Object], height: float) -> None:
        self._rig, self._bones = rig, list(rig.pose.bones)
        self._height, self._up = height, np.array([0, 0, _NUDGE_OF_HEIGHT * height])
        bpy.context.view_layer.update()
        self._ends = bone_ends(rig)
        self._objects = {each: world_matrix(each)[:3, 3] for each in members}
        self._keyed = {(each.name, path) for each in members for path, _ in keyed_channels(each)}

    def body(self, name: str, limbs: Sequence[Limb], loose: Sequence[Any]) -> tuple[Control, tuple[Control, ...]]:
        """The named control, or else the root bone, or else the object; and what it leaves behind."""
        hip = self._bones[limbs[0].hip]
        options = (
            [named([*self._bones, self._rig], name, "bone")] if name else [[hip, *_bones_above(hip)][-1], self._rig]
        )
        for body in filter(is_movable, options):
            followers = self._followers([control_of(body)])
            if all(self._bones[limb.hip] in followers for limb in limbs):
                return control_of(body), self._left_behind(body, followers, loose)
        raise BadInput(
            f"Moving {options[0].name} does not move the hips of {self._rig.name}: a constraint or a driver holds "
            "them. Name the control that carries the whole body."
        )

    def legs(self, legs: Sequence[Limb], arms: Sequence[Limb], body: Control, names: Sequence[str]) -> list[Leg | None]:
        """Each leg and then each arm, with its IK control or else the bones to turn; None if nothing drives it."""
        chosen = named_controls(self._rig, names)
        found = [self._by_ik(limb, chosen if limb in legs else (), body) for limb in (*legs, *arms)]
        limbs = zip(found, (*legs, *arms), strict=True)
        return [self._with_ankle(leg) if leg else self._by_turning(limb) for leg, limb in limbs]

    def _left_behind(self, body: Any, followers: list[Any], loose: Sequence[Any]) -> tuple[Control, ...]:
        """IK targets and poles, further root bones and loose objects, which need the body's move themselves."""
        fixed = [body, *_ancestors(body)]
        aims = [aim for rule in ik_constraints(self._rig) for role in ("", "pole_") for aim in targets_of(rule, role)]
        deforming = [bone for bone in self._bones if bone.bone.use_deform and bone not in fixed]
        deforming.sort(key=lambda bone: len(bone.parent_recursive))
        skinned = [each for each in self._objects if each.find_armature()] if body == self._rig else []
        carried: list[Control] = []
        for needed in (*aims, *deforming, *loose, *skinned):
            if needed not in followers:
                options = handles_of(needed, self._keyed, fixed) if needed in (*aims, *deforming) else [needed]
                if options and options[0] not in followers and control_of(options[0]) not in carried:
                    carried.append(control_of(options[0]))
                    followers = self._followers([control_of(body), *carried])
        return tuple(carried)

    def _by_ik(self, limb: Limb, chosen: Sequence[Any], body: Control) -> Leg | None:
        hip, knee, *below = (self._bones[index] for index in (limb.hip, limb.knee, *limb.below))
        handles = self._ik_handles(limb, body)[:_MOST_TRIED]
        for control in (*chosen, *handles):
            with nudged([control_of(control)], self._up):
                heads, tails = self._follows(bone_ends(self._rig) - self._ends)
                bent = (
                    np.linalg.norm(bone_ends(self._rig)[0, limb.knee] - self._ends[0, limb.knee]) > 0.05 * self._up[2]
                )
            if heads[limb.hip] or not bent:
                continue
            if not below and tails[limb.knee]:
                return Leg(hip.name, knee.name, knee.name, control_of(control), ())
            for shin, foot, index in zip((knee, *below), below, limb.below, strict=False):
                if heads[index]:
                    return Leg(hip.name, shin.name, foot.name, control_of(control), ())
        if handles and any(rule.type == "IK" for rule in live_constraints(knee)):  # its target is out of reach just now
            return Leg(hip.name, knee.name, (below or [knee])[0].name, control_of(handles[0]), ())
        return None

    def _ik_handles(self, limb: Limb, body: Control) -> list[Any]:
        """The controls of the IK target that is nearest to this leg's ankle."""
        ankle = self._ends[0, limb.below[0]] if limb.below else self._ends[1, limb.knee]
        bpy.context.view_layer.update()
        aims = [aim for rule in ik_constraints(self._rig) for aim in targets_of(rule)]
        aim = min(aims, key=lambda each: float(np.linalg.norm(world_matrix(each)[:3, 3] - ankle)), default=None)
        return handles_of(aim, self._keyed, [holder(body), *_ancestors(holder(body))]) if aim else []

    def _with_ankle(self, leg: Leg) -> Leg:
        """Where turning the IK control leaves the foot as it is, the foot is tilted by a bone of its own."""
        assert leg.control
        foot, shin = (self._rig.pose.bones[name] for name in (leg.foot, leg.knee))
        bpy.context.view_layer.update()
        before = foot.matrix.to_quaternion()
        with twisted(leg.control, _TWIST):
            angle = before.rotation_difference(foot.matrix.to_quaternion()).angle
        if foot == shin or min(angle, 2 * np.pi - angle) > _TWIST / 2:
            return leg
        return replace(leg, ankle=next(iter(self._turnable([foot])), ""))

    def _by_turning(self, limb: Limb) -> Leg | None:
        hip, knee, *below = (self._bones[index] for index in (limb.hip, limb.knee, *limb.below[:1]))
        foot = below[0] if below else knee
        is_loose = bool(below) and knee not in foot.parent_recursive
        chain = self._turnable([hip, knee] if is_loose else [hip, knee, *below])
        return Leg(hip.name, knee.name, foot.name, control_of(foot) if is_loose else None, chain) if chain else None

    def _turnable(self, joints: Sequence[Any]) -> tuple[str, ...]:
        """The joints themselves, or where constraints rule them, a free chain that lies on them: their FK controls."""
        if all(map(_is_turnable, joints)):
            return tuple(joint.name for joint in joints)
        chains: list[list[Any]] = [[]]
        for joint in joints:
            apart = np.linalg.norm(self._ends[0] - self._ends[0, self._bones.index(joint)], axis=1)
            twins = [self._bones[index] for index in np.flatnonzero(apart < 0.01 * self._height)]
            chains = [
                [*chain, twin]
                for chain in chains
                for twin in filter(_is_turnable, twins)
                if not chain or chain[-1] in twin.parent_recursive
            ]
        best = max(chains, key=lambda chain: sum(bool(bone.custom_shape) for bone in chain), default=[])
        return tuple(bone.name for bone in best)

    def _followers(self, controls: Sequence[Control]) -> list[Any]:
        """The bones and objects that go up with the controls."""
        with nudged(controls, self._up):
            heads = self._follows(bone_ends(self._rig)[0] - self._ends[0])
            objects = [each for each, was in self._objects.items() if self._follows(world_matrix(each)[:3, 3] - was)]
        return [*(self._bones[index] for index in np.flatnonzero(heads)), *objects]

    def _follows(self, moves: Floats) -> Any:
        return np.linalg.norm(moves - self._up, axis=-1) < _FOLLOWS * self._up[2]


def named_controls(rig: bpy.types.Object, names: Sequence[str]) -> list[Any]:
    return [named([*rig.pose.bones, *bpy.context.scene.objects], name, "bone or object") for name in names]


def _bones_above(bone: Any) -> list[Any]:
    """Its ancestors, nearest first. Rigify parents through Armature constraints, so those count too."""
    found = [bone]
    while True:
        rules = [rule for rule in live_constraints(found[-1]) if rule.type in ("ARMATURE", "CHILD_OF")]
        options = [found[-1].parent, *(aim for rule in rules for aim in targets_of(rule))]
        own = [each for each in options if isinstance(each, bpy.types.PoseBone) and each.id_data == bone.id_data]
        if not own or own[0] in found:
            return found[1:]
        found.append(own[0])


def _ancestors(body: Any) -> list[Any]:
    """All that would move the body a second time."""
    if isinstance(body, bpy.types.PoseBone):
        return [*_bones_above(body), body.id_data, *_ancestors(body.id_data)]
    return [body.parent, *_ancestors(body.parent)] if body.parent else []


def _is_turnable(bone: Any) -> bool:
    return not any(rule.type in _OVERRULE_ROTATION for rule in live_constraints(bone))
