"""The 52 humanoid bones, under the names that Mixamo, Unity, Unreal and Godot retarget from."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.arrays import Floats
from .landmarks import ARM, SIDES

FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")


@dataclass(frozen=True)
class Bone:
    """A bone's ends in figure units. `limb` is the trunk, or one arm or leg."""

    name: str
    parent: str | None
    head: Floats
    tail: Floats
    limb: str


def fit(marks: dict[str, Floats], points: Floats, arms: dict[str, Floats]) -> list[Bone]:
    """Bones at the landmarks, midway between the front and back of the `(samples, 3)` surface. Parents come first.

    `arms` has, by side, the samples of each arm that is a surface of its own.
    """

    def inside(name: str, mark: Floats) -> Floats:
        side, _, joint = name.partition("_")
        surface = arms.get(side, points) if joint in ARM else points
        distance = np.linalg.norm(surface[:, ::2] - mark, axis=1)
        depths = surface[distance <= distance.min() + 0.012, 1]
        return np.array([mark[0], (depths.min() + depths.max()) / 2, mark[1]])

    joints = {name: inside(name, mark) for name, mark in marks.items()}
    hips, neck = joints["hips"], joints["neck"]
    spine = [hips + share * (neck - hips) for share in (0, 0.2, 0.43, 0.66, 0.92, 1.03)]
    crown = np.array([neck[0], neck[1], max(points[:, 2].max(), spine[-1][2] + 0.01)])
    bones = _chain(["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"], [*spine, crown], None, "trunk")
    between = np.mean([joints[f"{side}_ankle"][0] for side in SIDES])
    for side in SIDES:
        own = {name.removeprefix(f"{side}_"): joint for name, joint in joints.items() if name.startswith(side)}
        collar = spine[4] + 0.25 * (own["shoulder"] - spine[4])
        bones += _chain([f"{side.title()}Shoulder"], [collar, own["shoulder"]], "Spine2", "trunk")
        bones += _arm(side, own, arms.get(side, points)) + _leg(
            side, own, points[SIDES[side] * (points[:, 0] - between) > 0]
        )
    return bones


def _chain(names: list[str], joints: list[Floats], parent: str | None, limb: str) -> list[Bone]:
    bones = []
    for name, (head, tail) in zip(names, pairwise(joints), strict=True):
        # Blender drops a bone of no length.
        bones.append(Bone(name, parent, head, tail if np.linalg.norm(tail - head) > 1e-4 else head + 1e-3, limb))
        parent = name
    return bones


def _arm(side: str, joints: dict[str, Floats], points: Floats) -> list[Bone]:
    prefix, limb, wrist = side.title(), f"{side} arm", joints["wrist"]
    hand = joints["fingertip"] - wrist
    chain = [joints["shoulder"], joints["elbow"], wrist, wrist + 0.45 * hand]
    bones = _chain([f"{prefix}{name}" for name in ("Arm", "ForeArm", "Hand")], chain, f"{prefix}Shoulder", limb)
    half_width = np.linalg.norm(points - chain[-1], axis=1).min()
    across = np.cross(hand, [0, -SIDES[side], 0]) * half_width / max(float(np.linalg.norm(hand)), 1e-6)
    for finger, offset in zip(FINGERS, (-0.9, -0.6, -0.2, 0.2, 0.6), strict=True):
        shares = np.linspace(0.15, 0.6, 4) if finger == "Thumb" else np.linspace(0.45, 0.97, 4)
        knuckles = [wrist + share * hand - offset * across for share in shares]
        bones += _chain([f"{prefix}Hand{finger}{number}" for number in (1, 2, 3)], knuckles, f"{prefix}Hand", limb)
    return bones


def _leg(side: str, joints: dict[str, Floats], points: Floats) -> list[Bone]:
    hip, knee, ankle = joints["hip"], joints["knee"], joints["ankle"]
    foot = points[(points[:, 2] < ankle[2]) & (SIDES[side] * (points[:, 0] - ankle[0]) > -0.03)]
    foot = foot if len(foot) else ankle[None]
    aside = np.abs(foot[:, 0] - np.median(foot[:, 0]))
    foot = foot[aside <= aside.min() + 0.015]  # Feet that are drawn in perspective stand at two heights.
    toe = np.array([np.median(foot[:, 0]), min(foot[:, 1].min(), ankle[1] - 0.02), foot[:, 2].min() + 0.01])
    ball = np.array([toe[0], ankle[1] + 0.65 * (toe[1] - ankle[1]), toe[2]])
    # A dead straight leg leaves inverse kinematics to guess which way the knee bends.
    knee = np.array([knee[0], min(knee[1], (hip[1] + ankle[1]) / 2 - 0.005), knee[2]])
    names = [f"{side.title()}{name}" for name in ("UpLeg", "Leg", "Foot", "ToeBase")]
    return _chain(names, [hip, knee, ankle, ball, toe], "Hips", f"{side} leg")
