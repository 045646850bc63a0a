"""Cache state: every frame of every bake is there, whole, and of the right size. `is_baked` is no evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self, TypedDict

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "cache_state"
_BAD_FRAMES = Limit(ID, "Cache State", 0, "frames")  # nobody can set it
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
    first_played: int | None = None  # of an imported file that starts after the show does
    edition: int = 1  # the first edition of the checks that finds fault with it

    def with_faults(self, faults: Iterable[tuple[int, str]]) -> Self:
        found = sorted(faults, key=lambda fault: fault[0])  # on one frame, the first given is named first
        return replace(self, bad_frames=len({frame for frame, _ in found}), faults=tuple(found[:_FAULTS_KEPT]))


class CacheFacts(TypedDict):
    caches: list[CacheState]


CACHES = Track("caches", CacheFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    show = recording.timeline.show
    for cache in recording.facts(CACHES)["caches"]:
        excused = replace(cache, bad_frames=0, faults=(), first_played=None, last_played=show[-1])
        yield _finding(cache if cache.edition <= limits.edition else excused, show)


def _finding(cache: CacheState, show: range) -> Finding:
    show_end = show[-1]
    name = f"{cache.subject}'s {cache.kind.removesuffix(' cache')} cache"
    details = {"kind": cache.kind, "where": cache.where, "frames": cache.frames}
    if cache.unmeasured and not cache.faults:
        cause = f"{cache.subject}: {cache.unmeasured}."
        return Finding(ID, "not_measured", cache.subject, cause=cause, details=details)

    cause = f"All {cache.frames} frames of {name} are {cache.where}."
    finding = _BAD_FRAMES.finding(cache.subject, cache.bad_frames, 0, cause=cause, details=details)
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
        return replace(finding, frame=frame, cause=cause, fix=fix, repair=repair)
    if cache.first_played is not None:
        held = f"{cache.first_played}-{cache.last_played}"
        cause = f"{name} plays on frames {held}, but the show is {show[0]}-{show_end}."
        fix = "Unless it should wait there, set its Frame Offset, or make its files again for the show's frames."
        missed = min(max(cache.first_played - show[0], 0) + max(show_end - cache.last_played, 0), len(show))
        return replace(finding, status="warning", frame=show[0], measured=missed, cause=cause, fix=fix)
    if cache.last_played < show_end:
        cause = f"{name} ends at frame {cache.last_played}, but the show runs to {show_end}."
        fix = "Unless it should freeze there, move the cache's end to the show's, and rebake."
        fix = fix if cache.can_rebake else "Unless it should stop there, make its files again, up to the show's end."
        return replace(
            finding,
            status="warning",
            frame=cache.last_played,
            measured=show_end - cache.last_played,
            cause=cause,
            fix=fix,
        )
    return finding


CHECK = Check(ID, "Cache State", ("caches",), judge)
