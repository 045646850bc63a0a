"""Find the legs, the arms and the head of a skeleton from a few poses. Names are only hints."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...core.arrays import Floats

_FOOT = re.compile(r"foot|ankle", re.IGNORECASE)
_LEG = re.compile(r"foot|ankle|leg|thigh|shin|calf|knee|paw|hoof|toe", re.IGNORECASE)
_HAND = re.compile(r"hand|wrist|palm|fist", re.IGNORECASE)
_FINGER = {"finger", "thumb", "index", "pinky", "palm", "hand"}
_TWIST = re.compile(r"twist|roll|\.\d{3}$", re.IGNORECASE)
_NO_LEG = {"tail", "skirt", "dress", "robe", "cape", "cloak", "coat", "hair", "weapon", "sword", "staff", "prop"}

_LOW_OF_HEIGHT = 0.08
_DOWN_OF_HEIGHT = 0.02
_LEG_OF_HEIGHT = 0.15
_AT_ANKLE_OF_SHIN = 0.25
_STRAIGHT = np.cos(np.radians(3))
_IN_LINE = np.cos(np.radians(15))


@dataclass(frozen=True)
class Skeleton:
    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for none
    heads: Floats  # (poses, bones, 3)
    tails: Floats  # (poses, bones, 3)
    lowest: Floats  # (poses, bones) clearance of each bone's skin; infinite for a bone that has none
    extent: Floats  # (bones,) from each bone's head to its furthest skin
    top: int  # the bone whose skin is highest
    height: float
    loose: frozenset[int] = frozenset()  # feet that `parents` hangs from a shin, though the rig does not

    def lineage(self, bone: int) -> list[int]:
        """The bone and its ancestors, root first."""
        return [] if bone < 0 else [*self.lineage(self.parents[bone]), bone]

    def family(self, bone: int) -> list[int]:
        """The bone and its descendants."""
        return [each for each in range(len(self.names)) if bone in self.lineage(each)]

    def distance(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self.heads[:, first] - self.heads[:, second], axis=-1).mean())

    def length(self, path: Sequence[int]) -> float:
        return sum(self.distance(*pair) for pair in pairwise(path))


@dataclass(frozen=True)
class Limb:
    hip: int
    knee: int
    below: tuple[int, ...]  # the foot, then the bones on to the ground; empty if the shin itself is stood on


def find_head(skeleton: Skeleton) -> int:
    """A bone called head, or else the last of the neck, or else the highest."""
    bones = range(len(skeleton.names))
    if heads := [bone for bone in bones if "head" in _words(skeleton.names[bone])]:
        return min(heads, key=lambda bone: len(skeleton.names[bone]))
    necks = [bone for bone in bones if "neck" in _words(skeleton.names[bone])]
    return max(necks, key=lambda bone: len(skeleton.lineage(bone)), default=skeleton.top)


def find_limbs(skeleton: Skeleton, head: int) -> list[Limb]:
    """The chains that leave the trunk and keep coming down to the ground."""
    low = _low_bones(skeleton)
    trunk = _trunk(skeleton, low, head, low)
    for stub in [path[0] for path in _paths(skeleton, low, trunk) if not _limb(skeleton, path)]:
        skeleton = _reattached(skeleton, stub, trunk)
    trunk = _trunk(skeleton, low, head, low)
    limbs = [limb for path in _paths(skeleton, low, trunk) if (limb := _limb(skeleton, path))]
    limbs = [limb for limb in limbs if not _is_arm(skeleton, limb)]
    unaided = [limb for limb in limbs if not _holds_staff(skeleton, limb)]
    return sorted(unaided if len(unaided) > 1 else limbs, key=lambda limb: skeleton.names[limb.hip])


def find_arms(skeleton: Skeleton, head: int, legs: Sequence[Limb]) -> list[Limb]:
    """The other chains that leave the trunk, and have a hand below their two long bones."""
    taken = {bone for leg in legs for bone in (leg.hip, *leg.below[:1])} | {head}
    skinned = [
        bone
        for bone in np.flatnonzero(np.isfinite(skeleton.lowest[0])).tolist()
        if taken.isdisjoint(lineage := skeleton.lineage(bone))
        if not any(_words(skeleton.names[each]) & _NO_LEG for each in lineage)
    ]
    trunk = _trunk(skeleton, skinned, head, ()) | {bone for leg in legs for bone in skeleton.lineage(leg.hip)}
    limbs = (_limb(skeleton, path, _HAND) for path in _paths(skeleton, skinned, trunk))
    return sorted((limb for limb in limbs if limb and limb.below), key=lambda limb: skeleton.names[limb.hip])


def limb_of(skeleton: Skeleton, foot: int, head: int) -> Limb | None:
    """The leg that ends in a foot which the user named."""
    trunk = set(skeleton.lineage(head))
    if len([bone for bone in skeleton.lineage(foot) if bone not in trunk]) < 3:
        skeleton = _reattached(skeleton, foot, trunk)
    joints = _joints(skeleton, skeleton.lineage(foot))
    return Limb(joints[-3], joints[-2], (foot,)) if len(joints) >= 3 else None


def spur_of(skeleton: Skeleton, shin: int, foot: int) -> int | None:
    """Another child of the shin that starts at the ankle and comes down with the foot, such as a bird's hind toe."""
    low, reach = _low_bones(skeleton), _AT_ANKLE_OF_SHIN * skeleton.distance(shin, foot)
    children = (bone for bone, parent in enumerate(skeleton.parents) if parent == shin and bone != foot)
    return next((bone for bone in children if bone in low and skeleton.distance(bone, foot) < reach), None)


def has_leg_names(skeleton: Skeleton, limbs: Sequence[Limb]) -> bool:
    return all(any(_LEG.search(skeleton.names[bone]) for bone in (limb.hip, limb.knee, *limb.below)) for limb in limbs)


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}


def _low_bones(skeleton: Skeleton) -> list[int]:
    """The bones whose skin is about as low as any, in a quarter of the poses."""
    above = skeleton.lowest - skeleton.lowest.min(axis=1, keepdims=True)
    often = (above < _LOW_OF_HEIGHT * skeleton.height).mean(axis=0) >= 0.25
    return [int(bone) for bone in np.flatnonzero(often) if not _words(skeleton.names[bone]) & _NO_LEG]


def _is_arm(skeleton: Skeleton, limb: Limb) -> bool:
    """A finger, or a hand that hangs low and never comes down, or is only low because nothing below it has skin."""
    if _words(skeleton.names[limb.hip]) & _FINGER:
        return True
    if not any(_HAND.search(skeleton.names[bone]) for bone in limb.below):
        return False
    lowest = skeleton.lowest[:, skeleton.family(limb.below[0])].min()
    hangs = lowest - np.median(skeleton.lowest.min(axis=1)) > _DOWN_OF_HEIGHT * skeleton.height
    return bool(hangs or lowest > skeleton.length([limb.hip, limb.knee]))


def _holds_staff(skeleton: Skeleton, limb: Limb) -> bool:
    """It reaches the ground only by something longer than itself."""
    length = skeleton.length([limb.hip, limb.knee, *limb.below[:1]])
    return any(skeleton.extent[bone] > length for bone in limb.below)


def _trunk(skeleton: Skeleton, ends: list[int], head: int, never: Collection[int]) -> set[int]:
    """The bones on the way to the head, or to a fork of two limbs that lead to `ends`. No fork is in `never`."""
    branches: dict[int, set[int]] = {}
    for bone in ends:
        path = skeleton.lineage(bone)
        for index, (fork, branch) in enumerate(pairwise(path)):
            long = skeleton.length(path[index + 1 :]) > _LEG_OF_HEIGHT * skeleton.height
            if long and fork not in never:
                branches.setdefault(fork, set()).add(branch)
    forks = [fork for fork, children in branches.items() if len(children) > 1]
    return {bone for end in (head, *forks) for bone in skeleton.lineage(end)}


def _paths(skeleton: Skeleton, low: list[int], trunk: set[int]) -> Iterator[list[int]]:
    """The longest way to the ground from each bone that leaves the trunk. One to a loose foot comes first."""
    ways = [[each for each in skeleton.lineage(bone) if each not in trunk] for bone in low if bone not in trunk]
    for first in sorted({way[0] for way in ways}):
        own = (way for way in ways if way[0] == first)
        yield max(own, key=lambda way: (not skeleton.loose.isdisjoint(way), skeleton.length(way)))


def _limb(skeleton: Skeleton, path: list[int], end: re.Pattern[str] = _FOOT) -> Limb | None:
    """Hip, knee and ankle stop at a loose foot or a bone called `end`, or else span the two longest neighbours."""
    joints = _joints(skeleton, path)
    if len(joints) < 2 or skeleton.length(joints) < _LEG_OF_HEIGHT * skeleton.height:
        return None
    named = [index for index, bone in enumerate(joints) if bone in skeleton.loose]
    named += [index for index, bone in enumerate(joints) if end.search(skeleton.names[bone])]
    if named and named[0] == 0:
        return None
    lengths = [*(skeleton.distance(*pair) for pair in pairwise(joints)), skeleton.extent[joints[-1]]]
    longest = int(np.argmax(np.multiply(lengths[:-1], lengths[1:])))
    hip = named[0] - 2 if named and named[0] >= 2 else longest
    return Limb(joints[hip], joints[hip + 1], tuple(joints[hip + 2 :]))


def _joints(skeleton: Skeleton, path: list[int]) -> list[int]:
    """The path without the bones that have no length, and without twist bones."""
    path = [
        *(bone for bone, child in pairwise(path) if skeleton.distance(bone, child) > 0.01 * skeleton.height),
        path[-1],
    ]
    heads = skeleton.heads[:, path]
    straight = _cosine(heads[:, 1:-1] - heads[:, :-2], heads[:, 2:] - heads[:, 1:-1]).min(axis=0) > _STRAIGHT
    twists = {
        bone for bone, flat in zip(path[1:-1], straight, strict=True) if flat and _TWIST.search(skeleton.names[bone])
    }
    return path if len(path) - len(twists) < 3 else [bone for bone in path if bone not in twists]


def _reattached(skeleton: Skeleton, foot: int, trunk: set[int]) -> Skeleton:
    """Many rigs parent a foot to the root. Hang it from the shin that points at it, if there is one."""
    taken = trunk | set(skeleton.family(foot))
    towards = skeleton.heads[:, [foot]] - skeleton.heads
    aimed = _cosine(skeleton.tails - skeleton.heads, towards).min(axis=0) > _IN_LINE
    shins = [
        int(bone)
        for bone in np.flatnonzero(aimed & np.isfinite(skeleton.lowest).all(axis=0))
        if bone not in taken and skeleton.parents[bone] not in {-1, *trunk}
    ]
    if not shins:
        return skeleton
    shin = min(shins, key=lambda bone: skeleton.distance(bone, foot))
    parents = (*skeleton.parents[:foot], shin, *skeleton.parents[foot + 1 :])
    return replace(skeleton, parents=parents, loose=skeleton.loose | {foot})


def _cosine(first: Floats, second: Floats) -> Floats:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return (first * second).sum(axis=-1) / np.maximum(lengths, 1e-30)
