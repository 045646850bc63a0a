"""Cache state: every frame of every bake is there, whole, and of the right size. `is_baked` is no evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from .catalogue import Check

ID = "cache_state"
_FAULTS_KEPT = 20


@dataclass(frozen=True)
class CacheState:
    """The facts of the `caches` track, for one cache."""

    subject: str
    kind: str
    where: str
    frames: int
    last_played: int
    bad_frames: int = 0
    faults: tuple[tuple[int, str], ...] = ()  # the first few: a frame, and what is wrong with it
    orphan: str | None = None  # another folder that holds frames of this name
    unmeasured: str | None = None  # why the cache could not be read
    can_rebake: bool = True

    def with_faults(self, faults: Iterable[tuple[int, str]]) -> Self:
        found = sorted(faults)
        return replace(self, bad_frames=len({frame for frame, _ in found}), faults=tuple(found[:_FAULTS_KEPT]))


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    return (_finding(CacheState(**facts), recording.timeline.last) for facts in recording.facts("caches")["caches"])


def _finding(cache: CacheState, show_end: int) -> Finding:
    name = f"{cache.subject}'s {cache.kind.removesuffix(' cache')} cache"
    details: dict[str, Any] = {"kind": cache.kind, "where": cache.where, "frames": cache.frames}
    if cache.unmeasured:
        return Finding(
            ID, "not_measured", cache.subject, cause=f"{cache.subject}: {cache.unmeasured}.", details=details
        )

    cause = f"All {cache.frames} frames of {name} are {cache.where}."
    finding = Finding(ID, "passed", cache.subject, None, cache.bad_frames, 0, "frames", cause, details=details)
    if cache.faults:
        frame, fault = cache.faults[0]
        others = f", and {cache.bad_frames - 1} more are bad" if cache.bad_frames > 1 else ""
        cause = f"{name} should be {cache.where}, but frame {frame} {fault}{others}."
        fix = "Rebake it, or put its files back." if cache.can_rebake else "Put its files back, or make them again."
        if cache.orphan:
            cause += f" Frames of that name lie in {cache.orphan}: was the file renamed?"
            fix = f"Rebake it, or rename {cache.orphan} if those frames are this shot's."
            details["orphan"] = cache.orphan
        repair = "rebake" if cache.can_rebake else None
        return replace(finding, status="refused", frame=frame, cause=cause, fix=fix, repair=repair)
    if cache.last_played < show_end:
        cause = f"{name} ends at frame {cache.last_played}, but the show runs to {show_end}."
        fix = "Unless it should freeze there, move the cache's end to the show's, and rebake."
        fix = fix if cache.can_rebake else "Unless it should stop there, make its files again, up to the show's end."
        return replace(finding, status="warning", frame=cache.last_played, cause=cause, fix=fix)
    return finding


CHECK = Check(ID, "Cache State", ("caches",), judge)
