"""Plots of clearance and of correction speed, as SVG."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from ...checks.footing import limits
from ...checks.footing.brief import Brief
from ...checks.footing.figures import measure
from ...checks.footing.performance import Performance
from ...checks.footing.phases import runs
from ...core.arrays import Floats, Ints, Mask
from .request import METHODS

_COLOURS = {"source": "#222222", "root-height": "#999999", "per-frame": "#e69f00", "coordinated": "#0072b2"}
_WIDTH, _LEFT, _RIGHT = 760, 56, 16
_LEGEND, _TITLE, _HEIGHT, _AXIS = 28, 24, 130, 26


@dataclass(frozen=True)
class _Panel:
    title: str
    lines: Mapping[str, Floats]  # (frames,) for the source and each method
    limit: float | None = None
    shaded: Mask | None = None


def plot_clearance(brief: Brief, source: Performance, results: Mapping[str, Performance]) -> str:
    panels = [
        _Panel(
            f"{name}: clearance of the sole in mm (shaded where it supports)",
            {method: 1000 * each.clearance[:, foot] for method, each in {"source": source, **results}.items()},
            shaded=brief.support[:, foot],
        )
        for foot, name in enumerate(brief.feet)
    ]
    return _figure(source.frames, panels)


def plot_speed(brief: Brief, source: Performance, results: Mapping[str, Performance]) -> str:
    speeds = {method: measure(brief, source, each)[limits.CORRECTION_SPEED].values for method, each in results.items()}
    limit = brief.limits.of(limits.CORRECTION_SPEED)
    panels = [
        _Panel(
            f"{title}: correction speed in m/s", {it: each[:, tracks].max(axis=1) for it, each in speeds.items()}, limit
        )
        for title, tracks in (("Body", slice(1)), ("Fastest foot", slice(1, None)))
    ]
    return _figure(source.frames, panels)


def _figure(frames: Ints, panels: Sequence[_Panel]) -> str:
    pitch = _TITLE + _HEIGHT + _AXIS
    size = f'width="{_WIDTH}" height="{_LEGEND + pitch * len(panels)}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">']
    parts.append(f'<rect {size} fill="white"/>')
    for index, name in enumerate(name for name in _COLOURS if name in panels[0].lines):
        left = _LEFT + 170 * index
        parts.append(f'<path d="M{left} 14h20" stroke="{_COLOURS[name]}" stroke-width="3"/>')
        parts.append(f'<text x="{left + 26}" y="18">{METHODS.get(name, name)}</text>')
    for index, panel in enumerate(panels):
        parts += [
            f'<g transform="translate({_LEFT} {_LEGEND + _TITLE + pitch * index})">',
            *_draw(frames, panel),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _draw(frames: Ints, panel: _Panel) -> Iterator[str]:
    width = _WIDTH - _LEFT - _RIGHT
    values = np.concatenate([*panel.lines.values(), [0.0, 1.1 * (panel.limit or 0.0)]])
    low, high = float(np.nanmin(values)), max(float(np.nanmax(values)), 1e-3)

    def across(frame: Floats | Ints | float) -> Floats:
        return np.interp(frame, (frames[0] - 0.5, frames[-1] + 0.5), (0, width))

    def up(value: Floats | float) -> Floats:
        return np.interp(value, (low, high), (_HEIGHT - 4, 4))

    yield f'<text y="-7" font-weight="bold">{escape("".join(filter(str.isprintable, panel.title)))}</text>'
    for run in runs(panel.shaded) if panel.shaded is not None else ():
        left, right = across(frames[run.start] - 0.5), across(frames[run.stop - 1] + 0.5)
        yield f'<rect x="{left:.1f}" width="{right - left:.1f}" height="{_HEIGHT}" fill="#e8f1e4"/>'
    for tick in _ticks(low, high, 5):
        yield f'<path d="M0 {up(tick):.1f}H{width}" stroke="#dddddd"/>'
        yield f'<text x="-6" y="{up(tick) + 4:.1f}" text-anchor="end">{tick:zg}</text>'
    for tick in _ticks(frames[0], max(frames[-1], frames[0] + 10), 10):
        if tick <= frames[-1]:
            yield f'<text x="{across(tick):.1f}" y="{_HEIGHT + 15}" text-anchor="middle">{tick:g}</text>'
    yield f'<text x="-6" y="{_HEIGHT + 15}" text-anchor="end" fill="#666666">frame</text>'
    if panel.limit:
        yield f'<path d="M0 {up(panel.limit):.1f}H{width}" stroke="#cc3311" stroke-dasharray="5 3"/>'
        yield f'<text x="{width - 4}" y="{up(panel.limit) - 4:.1f}" text-anchor="end" fill="#cc3311">limit</text>'
    for name, line in panel.lines.items():
        for run in runs(np.isfinite(line)):
            points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(across(frames[run]), up(line[run]), strict=True))
            yield f'<polyline points="{points}" fill="none" stroke="{_COLOURS[name]}" stroke-width="1.6"/>'
    yield f'<rect width="{width}" height="{_HEIGHT}" fill="none" stroke="#888888"/>'


def _ticks(low: float, high: float, most: int) -> Floats:
    """At most about `most` round numbers from `low` to `high`."""
    power = 10 ** np.floor(np.log10((high - low) / most))
    step = next(each * power for each in (1, 2, 5, 10) if (high - low) / (each * power) <= most)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step
