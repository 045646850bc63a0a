"""Look at a rig in a few poses, to learn which bones have skin and how near the ground it comes."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import BadInput
from ...solvers.footing.anatomy import Skeleton
from .playback import require_finite
from .shoes import outline_of
from .shot import Shot
from .skin import Skin, owned
from .spaces import bone_ends

_LOW_OF_HEIGHT, _ABOVE_OF_HEIGHT = 0.4, 0.15
_POSES = 8
_GOLDEN = (5**0.5 - 1) / 2  # poses spread by this ratio cannot fall in step with a cycle
_MOST_VERTICES = 2000


def rows_to_look_at(count: int) -> list[int]:
    """A few of `count` rows. The first comes last."""
    return sorted({int(pose * _GOLDEN % 1 * count) for pose in range(_POSES)}, reverse=True)


class Survey:
    """Call `note` in each pose, and then `skeleton`."""

    def __init__(self, rig: bpy.types.Object, skin: Skin) -> None:
        self._rig, self._skin = rig, skin
        vertices = skin.spread(_MOST_VERTICES)
        weights = skin.weights(vertices)
        weighted = weights.sum(axis=1) > 0
        if not weighted.any():
            raise BadInput(
                f"No vertex is weighted to a deforming bone of {rig.name}, so it has no feet. Name its meshes."
            )
        self._vertices, self._owners = vertices[weighted], weights[weighted].argmax(axis=1)
        self._poses: list[tuple[Floats, Floats, Floats]] = []

    def note(self, shot: Shot, row: int) -> None:
        shot.go_to(row)
        points = self._skin.positions(self._vertices)
        require_finite(self._rig, points)
        self._poses.append((bone_ends(self._rig), points, self._lowest(points, shot, row)))

    def skeleton(self) -> Skeleton:
        ends, points, lowest = (np.array(each) for each in zip(*self._poses, strict=True))
        bones, owners = self._rig.pose.bones, self._owners
        extent, numbers = np.zeros(len(bones)), _numbers(self._rig)
        np.maximum.at(extent, owners, np.linalg.norm(points[0] - ends[0, 0, owners], axis=1))
        return Skeleton(
            names=tuple(bone.name for bone in bones),
            parents=tuple(numbers[bone.parent.name] if bone.parent else -1 for bone in bones),
            heads=ends[:, 0],
            tails=ends[:, 1],
            lowest=lowest,
            extent=extent,
            top=int(np.bincount(owners[points[..., 2].argmax(axis=1)]).argmax()),
            height=float(np.median(np.ptp(points[..., 2], axis=1))),
        )

    def _lowest(self, points: Floats, shot: Shot, row: int) -> Floats:
        """`(bones,)` the clearance of each bone's lowest vertex.

        Ground counts as level beyond the terrain's edge, and under what is high: a hand on a table is not on it.
        """
        order = np.argsort(points[:, 2])
        skinned, first = np.unique(self._owners[order], return_index=True)
        low = points[order[first]]
        height = np.ptp(points[:, 2])
        heights = shot.ground(np.full(len(low), row), low + np.array([0.0, 0.0, _ABOVE_OF_HEIGHT * height]))
        beneath = shot.ground(np.full(len(low), row), low)  # a foot may stand under a table
        heights = np.where(
            (heights > low[:, 2] + _ABOVE_OF_HEIGHT * height / 2) & (beneath < heights), beneath, heights
        )
        known = np.isfinite(heights) & (low[:, 2] < low[:, 2].min() + _LOW_OF_HEIGHT * height)
        lowest = np.full(len(self._rig.pose.bones), np.inf)
        lowest[skinned] = low[:, 2] - np.where(known, heights, np.median(heights[known]) if known.any() else 0.0)
        return lowest


def outlines_of(shot: Shot, skin: Skin, skeleton: Skeleton, rows: list[int], shoes: Iterable[tuple[int, Ints]]) -> Ints:
    """`Marks.outlines`, each chosen where its foot stands. `shoes` are each foot's bone and vertices."""
    outlines = []
    for foot, vertices in shoes:
        shot.go_to(rows[_standing_pose(skeleton, foot)])
        outlines.append(vertices[outline_of(skin.positions(vertices))])
    return np.array(outlines)


def _standing_pose(skeleton: Skeleton, foot: int) -> int:
    """The pose in which the ankle is lowest against the rest of the skeleton."""
    return int((skeleton.heads[:, foot, 2] - skeleton.heads[:, skeleton.top, 2]).argmin())


def family_of(rig: bpy.types.Object, index: int) -> list[int]:
    """`Skeleton.family`, but quick on a rig of a thousand bones."""
    numbers, found = _numbers(rig), [rig.pose.bones[int(index)].bone]
    for bone in found:
        found += bone.children
    return [numbers[bone.name] for bone in found]


def _numbers(rig: bpy.types.Object) -> dict[str, int]:
    return {name: number for number, name in enumerate(rig.pose.bones.keys())}


def skin_of(rig: bpy.types.Object, skin: Skin, skeleton: Skeleton, positions: Floats, joint: int) -> Ints:
    """The vertices of a foot or a hand, in the last pose noted. Weights are slow, so only near ones are read."""
    bones = family_of(rig, joint)
    radius = 1.5 * max(skeleton.distance(joint, bone) + skeleton.extent[bone] for bone in bones)
    near = np.linalg.norm(positions - skeleton.heads[-1, joint], axis=1) < max(radius, 0.1 * skeleton.height)
    return owned(skin, np.flatnonzero(near), bones)
