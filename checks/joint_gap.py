"""Joint gap: the separation that a joint's type forbids, on every frame of the show. Glue is meant to yield."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .joints.advice import Opening, advise
from .joints.mechanism import Mechanism
from .joints.track import JOINTS
from .series import NOT_MEASURED, Series

GAP = Limit("joint_gap", "Joint Gap", 3.0, "mm")

# Blender does not say that a joint broke. A breakable one counts as broken if it never closes again, and parts by this.
_BROKEN_MM = 30.0
_LASTING = 0.8  # of the frames, on which a joint that has formed wrongly is open


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(JOINTS)
    for name, fault in facts["unformed"].items():
        cause = f"{name} holds nothing: {fault['reason']}."
        yield Finding(GAP.id, "not_measured", name, cause=cause, fix=fault["fix"], details={"state": "unformed"})
    if not facts["joints"]:
        return
    mechanism = Mechanism(recording)
    limits_mm = [limits.of(GAP, joint["name"]) for joint in facts["joints"]]
    series = Series(mechanism.frames, limits_mm)
    for frames, gaps_mm in mechanism.gaps_mm():
        series.add(frames, gaps_mm)
    broken_at = _breaks(mechanism)
    for row, joint in enumerate(facts["joints"]):
        details: dict[str, object] = {
            "type": joint["type"],
            "bodies": mechanism.names(row),
            "assembly": joint["assembly"],
        }
        if series.worst[row] == NOT_MEASURED:
            cause = f"{joint['name']} is disabled on every frame of the show, so it has no gap to measure."
            yield Finding(GAP.id, "not_measured", joint["name"], cause=cause, details={**details, "state": "disabled"})
        elif joint["breakable"]:
            frame = int(broken_at[row])
            yield _glue(joint["name"], frame if frame in mechanism.frames else None, details)
        else:
            yield _gap(mechanism, series, row, limits_mm[row], details)


def _breaks(mechanism: Mechanism) -> Array:
    """`(joints,)`: the frame on which each broke, or the frame after the last."""
    breakable = np.array([joint["breakable"] for joint in mechanism.facts["joints"]])
    open_since, widest_mm = np.full(len(breakable), mechanism.frames.start), np.zeros(len(breakable))
    for frames, gaps_mm in mechanism.gaps_mm() if breakable.any() else ():
        for frame, row in zip(frames, gaps_mm, strict=True):
            closed = (row <= GAP.default) & ((row >= 0) | (widest_mm == 0))
            open_since = np.where(closed, frame + 1, open_since)
            widest_mm = np.where(closed, 0, np.maximum(widest_mm, row))
    return np.where(widest_mm < _BROKEN_MM, mechanism.frames.stop, open_since)


def _glue(name: str, broken_at: int | None, details: Mapping[str, object]) -> Finding:
    cause = f"{name} is breakable, and {'does not part' if broken_at is None else f'breaks at frame {broken_at}'}."
    details = {**details, "breakable": True, "state": "closed" if broken_at is None else "broken"}
    return Finding(GAP.id, "passed", name, frame=broken_at, cause=cause, details=details)


def _gap(mechanism: Mechanism, series: Series, row: int, limit_mm: float, known: Mapping[str, object]) -> Finding:
    name, gap_mm, frame = mechanism.facts["joints"][row]["name"], float(series.worst[row]), int(series.worst_frame[row])
    details = {**known, "state": "closed" if gap_mm <= limit_mm else "open", "plot": series.plot(row)}
    if not math.isfinite(gap_mm):
        cause = f"{name} joins a body whose place is not a number at frame {frame}: the simulation has blown up."
        fix = "Rebake. If it blows up again, look for a key, a mass or a force that is far too large."
        return GAP.finding(name, gap_mm, limit_mm, frame=frame, cause=cause, fix=fix, repair="rebake", details=details)

    cause, fix = f"{name} opens {gap_mm:.3f} mm at frame {frame} (limit {limit_mm:.3f} mm).", ""
    cause += " It joins {} and {}.".format(*mechanism.names(row))
    if gap_mm > limit_mm and (pixels := _pixels(mechanism.recording, row, frame, gap_mm)) is not None:
        details["pixels"] = pixels
        cause += f" The gap is {pixels:.1f} px in the render." if pixels else " It is out of frame there."
    if driver := mechanism.driver(row, frame):
        details |= {"control": driver[0], "control_speed_m_s": driver[1]}
        cause += f" Its control {driver[0]} moves at {driver[1]:.2f} m/s there." if driver[1] else ""
    if gap_mm > limit_mm:
        details["bad_frames"] = runs = series.runs_over(row)
        is_lasting = sum(last - first + 1 for first, last in runs) >= _LASTING * len(mechanism.frames)
        opening = Opening(row, frame, gap_mm, limit_mm, series.frames_over(row), is_lasting, driver)
        details["reason"], fix = advise(mechanism, opening)
    return GAP.finding(name, gap_mm, limit_mm, frame=frame, cause=cause, fix=fix, repair="rebake", details=details)


def _pixels(recording: Recording, row: int, frame: int, gap_mm: float) -> float | None:
    """None with no camera to see it."""
    per_unit = float(recording.array("joints", "pixels_per_unit", range(frame, frame + 1))[0, row])
    return None if math.isnan(per_unit) else per_unit * gap_mm / recording.timeline.mm_per_unit


CHECK = Check(GAP.id, GAP.title, ("joints",), judge, (GAP,), may_read=("forming",))
