"""Does a character hold together in a test pose, and do its limbs go where their bones go?"""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np

from ..core.arrays import Floats, Ints
from ..core.findings import Finding
from ..core.limits import Limit, Limits

# Per cent are of the character's height.
STRETCH = Limit("pose_stretch", "Stretch in the Test Pose", 5.0, "%")
LAG = Limit("pose_lag", "Limb Lag in the Test Pose", 3.0, "%")
NECK_SEAM = Limit("neck_seam", "Open Edges at the Neck", 0, "edges")
LIMITS = (STRETCH, LAG, NECK_SEAM)

EXTREMITIES = ("LeftHandMiddle1", "RightHandMiddle1", "LeftToeBase", "RightToeBase")
_NEAREST_VERTICES = 12


def judge(
    rest: Floats,
    posed: Floats,
    triangles: Ints,
    bones: Mapping[str, tuple[Floats, Floats]],
    subject: str,
    picture: str,
    still_arms: Sequence[str],
    limits: Limits,
) -> list[Finding]:
    """`rest` and `posed` are `(vertices, 3)`; each bone has its `(4, 4)` world matrix at rest and posed.

    `still_arms` names the sides, "left" or "right", whose arm was left one with the trunk.
    """
    per_cent = 100 / np.ptp(rest[:, 2])
    stretch, where = _stretch(rest, posed, triangles)
    nearest = min(bones, key=lambda name: float(np.linalg.norm(bones[name][0][:3, 3] - where)))
    still = [f"{side.title()}HandMiddle1" for side in still_arms]
    lags = {name: _lag(rest, posed, *bones[name]) for name in EXTREMITIES if name not in still}
    slowest = max(lags, key=lambda name: np.nan_to_num(lags[name], nan=np.inf))

    def finding(limit: Limit, length: float, what: str) -> Finding:
        measured, bound = float(length * per_cent), limits.of(limit, subject)
        cause = f"In the test pose, {what} {measured:.1f}% of the height (limit {bound:g}%)."
        fix = f"Look at {PurePath(picture).name}. Draw the limbs apart, or declare the landmarks."
        return limit.finding(subject, measured, bound, cause=cause, fix=fix, details={"picture": picture})

    return [
        finding(STRETCH, stretch, f"the skin near {nearest} tears or stretches by"),
        finding(LAG, lags[slowest], f"the skin at {slowest} stays behind its bone by"),
        *(Finding(LAG.id, "not_measured", f"{side} arm", cause=f"The {side} arm is still.") for side in still_arms),
    ]


def judge_neck(open_edges: int, subject: str, limits: Limits) -> Finding:
    cause = f"The neck has {open_edges} open edges."
    fix = "Check the neck's landmark, and that the body and head meshes are closed there."
    return NECK_SEAM.finding(subject, open_edges, limits.of(NECK_SEAM, subject), cause=cause, fix=fix)


def _stretch(rest: Floats, posed: Floats, triangles: Ints) -> tuple[float, Floats]:
    """The most that an edge grows, or that two vertices which were in one place part, and where that is at rest."""
    _, first, place = np.unique(rest, axis=0, return_index=True, return_inverse=True)
    starts = np.concatenate([triangles.ravel(), np.arange(len(rest))])
    ends = np.concatenate([np.roll(triangles, 1, axis=1).ravel(), first[place.ravel()]])
    growth = np.linalg.norm(posed[starts] - posed[ends], axis=1) - np.linalg.norm(rest[starts] - rest[ends], axis=1)
    return float(growth.max()), rest[starts[growth.argmax()]]


def _lag(rest: Floats, posed: Floats, bone_at_rest: Floats, bone_posed: Floats) -> float:
    """How far the skin nearest a bone ends up from where the bone would carry it."""
    near = np.argsort(np.linalg.norm(rest - bone_at_rest[:3, 3], axis=1))[:_NEAREST_VERTICES]
    motion = bone_posed @ np.linalg.inv(bone_at_rest)
    return float(np.median(np.linalg.norm(rest[near] @ motion[:3, :3].T + motion[:3, 3] - posed[near], axis=1)))
