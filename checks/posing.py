"""Does a character hold together in a test pose, and do its limbs go where their bones go?"""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from ..core.findings import Finding, within

Array = NDArray[np.float64]

# Both in per cent of the character's height.
STRETCH_LIMIT = 5.0
LAG_LIMIT = 3.0

EXTREMITIES = ("LeftHandMiddle1", "RightHandMiddle1", "LeftToeBase", "RightToeBase")
_NEAREST_VERTICES = 12


def judge(
    rest: Array,
    posed: Array,
    triangles: NDArray[np.intp],
    bones: Mapping[str, tuple[Array, Array]],
    subject: str,
    picture: str,
    still_arms: Sequence[str] = (),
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

    def finding(check: str, length: float, limit: float, what: str) -> Finding:
        measured = float(length * per_cent)
        status = within(measured, limit)
        cause = f"In the test pose, {what} {measured:.1f}% of the height (limit {limit:g}%)."
        fix = f"Look at {PurePath(picture).name}. Draw the limbs apart, or declare the landmarks."
        fix = "" if status == "passed" else fix
        return Finding(check, status, subject, None, measured, limit, "%", cause, fix, details={"picture": picture})

    return [
        finding("pose_stretch", stretch, STRETCH_LIMIT, f"the skin near {nearest} tears or stretches by"),
        finding("pose_lag", lags[slowest], LAG_LIMIT, f"the skin at {slowest} stays behind its bone by"),
        *(Finding("pose_lag", "not_measured", f"{side} arm", cause=f"The {side} arm is still.") for side in still_arms),
    ]


def judge_neck(open_edges: int, subject: str) -> Finding:
    cause = f"The neck has {open_edges} open edges."
    fix = "Check the neck's landmark, and that the body and head meshes are closed there." if open_edges else ""
    return Finding("neck_seam", within(open_edges, 0), subject, None, open_edges, 0, "edges", cause, fix)


def _stretch(rest: Array, posed: Array, triangles: NDArray[np.intp]) -> tuple[float, Array]:
    """The most that an edge grows, or that two vertices which were in one place part, and where that is at rest."""
    _, first, place = np.unique(rest, axis=0, return_index=True, return_inverse=True)
    starts = np.concatenate([triangles.ravel(), np.arange(len(rest))])
    ends = np.concatenate([np.roll(triangles, 1, axis=1).ravel(), first[place.ravel()]])
    growth = np.linalg.norm(posed[starts] - posed[ends], axis=1) - np.linalg.norm(rest[starts] - rest[ends], axis=1)
    return float(growth.max()), rest[starts[growth.argmax()]]


def _lag(rest: Array, posed: Array, bone_at_rest: Array, bone_posed: Array) -> float:
    """How far the skin nearest a bone ends up from where the bone would carry it."""
    near = np.argsort(np.linalg.norm(rest - bone_at_rest[:3, 3], axis=1))[:_NEAREST_VERTICES]
    motion = bone_posed @ np.linalg.inv(bone_at_rest)
    return float(np.median(np.linalg.norm(rest[near] @ motion[:3, :3].T + motion[:3, 3] - posed[near], axis=1)))
