"""Render settings: a render builds the mesh that was simulated, and has a camera."""

from collections.abc import Iterator
from typing import TypedDict

from ..core.findings import Finding, Status
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "render_settings"


class BlockedDriver(TypedDict):
    owner: str
    path: str
    feeds: bool  # whether a simulation depends on it


class RenderDifference(TypedDict):
    subject: str
    difference: str
    changes_points: bool


class SetupFacts(TypedDict):
    has_camera: bool
    blocked_drivers: list[BlockedDriver]
    simulations: list[str]
    render_differences: list[RenderDifference]


SETUP = Track("setup", SetupFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(SETUP)
    if not facts["has_camera"]:
        yield Finding(ID, "warning", "Scene", cause="The scene has no camera, so it cannot render.", fix="Give it one.")
    for subject in facts["simulations"]:
        found = [each for each in facts["render_differences"] if each["subject"] == subject]
        if not found:
            yield Finding(ID, "passed", subject, cause=f"{subject} is built alike for the viewport and for renders.")
            continue
        cause = f"{subject} will not render as it plays: {'; '.join(each['difference'] for each in found)}."
        status: Status = "warning"
        if any(each["changes_points"] for each in found):
            status, cause = "refused", f"{cause} With other points than the bake's, the render ignores the bake."
        yield Finding(ID, status, subject, cause=cause, fix="Make the two settings equal, and rebake.")


CHECK = Check(ID, "Render Settings", ("setup",), judge)
