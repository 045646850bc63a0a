"""Drivers: what was measured is the real show only if every driver ran."""

from collections.abc import Iterator
from typing import TypedDict

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "drivers"
_FIX = (
    "If you trust the file, allow its scripts (--scripts, or Run Scripts). If they are allowed already, the expression "
    "fails: define its functions in a registered text, or bake it to keys."
)


class BlockedDriver(TypedDict):
    owner: str
    path: str
    feeds: bool  # whether a simulation depends on it


class SetupFacts(TypedDict):
    has_camera: bool
    blocked_drivers: list[BlockedDriver]


SETUP = Track("setup", SetupFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    by_owner = {each["owner"]: each for each in recording.facts(SETUP)["blocked_drivers"]}
    for owner, driver in by_owner.items():
        cause = f"The driver on {owner}'s {driver['path']} needs Python scripts, and did not run."
        if driver["feeds"]:
            yield Finding(ID, "refused", owner, cause=f"{cause} A simulation depends on it.", fix=_FIX)
        else:
            yield Finding(ID, "not_measured", owner, cause=f"{cause} What it moves was measured at rest.", fix=_FIX)


CHECK = Check(ID, "Drivers", ("setup",), judge)
