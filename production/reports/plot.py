"""Figures over time against a limit. Reports and the solver's evidence draw them as SVG, the viewport as lines."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import chain, groupby

from ...core.findings import Finding

Point = tuple[float, float]

_LEFT, _RIGHT, _ABOVE, _BELOW = 56, 16, 24, 26  # the margins, in pixels
_LEAST_TOP = 1e-3  # so that rounding noise is not drawn as a landscape
_PIXELS_FOR_A_FRAME, _PIXELS_FOR_A_VALUE = 65, 26  # between labels


@dataclass(frozen=True)
class Plot:
    """Lines in a unit square whose origin is at the bottom left. A frame with no figure breaks a line."""

    first: int
    last: int
    bottom: float
    top: float
    curves: Mapping[str, list[list[Point]]]  # by their colour in SVG
    limit: float | None
    worst: Point | None = None

    @property
    def lines(self) -> list[list[Point]]:
        return [*chain(*self.curves.values())]

    def across(self, frame: float) -> float:
        return (frame - self.first) / max(self.last - self.first, 1)

    def up(self, value: float) -> float:
        return (value - self.bottom) / (self.top - self.bottom)


def plot(first: int, curves: Mapping[str, Sequence[float | None]], limit: float | None, step: int = 1) -> Plot:
    """Each value stands for `step` frames, counted from `first`."""
    known = [0.0, limit or 0.0, *(value for value in chain(*curves.values()) if value and math.isfinite(value))]
    last = first + max(max(map(len, curves.values())) * step - 1, 1)
    axes = Plot(first, last, 1.1 * min(known), max(1.1 * max(known), _LEAST_TOP), {}, None)

    def lines(values: Sequence[float | None]) -> list[list[Point]]:
        points = [
            (axes.across(first + index * step + (step - 1) / 2), axes.up(value))
            if value is not None and math.isfinite(value)
            else None
            for index, value in enumerate(values)
        ]
        return [[*filter(None, run)] for is_known, run in groupby(points, bool) if is_known]

    drawn = {colour: lines(values) for colour, values in curves.items()}
    return replace(axes, curves=drawn, limit=None if limit is None else axes.up(limit))


def plot_of(finding: Finding) -> Plot | None:
    series = finding.details.get("plot")
    if not series or all(value is None for value in series["values"]):
        return None
    made = plot(series["first"], {"var(--own, #888)": series["values"]}, finding.limit, series["step"])
    if finding.frame is None or (value := value_at(finding, finding.frame)) is None:
        return made
    return replace(made, worst=(made.across(finding.frame), made.up(value)))


def value_at(finding: Finding, frame: int) -> float | None:
    """The worst figure of the few frames around this one, if it was measured."""
    if not (series := finding.details.get("plot")):
        return None
    index = (frame - series["first"]) // series["step"]
    return series["values"][index] if 0 <= index < len(series["values"]) else None


def svg_elements(plot: Plot, title: str, size: tuple[int, int], shaded: Iterable[Point] = ()) -> Iterator[str]:
    """They fill `size`, and take their text's colour from the page. `shaded` are stretches, by first and last frame."""
    width, height = size[0] - _LEFT - _RIGHT, size[1] - _ABOVE - _BELOW

    def at(x: float, y: float) -> str:
        return f"{_LEFT + min(max(x, 0), 1) * width:.1f} {_ABOVE + (1 - y) * height:.1f}"

    def text(words: str, x: float, y: float, style: str) -> str:
        words = escape("".join(filter(str.isprintable, words)))
        return f'<text transform="translate({at(x, y)})" {style} fill="currentColor">{words}</text>'

    yield '<g fill="none" stroke-linecap="round" stroke-linejoin="round">'
    yield text(title, 0, 1, 'y="-7" font-weight="bold"')
    for left, right in ((plot.across(first - 0.5), plot.across(last + 0.5)) for first, last in shaded):
        yield f'<path d="M{at(left, 0)} {at(left, 1)} {at(right, 1)} {at(right, 0)}" fill="#e8f1e4"/>'
    for value in ticks(plot.bottom, plot.top, height // _PIXELS_FOR_A_VALUE):
        yield f'<path d="M{at(0, plot.up(value))}h{width}" stroke="#888" stroke-opacity=".25"/>'
        yield text(f"{value:zg}", 0, plot.up(value), 'x="-6" y="4" text-anchor="end"')
    for frame in ticks(plot.first, plot.last, min(width // _PIXELS_FOR_A_FRAME, plot.last - plot.first)):
        yield text(f"{frame:z.0f}", plot.across(frame), 0, 'y="17" text-anchor="middle"')
    yield text("frame", 0, 0, 'x="-18" y="17" text-anchor="end" opacity=".6"')
    yield f'<path d="M{at(0, 1)} {at(0, 0)} {at(1, 0)}" stroke="#888"/>'
    if plot.limit is not None:
        yield f'<path d="M{at(0, plot.limit)}h{width}" stroke="#888" stroke-dasharray="5 5"/>'
        yield text("limit", 1, plot.limit, 'y="-4" text-anchor="end" opacity=".6"')
    for colour, lines in plot.curves.items():
        path = "".join(f"M{' '.join(at(*point) for point in line)}h0" for line in lines)  # h0 shows a lone point
        yield f'<path class="figure" d="{path}" stroke="{colour}" stroke-width="2"/>'
        if plot.worst:
            yield f'<path d="M{at(*plot.worst)}h0" stroke="{colour}" stroke-width="9"/>'
    yield "</g>"


def ticks(low: float, high: float, most: int) -> list[float]:
    """About `most` round numbers from `low` to `high`, or fewer."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next((each * power for each in (1, 2, 5) if (high - low) / (each * power) <= most), 10 * power)
    return [count * step for count in range(math.ceil(low / step), math.floor(high / step) + 1)]
