"""One row of the table of methods, as reports and evidence keep it."""

from typing import TypedDict


class Row(TypedDict, total=False):
    """A method with no answer has only its `proposal`. In a report, a figure that was not measured is None."""

    proposal: str
    frames: int
    frames_passed: int
    supports: int
    supports_passed: int
    support_mm: float | None
    speed: float | None
    raw_speed: float | None
    occlusion_points: float | None
    depth: float | None
