"""Read a rig that we have never seen: its body, legs, head, meshes and attached parts."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import BadInput
from ...solvers.footing.anatomy import Limb, Skeleton, find_arms, find_head, find_limbs, limb_of, spur_of
from .character import Character, Choices, Leg
from .controls import control_of, holder, targets_of
from .driving import Trials, named_controls
from .layer import require_layerable
from .members import find_members, find_meshes, find_parts, find_rig, find_terrain, ik_constraints, named
from .shot import Reading, Shot, opened_shot
from .skeleton import Survey, family_of, outlines_of, rows_to_look_at, skin_of
from .skin import Marks, Skin, owned, scatter
from .switches import State, in_every_state, state_of

_NEAR_JOINT_OF_LEG = 0.3
_MOST_RESTING = 400
_HEADROOM_OF_HEIGHT = 0.5


@contextmanager
def read_rig(scene: bpy.types.Scene, choices: Choices) -> Iterator[Reading]:
    """Detect whatever `choices` leaves open. The shot is open meanwhile."""
    rig = find_rig(scene, choices.rig)
    meshes = find_meshes(scene, rig, choices.meshes)
    loose = [named(scene.objects, name, "object") for name in choices.parts]
    members = sorted(find_members(scene, rig, [*meshes, *loose]), key=lambda each: each.name)
    terrain = find_terrain(scene, choices.terrain, members)
    with opened_shot(scene, [each.name for each in members], terrain) as shot:
        shot.go_to(0)
        skin = Skin(rig, meshes)
        skeleton, states = _skeleton(shot, rig, skin)
        head = _index(rig, choices.head) if choices.head else find_head(skeleton)
        limbs = _limbs(rig, skeleton, head, choices.feet)

        trials = Trials(rig, members, skeleton.height)
        trunk = rig.pose.bones[skeleton.lineage(limbs[0].hip)[-2:][0]].name
        aims = [aim for rule in ik_constraints(rig) for role in ("", "pole_") for aim in targets_of(rule, role)]
        parts = find_parts(members, rig, [each for each in (*aims, *meshes) if each not in loose], trunk)
        body, carried = trials.body(choices.body, limbs, _parents_first([scene.objects[name] for name in parts]))
        upper = find_arms(skeleton, head, limbs)
        driven = in_every_state(
            shot,
            rig,
            states,
            lambda: Trials(rig, members, skeleton.height).legs(limbs, upper, body, choices.foot_controls),
        )
        legs, arms = _legs(rig, driven[: len(limbs)], limbs, choices), tuple(filter(None, driven[len(limbs) :]))
        legs = tuple(_with_spur(_with_tip(leg, skeleton), skeleton) for leg in legs)
        controls = [body, *carried, *(leg.control for leg in (*legs, *arms) if leg.control)]
        owners = {holder(control).id_data for control in controls}
        for owner in owners:
            require_layerable(owner)
        character = Character(
            rig=rig.name,
            body=body,
            carried=carried,
            legs=legs,
            head=skeleton.names[head],
            meshes=tuple(each.name for each in meshes),
            parts=parts,
            members=tuple(sorted(each.name for each in {*members, *owners})),
            terrain=tuple(terrain),
            arms=arms,
        )
        yield Reading(shot, character, _marks(shot, rig, skin, skeleton, [*states], character, head))


def _skeleton(shot: Shot, rig: bpy.types.Object, skin: Skin) -> tuple[Skeleton, dict[int, State]]:
    """Look at a few poses, and return the rig's state on each of their rows too. Blender is left on the first."""
    survey, states = Survey(rig, skin), {}
    for row in rows_to_look_at(len(shot.frames)):
        survey.note(shot, row)
        states[row] = state_of(rig)
    skeleton = survey.skeleton()
    shot.headroom = _HEADROOM_OF_HEIGHT * skeleton.height
    return skeleton, states


def _limbs(rig: bpy.types.Object, skeleton: Skeleton, head: int, feet: Sequence[str]) -> list[Limb]:
    limbs = []
    for foot in dict.fromkeys(_index(rig, name) for name in feet):
        if not (limb := limb_of(skeleton, foot, head)):
            raise BadInput(f"{skeleton.names[foot]} has no thigh and shin above it. Name the bone at the ankle.")
        limbs.append(limb)
    if not (limbs := limbs or find_limbs(skeleton, head)):
        raise BadInput(f"{rig.name} has no feet: no limb of two bones comes down to the ground. Name its foot bones.")
    return limbs


def _legs(rig: Any, driven: Sequence[Leg | None], limbs: Sequence[Limb], choices: Choices) -> tuple[Leg, ...]:
    """Every leg must have something that drives it, and every control that was named must drive a leg."""
    for leg, limb in zip(driven, limbs, strict=True):
        if not leg:
            foot = rig.pose.bones[(*limb.below, limb.knee)[0]].name
            raise BadInput(f"No control was found that moves {foot}. Name the foot's IK control.")
    legs = tuple(filter(None, driven))
    for control in named_controls(rig, choices.foot_controls):
        if control_of(control) not in [leg.control for leg in legs]:
            raise BadInput(f"Moving {control.name} moves no foot on its own. Name the foot's IK control.")
    return legs


def _with_tip(leg: Leg, skeleton: Skeleton) -> Leg:
    if leg.foot != leg.knee or leg.control:
        return leg
    shin = skeleton.names.index(leg.knee)
    length = np.linalg.norm(skeleton.tails[0, shin] - skeleton.heads[0, shin])
    return replace(leg, tip=max(1.0, float(skeleton.extent[shin] / length)))


def _with_spur(leg: Leg, skeleton: Skeleton) -> Leg:
    """A spur is tilted with its foot, and is part of its shoe."""
    spur = spur_of(skeleton, skeleton.names.index(leg.knee), skeleton.names.index(leg.foot))
    return leg if leg.ankle or spur is None else replace(leg, ankle=skeleton.names[spur])


def _marks(
    shot: Shot, rig: Any, skin: Skin, skeleton: Skeleton, rows: list[int], character: Character, head: int
) -> Marks:
    bpy.context.view_layer.update()
    legs, positions = character.legs, skin.positions(np.arange(len(skin)))
    heads = skeleton.heads[-1]
    twins = np.flatnonzero(np.linalg.norm(heads - heads[head], axis=1) < 1e-3 * skeleton.height)
    triangles, blend = scatter(skin, positions, sorted({bone for twin in twins for bone in family_of(rig, twin)}))
    rests, feet = _rests(rig, skin, skeleton, positions, character), []
    for leg in legs:
        own = map(skeleton.names.index, {leg.foot, leg.ankle} - {""})
        feet.append(np.unique(np.concatenate([skin_of(rig, skin, skeleton, positions, bone) for bone in own])))
        if not len(feet[-1]):
            raise BadInput(f"No vertex follows {leg.foot}, so it has no sole. Name the bone that deforms the foot.")
    bones = [skeleton.names.index(leg.foot) for leg in legs]
    outlines = outlines_of(shot, skin, skeleton, rows, zip(bones, feet, strict=True))
    return Marks(tuple(feet), outlines, triangles, blend, rests)


def _rests(rig: Any, skin: Skin, skeleton: Skeleton, positions: Floats, character: Character) -> tuple[Ints, ...]:
    """`Marks.rests`: the skin of each hand, of each knee, and of the seat."""
    index = skeleton.names.index
    hips, knees = ([index(getattr(leg, joint)) for leg in character.legs] for joint in ("hip", "knee"))
    radius = _NEAR_JOINT_OF_LEG * 2 * np.mean([skeleton.distance(*pair) for pair in zip(hips, knees, strict=True)])

    def around(joints: Sequence[int], bones: Collection[int]) -> Ints:
        apart = np.linalg.norm(positions[:, None] - skeleton.heads[-1, list(joints)], axis=-1).min(axis=1)
        near = np.flatnonzero(apart < radius)
        return owned(skin, near[:: 1 + len(near) // _MOST_RESTING], sorted(bones))

    feet = {bone for leg in character.legs if leg.foot != leg.knee for bone in family_of(rig, index(leg.foot))}
    arms = {bone for arm in character.arms for bone in family_of(rig, index(arm.hip))}
    return (
        *(skin_of(rig, skin, skeleton, positions, index(arm.foot)) for arm in character.arms),
        *(around([knee], {*family_of(rig, hip)} - feet) for hip, knee in zip(hips, knees, strict=True)),
        around(hips, {*range(len(skeleton.names))} - arms - feet),
    )


def _index(rig: bpy.types.Object, name: str) -> int:
    return int(rig.pose.bones.find(named(rig.pose.bones, name, "bone").name))


def _parents_first(objects: Sequence[Any]) -> list[Any]:
    def depth(each: Any) -> int:
        return 1 + depth(each.parent) if each.parent else 0

    return sorted(objects, key=depth)
