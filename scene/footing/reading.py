"""Read a rig that we have never seen: its body, legs, head, meshes and attached parts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import BadInput
from ...solvers.footing.anatomy import Limb, Skeleton, find_head, find_limbs, limb_of
from .character import Character, Choices, Leg
from .controls import holder, targets_of
from .driving import Trials
from .layer import require_layerable
from .members import find_members, find_meshes, find_parts, find_rig, find_terrain, ik_constraints, named
from .playback import require_finite
from .shot import Reading, Shot, opened_shot
from .skin import Marks, Skin, outline_of, owned, scatter
from .spaces import bone_ends

_POSES = 8
_GOLDEN = (5**0.5 - 1) / 2  # poses spread by this ratio cannot fall in step with a cycle
_MOST_VERTICES = 2000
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
        skeleton, rows = _skeleton(shot, rig, skin)
        head = _index(rig, choices.head) if choices.head else find_head(skeleton)
        limbs = _limbs(rig, skeleton, head, choices.feet)

        trials = Trials(rig, members, skeleton.height)
        trunk = rig.pose.bones[skeleton.lineage(limbs[0].hip)[-2:][0]].name
        aims = [aim for rule in ik_constraints(rig) for role in ("", "pole_") for aim in targets_of(rule, role)]
        parts = find_parts(members, rig, [each for each in (*aims, *meshes) if each not in loose], trunk)
        body, carried = trials.body(choices.body, limbs, _parents_first([scene.objects[name] for name in parts]))
        legs = trials.legs(limbs, body, choices.foot_controls)
        controls = [body, *carried, *(leg.control for leg in legs if leg.control)]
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
        )
        yield Reading(shot, character, _marks(shot, rig, skin, skeleton, rows, legs, head))


def _skeleton(shot: Shot, rig: bpy.types.Object, skin: Skin) -> tuple[Skeleton, list[int]]:
    """Look at a few poses, and return their rows too. Blender is left on the first."""
    rows = sorted({int(pose * _GOLDEN % 1 * len(shot.frames)) for pose in range(_POSES)}, reverse=True)
    vertices = np.unique(np.linspace(0, len(skin) - 1, _MOST_VERTICES).astype(int)) if len(skin) else np.arange(0)
    weights = skin.weights(vertices)
    weighted = weights.sum(axis=1) > 0
    if not weighted.any():
        raise BadInput(f"No vertex is weighted to a deforming bone of {rig.name}, so it has no feet. Name its meshes.")
    vertices, owners = vertices[weighted], weights.toarray()[weighted].argmax(axis=1)

    poses = []
    for row in rows:
        shot.go_to(row)
        poses.append((bone_ends(rig), skin.positions(vertices)))
        require_finite(rig, poses[-1][1])
    ends, points = (np.array(each) for each in zip(*poses, strict=True))
    height = float(np.median(np.ptp(points[..., 2], axis=1)))
    shot.headroom = _HEADROOM_OF_HEIGHT * height

    bones = list(rig.pose.bones)
    extent = np.zeros(len(bones))
    np.maximum.at(extent, owners, np.linalg.norm(points[0] - ends[0, 0, owners], axis=1))
    skeleton = Skeleton(
        names=tuple(bone.name for bone in bones),
        parents=tuple(rig.pose.bones.find(bone.parent.name) if bone.parent else -1 for bone in bones),
        heads=ends[:, 0],
        tails=ends[:, 1],
        lowest=np.array([_lowest(shot, *pose, owners, len(bones)) for pose in zip(rows, points, strict=True)]),
        extent=extent,
        top=int(np.bincount(owners[points[..., 2].argmax(axis=1)]).argmax()),
        height=height,
    )
    return skeleton, rows


def _lowest(shot: Shot, row: int, points: Floats, owners: Ints, bones: int) -> Floats:
    """`(bones,)` the clearance of each bone's lowest vertex. Ground beyond the terrain's edge counts as level."""
    order = np.argsort(points[:, 2])
    skinned, first = np.unique(owners[order], return_index=True)
    low = points[order[first]]
    ground = shot.ground(np.full(len(low), row), np.column_stack([low[:, :2], np.full(len(low), low[:, 2].min())]))
    known = np.isfinite(ground)
    lowest = np.full(bones, np.inf)
    lowest[skinned] = low[:, 2] - np.where(known, ground, np.median(ground[known]) if known.any() else 0.0)
    return lowest


def _limbs(rig: bpy.types.Object, skeleton: Skeleton, head: int, feet: Sequence[str]) -> list[Limb]:
    limbs = []
    for foot in dict.fromkeys(_index(rig, name) for name in feet):
        if not (limb := limb_of(skeleton, foot, head)):
            raise BadInput(f"{skeleton.names[foot]} has no thigh and shin above it. Name the bone at the ankle.")
        limbs.append(limb)
    if not (limbs := limbs or find_limbs(skeleton, head)):
        raise BadInput(f"{rig.name} has no feet: no limb of two bones comes down to the ground. Name its foot bones.")
    return limbs


def _marks(
    shot: Shot, rig: Any, skin: Skin, skeleton: Skeleton, rows: list[int], legs: Sequence[Leg], head: int
) -> Marks:
    """Reading weights is slow, so only the vertices near each foot are asked."""
    everything = np.arange(len(skin))
    bpy.context.view_layer.update()
    positions = skin.positions(everything)
    heads = skeleton.heads[-1]
    twins = np.flatnonzero(np.linalg.norm(heads - heads[head], axis=1) < 1e-3 * skeleton.height)
    triangles, blend = scatter(skin, positions, sorted({bone for twin in twins for bone in _family(rig, twin)}))
    feet, outlines = [], []
    for leg in legs:
        foot = skeleton.names.index(leg.foot)
        bones = _family(rig, foot)
        radius = 1.5 * max(skeleton.distance(foot, bone) + skeleton.extent[bone] for bone in bones)
        near = np.linalg.norm(positions - heads[foot], axis=1) < max(radius, 0.1 * skeleton.height)
        feet.append(owned(skin, everything[near], bones))
        if not len(feet[-1]):
            raise BadInput(f"No vertex follows {leg.foot}, so it has no sole. Name the bone that deforms the foot.")
    for leg, vertices in zip(legs, feet, strict=True):
        shot.go_to(rows[_standing_pose(skeleton, skeleton.names.index(leg.foot))])
        outlines.append(vertices[outline_of(skin.positions(vertices))])
    return Marks(tuple(feet), np.array(outlines), triangles, blend)


def _family(rig: bpy.types.Object, index: int) -> list[int]:
    """`Skeleton.family`, but quick on a rig of a thousand bones."""
    bones = rig.pose.bones
    found = [bones[int(index)].bone]
    for bone in found:
        found += bone.children
    return [bones.find(bone.name) for bone in found]


def _standing_pose(skeleton: Skeleton, foot: int) -> int:
    """The pose in which the ankle is lowest against the rest of the skeleton."""
    return int((skeleton.heads[:, foot, 2] - skeleton.heads[:, skeleton.top, 2]).argmin())


def _index(rig: bpy.types.Object, name: str) -> int:
    return int(rig.pose.bones.find(named(rig.pose.bones, name, "bone").name))


def _parents_first(objects: Sequence[Any]) -> list[Any]:
    def depth(each: Any) -> int:
        return 1 + depth(each.parent) if each.parent else 0

    return sorted(objects, key=depth)
