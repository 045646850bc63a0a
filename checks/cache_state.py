"""Cache state: every frame of every bake is there, whole, and of the right size. `is_baked` is no evidence."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from .catalogue import Check
from .findings import Finding
from .limits import Limits
from .recording import Recording

ID = "cache_state"


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    """The facts are those of `cache_io.state.CacheState`."""
    return (_finding(cache, recording.timeline.last) for cache in recording.facts("caches")["caches"])


def _finding(cache: Mapping[str, Any], show_end: int) -> Finding:
    name, kind, where = cache["subject"], cache["kind"], cache["where"]
    details = {"kind": kind, "where": where, "frames": cache["frames"]}
    if cache["unmeasured"]:
        return Finding(ID, "not_measured", name, cause=f"{name}: {cache['unmeasured']}.", details=details)

    faults = cache["faults"]
    cause = f"All {cache['frames']} frames of {name}'s {kind} cache are {where}."
    finding = Finding(ID, "passed", name, None, cache["bad_frames"], 0, "frames", cause, details=details)
    if faults:
        frame, fault = faults[0]
        others = f", and {cache['bad_frames'] - 1} more are bad" if cache["bad_frames"] > 1 else ""
        cause = f"{name}'s {kind} cache should be {where}, but frame {frame} {fault}{others}."
        fix = "Rebake it, or put its files back."
        if orphan := cache["orphan"]:
            cause += f" Frames of that name lie in {orphan}: was the file renamed?"
            fix = f"Rebake it, or rename {orphan} if those frames are this shot's."
            details["orphan"] = orphan
        return replace(finding, status="refused", frame=frame, cause=cause, fix=fix, repair="rebake")
    if cache["last_played"] < show_end:
        cause = f"{name}'s {kind} cache ends at frame {cache['last_played']}, but the show runs to {show_end}."
        fix = "Unless it should freeze there, move the cache's end to the show's, and rebake."
        return replace(finding, status="warning", frame=cache["last_played"], cause=cause, fix=fix)
    return finding


CHECK = Check(ID, "Cache State", ("caches",), judge)
