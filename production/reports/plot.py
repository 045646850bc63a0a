"""A finding's figure over time against its limit, as lines in a unit square. The page and the viewport draw it."""

from dataclasses import dataclass
from itertools import groupby

from ...core.findings import Finding

Point = tuple[float, float]


@dataclass(frozen=True)
class Plot:
    """The origin is at the bottom left. A frame with no figure breaks the line."""

    first: int
    last: int
    top: float
    lines: list[list[Point]]
    limit: float | None
    worst: Point | None

    def across(self, frame: float) -> float:
        return (frame - self.first) / max(self.last - self.first, 1)


def plot_of(finding: Finding) -> Plot | None:
    plot = finding.details.get("plot")
    if not plot or all(value is None for value in plot["values"]):
        return None
    first, step, values = plot["first"], plot["step"], plot["values"]
    top = 1.1 * max(finding.limit or 0, *(value or 0 for value in values)) or 1.0
    span = max(len(values) * step - 1, 1)
    points = [
        None if value is None else ((index * step + (step - 1) / 2) / span, value / top)
        for index, value in enumerate(values)
    ]
    lines = [[point for point in run if point] for is_known, run in groupby(points, bool) if is_known]
    worst = None
    if finding.frame is not None and (value := value_at(finding, finding.frame)) is not None:
        worst = ((finding.frame - first) / span, value / top)
    return Plot(first, first + span, top, lines, None if finding.limit is None else finding.limit / top, worst)


def value_at(finding: Finding, frame: int) -> float | None:
    """The worst figure of the few frames around this one, if it was measured."""
    if not (plot := finding.details.get("plot")):
        return None
    index = (frame - plot["first"]) // plot["step"]
    return plot["values"][index] if 0 <= index < len(plot["values"]) else None
