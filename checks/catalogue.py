"""The checks that the gate runs: every module here that defines `CHECK`, and those that studios register."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import BadInput
from .findings import Finding
from .limits import Limit, Limits

if TYPE_CHECKING:
    from .recording import Recording


@dataclass(frozen=True)
class Check:
    """`needs` names the probes (modules of `scene/probes`) whose tracks `judge` reads."""

    id: str
    title: str
    needs: tuple[str, ...]
    judge: Callable[["Recording", Limits], Iterable[Finding]]
    limits: tuple[Limit, ...] = ()


_registered: dict[str, Check] = {}


def register_check(check: Check) -> None:
    """Add a check to every validation and commit that this process runs."""
    if any(check.id == other.id for other in all_checks()):
        raise BadInput(f"There is already a check called {check.id}; give yours another id.")
    _registered[check.id] = check


def unregister_check(check: Check) -> None:
    _registered.pop(check.id, None)


def all_checks() -> list[Check]:
    return [*_built_in(), *_registered.values()]


def needed_tracks() -> list[str]:
    return sorted({track for check in all_checks() for track in check.needs})


def judge(recording: "Recording", limits: Limits) -> tuple[Finding, ...]:
    """Run every check whose tracks were recorded. A probe records no track where the scene has nothing for it."""
    return tuple(
        replace(finding, stage=recording.stage)
        for check in all_checks()
        if all(recording.has(track) for track in check.needs)
        for finding in check.judge(recording, limits)
    )


@cache
def _built_in() -> tuple[Check, ...]:
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]))
    modules = (importlib.import_module(f".{name}", __package__) for name in names)
    return tuple(module.CHECK for module in modules if hasattr(module, "CHECK"))
