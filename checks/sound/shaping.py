"""Change a stream of samples on its way: its channels, its rate, its gain."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.signal import resample_poly

from ...core.arrays import Singles
from .channels import Layout, place_of

_FILTER_HALF_WIDTH = 10  # resample_poly's filter reaches this many samples of the slower rate each way


def rerouted(blocks: Iterable[Singles], layout: Layout, into: Layout) -> Iterator[Singles]:
    """The same sound in a layout that has room for it. Mono shared by a pair keeps its loudness."""
    routes = np.zeros((len(layout), len(into)), np.float32)
    if layout == ("C",) and "C" not in into:
        routes[0, :2] = math.sqrt(0.5)
    else:
        for channel, name in enumerate(layout):
            routes[channel, into.index(place_of(name, layout, into))] = 1
    return (block @ routes for block in blocks)


def resampled(blocks: Iterable[Singles], rate: int, to_rate: int) -> Iterator[Singles]:
    """The same samples that `resample_poly` gives for the whole signal, a piece at a time."""
    if rate == to_rate:
        yield from blocks
        return
    up, down = to_rate // math.gcd(rate, to_rate), rate // math.gcd(rate, to_rate)
    margin = down * math.ceil(_FILTER_HALF_WIDTH * max(1, down / up) / down)
    skip = margin * up // down
    held: Singles | None = None
    for block in blocks:
        held = np.concatenate([np.zeros((margin, block.shape[1]), np.float32) if held is None else held, block])
        ready = (len(held) - 2 * margin) // down * down
        if ready > 0:
            yield resample_poly(held[: ready + 2 * margin], up, down)[skip:-skip]
            held = held[ready:]
    if held is not None:
        yield resample_poly(held, up, down)[skip:]


def with_gain(blocks: Iterable[Singles], rate: int, seconds: ArrayLike, gains: ArrayLike) -> Iterator[Singles]:
    """Multiply by a linear gain that runs straight from each of `(seconds, gains)` to the next."""
    times, levels = np.asarray(seconds, float), np.asarray(gains, float)
    position = 0
    for block in blocks:
        gain = np.interp(np.arange(position, position + len(block)) / rate, times, levels)
        position += len(block)
        yield block * gain[:, None].astype(np.float32)
