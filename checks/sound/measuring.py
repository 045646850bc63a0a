"""Measure a file, or any stream of samples, and name the result."""

from collections.abc import Iterable
from pathlib import Path

from ...core.arrays import Singles
from ...core.progress import Progress, Steps
from ...core.scratch import scratch
from .figures import Figures, Measurement, Result
from .meter import ABSOLUTE_GATE_LUFS, MOMENTARY_SECONDS, Meter
from .source import Decoder, Source, Unreadable, open_source


def measure_file(path: Path, decoder: Decoder | None = None, name: str | None = None) -> Steps[Measurement]:
    """Whatever is wrong with the file comes back as the measurement's result; nothing is raised."""
    name = name or str(path)
    with scratch() as folder:
        try:
            source = yield from open_source(path, folder, decoder)
        except Unreadable as fault:
            return Measurement(name, fault.result, fault.detail)
        return (yield from measure_blocks(name, source, source.blocks()))


def measure_blocks(name: str, source: Source, blocks: Iterable[Singles]) -> Steps[Measurement]:
    """Measure `(samples, channels)` blocks that have the rate and layout of `source`."""
    meter = Meter(source.rate, source.layout, source.full_scale)
    done = 0
    try:
        for block in blocks:
            meter.feed(block)
            done += len(block)
            yield Progress(f"Measuring {name}", min(done / source.samples, 1) if source.samples else 0)
    except Unreadable as fault:
        return Measurement(name, fault.result, fault.detail, meter.figures() if done else None)
    figures = meter.figures()
    return Measurement(name, *_result(figures), figures)


def _result(figures: Figures) -> tuple[Result, str]:
    if figures.not_finite_samples:
        return Result.NOT_FINITE, f"{figures.not_finite_samples:,} of its samples are NaN or infinite"
    if figures.seconds < MOMENTARY_SECONDS:
        return Result.TOO_SHORT, f"it lasts {int(figures.seconds * 1000)} ms, and loudness takes 400 ms to measure"
    if figures.integrated_lufs is None:
        return Result.SILENT, f"it never rises above {ABSOLUTE_GATE_LUFS:.0f} LUFS"
    return Result.MEASURED, ""
