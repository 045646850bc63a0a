"""Joint gap: the separation that a joint's type forbids, on every frame of the show."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NotRequired, TypedDict

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding, within
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .series import NOT_MEASURED, Series

GAP = Limit("joint_gap", "Joint Gap", 3.0, "mm")

# Blender does not say that a joint broke. A breakable one counts as broken if it never closes again, and parts by this.
_BROKEN_MM = 30.0

Pose = list[list[float]]  # (3, 4)


class Joint(TypedDict):
    name: str
    type: str
    bodies: list[int]  # its two, as indices into the track's
    travel: list[tuple[float, float] | None]  # what it allows along each axis; None where it is free
    breakable: bool
    pivot: Pose  # on the first frame


class JointFacts(TypedDict):
    """With no working joint, it has only the first two."""

    joints: list[Joint]
    unformed: dict[str, str]  # why, by name
    bodies: NotRequired[list[str]]
    controls: NotRequired[list[int]]  # indices into the bodies
    rest: NotRequired[list[Pose]]  # of the bodies, on the first frame
    first_frame: NotRequired[int]
    substeps: NotRequired[int]


JOINTS = Track("joints", JointFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(JOINTS)
    for name, reason in facts["unformed"].items():
        cause, details = f"{name} holds nothing: {reason}.", {"state": "unformed"}
        yield Finding(GAP.id, "not_measured", name, cause=cause, fix="Connect it, or delete it.", details=details)
    if not facts["joints"]:
        return
    mechanism = _Mechanism(recording)
    limits_mm = np.array([limits.of(GAP, joint["name"]) for joint in facts["joints"]])
    broken_at = _breaks(mechanism, limits_mm)
    series = Series(mechanism.frames, limits_mm)
    for frames, gaps_mm in mechanism.gaps_mm():
        series.add(frames, np.where(np.array(frames)[:, None] < broken_at, gaps_mm, NOT_MEASURED))
    for row, limit_mm in enumerate(limits_mm.tolist()):
        finding = _finding(mechanism, series, row, limit_mm)
        has_broken = broken_at[row] < mechanism.frames.stop and finding.status != "refused"
        yield _broken(finding, int(broken_at[row])) if has_broken else finding


class _Mechanism:
    """The joints of a recording. A joint's two anchors are its pivot, as each body sees it on the first frame.

    Here x, y and z come first in each array and the frames last, which makes NumPy several times faster.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording, self.facts = recording, recording.facts(JOINTS)
        joints, show = self.facts["joints"], recording.timeline.show
        self.frames = range(max(show.start, self.facts["first_frame"]), show.stop)
        self.pairs = np.array([joint["bodies"] for joint in joints])
        axes, pivots = _rigid(np.array([joint["pivot"] for joint in joints], float))
        turns, places = _rigid(np.array(self.facts["rest"], float)[self.pairs])
        self.anchors = np.einsum("kijb,kjb->ijb", turns, pivots[..., None] - places)
        self.axes = np.einsum("kij,klj->ilj", turns[..., 0], axes)  # they turn with the first body, as in Bullet
        self.travel = np.array([[ends or (-np.inf, np.inf) for ends in joint["travel"]] for joint in joints]).T
        self._controls = np.isin(self.pairs, self.facts["controls"])
        self._speeds: dict[int, Array] = {}  # by frame, `(joints, 2)`

    def gaps_mm(self) -> Iterator[tuple[range, Array]]:
        """Pieces of `(frames, joints)`."""
        for frames in self.recording.pieces("joints", "poses", self.frames):
            turns, anchors = self._anchors(frames)
            apart = np.einsum("kijf,kjf->ijf", turns, anchors[1] - anchors[0])
            along_axes = np.einsum("kij,kjf->ijf", self.axes, apart)
            forbidden = along_axes - np.clip(along_axes, *self.travel[..., None])
            gaps_mm = np.linalg.norm(forbidden, axis=0).T * self.recording.timeline.mm_per_unit
            yield frames, np.where(self.recording.array("joints", "enabled", frames), gaps_mm, NOT_MEASURED)

    def driver(self, joint: int, frame: int) -> tuple[str, float] | None:
        """The nearest moving control that the joint hangs from, and its speed in m/s where it is fastened."""
        if frame not in self._speeds:
            timeline = self.recording.timeline
            _, anchors = self._anchors(range(max(frame - 1, timeline.first), frame + 1))
            steps = np.linalg.norm(anchors[..., -1] - anchors[..., 0], axis=1).T
            self._speeds[frame] = steps * timeline.mm_per_unit / 1000 * timeline.fps
        speeds, controls = self._speeds[frame], self._controls
        reached, nearest = np.arange(len(self.pairs)) == joint, None
        while True:
            if (ends := controls & reached[:, None]).any():
                fastest = np.unravel_index(np.where(ends, speeds, -1).argmax(), ends.shape)
                found = self.facts["bodies"][self.pairs[fastest]], float(speeds[fastest])
                if found[1] > 0:
                    return found
                nearest = nearest or found
            held = np.zeros(len(self.facts["bodies"]), bool)
            held[self.pairs[reached[:, None] & ~controls]] = True
            wider = reached | held[self.pairs].any(axis=1)
            if (wider == reached).all():
                return nearest
            reached = wider

    def _anchors(self, frames: range) -> tuple[Array, Array]:
        """The first bodies' rotations `(3, 3, joints, frames)`, and the anchors `(2, 3, joints, frames)`."""
        turns, places = _rigid(self.recording.array("joints", "poses", frames).swapaxes(0, 1))
        own = [turns.take(bodies, axis=2) for bodies in self.pairs.T]
        anchors = [
            np.einsum("ikjf,kj->ijf", own[end], self.anchors[..., end]) + places.take(self.pairs[:, end], axis=1)
            for end in range(2)
        ]
        return own[0], np.array(anchors)


def _rigid(poses: Array) -> tuple[Array, Array]:
    """Rotation `(3, 3, ...)` and place `(3, ...)` of `(..., 3, 4)` poses.

    Bullet's joints know no scale, and so no mirroring either.
    """
    poses = np.ascontiguousarray(np.moveaxis(poses, (-2, -1), (0, 1)), float)
    x, y, z = axes = poses[:, :3].swapaxes(0, 1)
    with np.errstate(invalid="ignore", over="ignore"):  # a place that is not a number gives a gap that is none
        volume = sum(x[i] * (y[i - 2] * z[i - 1] - y[i - 1] * z[i - 2]) for i in range(3))
        scales = np.maximum(np.sqrt(np.einsum("ij...,ij...->i...", axes, axes)), 1e-12) * np.where(volume < 0, -1, 1)
        return poses[:, :3] / scales, poses[:, 3]


def _breaks(mechanism: _Mechanism, limits_mm: Array) -> Array:
    """`(joints,)`: the frame on which each broke, or the frame after the last."""
    never = mechanism.frames.stop
    breakable = np.array([joint["breakable"] for joint in mechanism.facts["joints"]])
    open_since, widest_mm = np.full(len(breakable), mechanism.frames.start), np.zeros(len(breakable))
    for frames, gaps_mm in mechanism.gaps_mm() if breakable.any() else ():
        for frame, row in zip(frames, gaps_mm, strict=True):
            closed = (row >= 0) & (row <= limits_mm)
            open_since = np.where(closed, frame + 1, open_since)
            widest_mm = np.where(closed, 0, np.maximum(widest_mm, row))
    return np.where(breakable & (widest_mm >= _BROKEN_MM) & np.isfinite(widest_mm), open_since, never)


def _finding(mechanism: _Mechanism, series: Series, row: int, limit_mm: float) -> Finding:
    joint = mechanism.facts["joints"][row]
    name, gap_mm, frame = joint["name"], float(series.worst[row]), int(series.worst_frame[row])
    details: dict[str, object] = {
        "type": joint["type"],
        "bodies": [mechanism.facts["bodies"][body] for body in joint["bodies"]],
    }
    if gap_mm == NOT_MEASURED:
        cause = f"{name} is disabled on every frame of the show, so it has no gap to measure."
        return Finding(GAP.id, "not_measured", name, cause=cause, details={**details, "state": "disabled"})

    status = within(gap_mm, limit_mm)
    details |= {"state": "closed" if status == "passed" else "open", "plot": series.plot(row)}
    cause = f"{name} opens {gap_mm:.3f} mm at frame {frame} (limit {limit_mm:.3f} mm)."
    more_substeps = f"raise the rigid-body world's substeps (now {mechanism.facts['substeps']})"
    fix = f"Rebake, bring the joined masses closer together, or {more_substeps} and iterations."
    if not math.isfinite(gap_mm):
        cause = f"{name} joins a body whose place is not a number at frame {frame}: the simulation has blown up."
    elif driver := mechanism.driver(row, frame):
        details |= {"control": driver[0], "control_speed_m_s": driver[1]}
        cause += f" Its control {driver[0]} moves at {driver[1]:.2f} m/s there."
        if status == "refused":
            fix = _remedy(mechanism, series.frames_over(row), gap_mm, driver, more_substeps)
    return GAP.finding(name, gap_mm, limit_mm, frame=frame, cause=cause, fix=fix, repair="rebake", details=details)


def _remedy(mechanism: _Mechanism, frames: str, gap_mm: float, driver: tuple[str, float], more_substeps: str) -> str:
    """A control's speed explains a gap of about its travel in one substep. A much wider one has another cause."""
    control, speed = driver
    substep_mm = speed * 1000 / mechanism.recording.timeline.fps / mechanism.facts["substeps"]
    if gap_mm <= 3 * substep_mm:
        return f"Slow {control} on {frames}, or {more_substeps}."
    return (
        "That speed does not explain the gap. Insert the held frame if it is refused too, and rebake if the keys "
        f"changed after baking. Otherwise the joint is overloaded on {frames}: {more_substeps} and iterations."
    )


def _broken(finding: Finding, frame: int) -> Finding:
    return replace(
        finding,
        status="warning",
        frame=frame,
        cause=f"{finding.subject} is breakable, and breaks at frame {frame}. Its gap is measured until then.",
        fix="If it should hold, raise its breaking threshold.",
        details={**finding.details, "state": "broken"},
    )


CHECK = Check(GAP.id, GAP.title, ("joints",), judge, (GAP,))
