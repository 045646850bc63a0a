"""The checks that the gate runs: every module here that defines `CHECK`, and those that studios register."""

import difflib
import importlib
import pkgutil
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import BadInput
from ..core.findings import Finding
from ..core.limits import Limit, Limits

if TYPE_CHECKING:
    from ..core.recording import Earlier, Recording
    from .faces import Faces


@dataclass(frozen=True)
class Check:
    """`needs` names the tracks that it reads (modules of `scene/probes`), and `may_read` those it can do without.

    `judge` looks at one recording. `compare` gets the reopened file's, and the playbacks that came before it.
    `faces` gives those to colour for one of its findings. `edition` is the one in which it became as strict as it is.
    """

    id: str
    title: str
    needs: tuple[str, ...]
    judge: Callable[["Recording", Limits], Iterable[Finding]] = lambda recording, limits: ()
    limits: tuple[Limit, ...] = ()
    compare: Callable[["Recording", Sequence["Earlier"], Limits], Iterable[Finding]] | None = None
    may_read: tuple[str, ...] = ()
    faces: Callable[["Recording", Finding], "Faces | None"] | None = None
    edition: int = 1


_registered: dict[str, Check] = {}


def register_check(check: Check) -> None:
    """Add a check to every validation and commit that this process runs."""
    if any(check.id == other.id for other in all_checks()):
        raise BadInput(f"There is already a check called {check.id}; give yours another id.")
    _registered[check.id] = check


def unregister_check(check: Check) -> None:
    _registered.pop(check.id, None)


def all_checks(only: Collection[str] | None = None) -> list[Check]:
    """All of them, or those whose ids are in `only`."""
    return [check for check in (*_built_in(), *_registered.values()) if only is None or check.id in only]


def all_limits() -> dict[str, Limit]:
    return {limit.id: limit for check in all_checks() for limit in check.limits}


def known_limits() -> dict[str, Limit]:
    """The gate's, and those of the other flows: the `LIMITS` of any module here or below."""
    found = pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}.")
    others = (limit for each in found for limit in getattr(importlib.import_module(each.name), "LIMITS", ()))
    return {limit.id: limit for limit in others} | all_limits()


def needed_tracks(only: Collection[str] | None = None) -> list[str]:
    return sorted({track for check in all_checks(only) for track in check.needs + check.may_read})


def in_force(limits: Limits) -> Limits:
    """The same limits with today's defaults written out, for a version to keep."""
    return limits.over(Limits({name: limit.default for name, limit in all_limits().items()}))


def loosened(limits: Limits, accepted: Limits, version: str) -> Iterator[Finding]:
    """A warning for each limit that is looser than it was in the accepted version."""
    for limit in all_limits().values():
        own = {name for each in (limits, accepted) for name, values in each.subjects.items() if limit.id in values}
        for subject in ("", *sorted(own)):
            now, then = limits.of(limit, subject), accepted.of(limit, subject)
            if limit.is_looser(now, than=then):
                name = f"{limit.title} of {subject}" if subject else limit.title
                cause = f"The limit {name} is {now:g} {limit.unit}. {version} was judged by {then:g} {limit.unit}."
                fix = "Put it back, unless the change is meant."
                yield Finding(
                    "looser_limit",
                    "warning",
                    name,
                    measured=now,
                    limit=then,
                    unit=limit.unit,
                    cause=cause,
                    fix=fix,
                    stage="plan",
                )


def unknown_limits(limits: Limits) -> Iterator[Finding]:
    """A mistyped limit would bind nothing. It is only a warning, since it may belong to a check not loaded here."""
    others = {name for values in (limits.scene, *limits.subjects.values()) for name in values} - {*all_limits()}
    known = known_limits() if others else {}  # it imports SciPy, which a commit can do without
    for name in sorted(others - {*known}):
        cause = f"A limit is set for {name}, which no check here has, so it binds nothing."
        close = difflib.get_close_matches(name.lower(), known, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"The limits are {', '.join(known)}."
        yield Finding("unknown_limit", "warning", name, cause=cause, fix=fix, stage="plan")


def judge(
    recording: "Recording", limits: Limits, only: Collection[str] | None = None, compared_with: Sequence["Earlier"] = ()
) -> tuple[Finding, ...]:
    """Run every check whose tracks were recorded. A probe records no track where the scene has nothing for it."""
    checks = [check for check in all_checks(only) if all(map(recording.has, check.needs))]
    findings = [finding for check in checks for finding in check.judge(recording, limits)]
    for compare in (check.compare for check in checks if check.compare and compared_with):
        findings += compare(recording, compared_with, limits)
    return limits.waived(replace(finding, stage=recording.stage) for finding in findings)


@cache
def _built_in() -> tuple[Check, ...]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = (importlib.import_module(f".{name}", __package__) for name in names)
    return tuple(module.CHECK for module in modules if hasattr(module, "CHECK"))
