"""Plots of clearance and of correction speed, as SVG."""

from collections.abc import Iterable, Mapping, Sequence

from ...checks.footing.brief import Brief
from ...checks.footing.figures import measure
from ...checks.footing.limits import CORRECTION_SPEED
from ...checks.footing.performance import Performance
from ...checks.footing.phases import runs
from ..reports.plot import plot, svg_elements
from .request import METHODS

_COLOURS = {"source": "#222222", "root-height": "#999999", "per-frame": "#e69f00", "coordinated": "#0072b2"}
_PANEL = (760, 180)
_LEGEND = 28


def plot_clearance(brief: Brief, source: Performance, results: Mapping[str, Performance]) -> str:
    played, first, panels = {"source": source, **results}, int(source.frames[0]), []
    for foot, name in enumerate(brief.feet):
        curves = {_COLOURS[method]: (1000 * each.clearance[:, foot]).tolist() for method, each in played.items()}
        stances = [(first + run.start, first + run.stop - 1) for run in runs(brief.support[:, foot])]
        title = f"{name}: clearance of the sole in mm (shaded where it supports)"
        panels.append(svg_elements(plot(first, curves, None), title, _PANEL, stances))
    return _sheet(played, panels)


def plot_speed(brief: Brief, source: Performance, results: Mapping[str, Performance]) -> str:
    speeds = {_COLOURS[method]: measure(brief, source, each)[CORRECTION_SPEED] for method, each in results.items()}
    bounds, panels = brief.bounds(CORRECTION_SPEED, ("body", *brief.feet)), []
    for title, tracks in (("Body", slice(1)), ("Fastest foot", slice(1, None))):
        curves = {colour: speed.values[:, tracks].max(axis=1).tolist() for colour, speed in speeds.items()}
        made = plot(int(source.frames[0]), curves, bounds[tracks].min())
        panels.append(svg_elements(made, f"{title}: correction speed in m/s", _PANEL))
    return _sheet(results, panels)


def _sheet(methods: Iterable[str], panels: Sequence[Iterable[str]]) -> str:
    """The panels one below the other, under a legend."""
    size = f'width="{_PANEL[0]}" height="{_LEGEND + _PANEL[1] * len(panels)}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">']
    parts.append(f'<rect {size} fill="white"/>')
    for index, name in enumerate(methods):
        left = 56 + 170 * index
        parts.append(f'<path d="M{left} 14h20" stroke="{_COLOURS[name]}" stroke-width="3"/>')
        parts.append(f'<text x="{left + 26}" y="18">{METHODS.get(name, name)}</text>')
    for index, panel in enumerate(panels):
        parts += [f'<g transform="translate(0 {_LEGEND + _PANEL[1] * index})">', *panel, "</g>"]
    return "\n".join([*parts, "</svg>\n"])
