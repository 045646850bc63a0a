"""The checks that the gate runs: every module here that defines `CHECK`, and those that studios register."""

import importlib
import pkgutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import BadInput
from ..core.findings import Finding
from ..core.limits import Limit, Limits, switched_off

if TYPE_CHECKING:
    from ..core.recording import Earlier, Recording
    from .faces import Faces


@dataclass(frozen=True)
class Check:
    """`needs` names the tracks that it reads (modules of `scene/probes`), and `may_read` those it can do without.

    `judge` looks at one recording. `compare` gets the reopened file's, and the playbacks that came before it.
    `faces` gives those to colour for one of its findings. `edition` is the one in which it became as strict as it is.
    `parts` are the ids, other than its own, that its findings may carry.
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
    parts: tuple[str, ...] = ()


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


def judge(
    recording: "Recording", limits: Limits, only: Collection[str] | None = None, compared_with: Sequence["Earlier"] = ()
) -> tuple[Finding, ...]:
    """Run every check whose tracks were recorded. A probe records no track where the scene has nothing for it."""
    checks = [check for check in all_checks(only) if all(map(recording.has, check.needs))]
    running = [check for check in checks if not limits.is_off(check.id)]
    found = [(check, check.judge(recording, limits)) for check in running]
    found += [
        (each, each.compare(recording, compared_with, limits)) for each in running if each.compare and compared_with
    ]
    findings = [finding for check, own in found for finding in limits.waived(own, part_of=check.id)]
    return tuple(replace(finding, stage=recording.stage) for finding in (*findings, *unjudged(checks, limits)))


def unjudged(checks: Iterable[Check], limits: Limits) -> list[Finding]:
    """One finding for each of these checks that is off."""
    return [switched_off(Finding(each.id, "not_measured", "Scene")) for each in checks if limits.is_off(each.id)]


@cache
def _built_in() -> tuple[Check, ...]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = (importlib.import_module(f".{name}", __package__) for name in names)
    return tuple(module.CHECK for module in modules if hasattr(module, "CHECK"))
