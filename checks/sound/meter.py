"""A streaming loudness meter after ITU-R BS.1770 and EBU Tech 3341 and 3342.

pyloudnorm designs the K-weighting. Its own meter wants the whole signal in memory and has no
maxima, so the gating is done here, on the energy of 10 ms cells: an hour keeps 3 MB.
"""

import hashlib
import math

import numpy as np
from pyloudnorm import IIRfilter
from scipy.signal import sosfilt

from ...core.arrays import Floats, Ints, Singles
from .channels import Layout, weights_of
from .figures import Figures
from .peaks import FULL_SCALE, Peaks

ABSOLUTE_GATE_LUFS = -70.0
MOMENTARY_SECONDS = 0.4
SHORT_TERM_SECONDS = 3.0
SHORTEST_SILENCE_SECONDS = 0.5
_CELLS_PER_SECOND = 100
_CELLS_PER_HOP = 10
_TRAILING_CELLS = 150  # Tech 3342 has 1.5 s of silence follow a file before its range is read
_OFFSET_LU = -0.691
_ABSOLUTE_GATE = 10 ** ((ABSOLUTE_GATE_LUFS - _OFFSET_LU) / 10)
_LARGEST_SAMPLE = 1e30  # Beyond this, sums of float32 samples overflow.


class Meter:
    """Feed it a signal in blocks of any length, then read `figures()` once."""

    def __init__(self, rate: int, layout: Layout, full_scale: float = FULL_SCALE) -> None:
        self._rate, self._layout = rate, layout
        self._weights = np.array(weights_of(layout))
        self._sections = _k_weighting(rate)
        self._state = np.zeros((len(self._sections), len(layout), 2))
        self._peaks = Peaks(rate, len(layout), full_scale)
        self._digest = hashlib.sha256(f"{rate} {' '.join(layout)}".encode())
        self._energies: list[Floats] = [np.zeros(0)]
        self._cells = 0
        self._unfinished_cell: Floats = np.zeros(0)
        self._samples = 0
        self._not_finite = 0

    def feed(self, block: Singles) -> None:
        """Take the next `(samples, channels)`. NaN and infinity are counted, then read as zero."""
        if not len(block):
            return
        self._digest.update(np.ascontiguousarray(block, "<f4").data)
        rows = np.ascontiguousarray(block.T, np.float32)
        usable = np.abs(rows) < _LARGEST_SAMPLE
        if not usable.all():
            self._not_finite += int(np.count_nonzero(~usable))
            rows = np.where(usable, rows, np.float32(0))
        self._samples += len(block)
        self._peaks.feed(rows)
        weighted, self._state = sosfilt(self._sections, rows, zi=self._state)
        # A filter left ringing through digital silence sinks into denormals, which are slow.
        self._state[np.abs(self._state) < 1e-20] = 0
        self._fill_cells(self._weights @ np.square(weighted, out=weighted))

    def powers(self) -> Floats:
        """The K-weighted mean square of each 10 ms fed so far."""
        return np.concatenate(self._energies) * _CELLS_PER_SECOND / self._rate

    def figures(self) -> Figures:
        """The readings of everything fed so far."""
        peaks = self._peaks
        peaks.finish()
        energies = np.concatenate(self._energies)
        momentary = self._windows(energies, MOMENTARY_SECONDS)
        short_term = self._windows(energies, SHORT_TERM_SECONDS)
        trailing = self._windows(np.r_[energies, np.zeros(_TRAILING_CELLS)], SHORT_TERM_SECONDS)
        momentary_max = _lufs(momentary.max(initial=0))
        starts, lengths = _silences(self.powers())
        return Figures(
            rate=self._rate,
            channels=self._layout,
            seconds=self._samples / self._rate,
            integrated_lufs=_integrated(momentary[::_CELLS_PER_HOP]),
            range_lu=_loudness_range(trailing[::_CELLS_PER_HOP]),
            short_term_max_lufs=_lufs(short_term.max(initial=0)),
            momentary_max_lufs=momentary_max,
            momentary_max_at=(None if momentary_max is None else int(momentary.argmax()) / _CELLS_PER_SECOND),
            true_peak_dbtp=_decibels(peaks.true_peak),
            true_peak_at=peaks.true_peak_sample / self._rate if peaks.true_peak else None,
            sample_peak_dbfs=_decibels(peaks.sample_peak),
            clipped_samples=peaks.clipped_samples,
            over_samples=peaks.over_samples,
            not_finite_samples=self._not_finite,
            silent_seconds=float(lengths.sum()),
            longest_silence_seconds=float(lengths.max(initial=0)),
            longest_silence_at=float(starts[lengths.argmax()]) if len(starts) else None,
            digest=self._digest.hexdigest(),
        )

    def _edges(self, first: int, last: int) -> Ints:
        """The samples at which cells `first` to `last` begin; 10 ms need not be whole samples."""
        return np.arange(first, last + 1, dtype=np.int64) * self._rate // _CELLS_PER_SECOND

    def _fill_cells(self, power: Floats) -> None:
        power = np.concatenate([self._unfinished_cell, power])
        whole_cells = self._samples * _CELLS_PER_SECOND // self._rate
        edges = self._edges(self._cells, whole_cells)
        edges -= edges[0]
        if whole_cells > self._cells:
            self._energies.append(np.add.reduceat(power[: edges[-1]], edges[:-1]))
        self._cells, self._unfinished_cell = whole_cells, power[edges[-1] :]

    def _windows(self, energies: Floats, seconds: float) -> Floats:
        """The mean power of every whole window of this length, one for each 10 ms."""
        cells = round(seconds * _CELLS_PER_SECOND)
        if len(energies) < cells:
            return np.zeros(0)
        return np.convolve(energies, np.full(cells, 1 / (seconds * self._rate)), "valid")


def _k_weighting(rate: int) -> Floats:
    """Second-order sections `(2, 6)`. De Man's parameters give BS.1770's own at 48 kHz."""
    stages = (
        IIRfilter(3.99984385397, 0.7071752369554193, 1681.9744509555319, rate, "high_shelf_DeMan"),
        IIRfilter(0.0, 0.5003270373253953, 38.13547087613982, rate, "high_pass_DeMan"),
    )
    return np.array([[*stage.b, *stage.a] for stage in stages])


def _lufs(power: float) -> float | None:
    return _OFFSET_LU + 10 * math.log10(power) if power > 0 else None


def _decibels(level: float) -> float | None:
    return 20 * math.log10(level) if level > 0 else None


def _gated(powers: Floats, relative_gate_lu: float) -> Floats:
    audible = powers[powers > _ABSOLUTE_GATE]
    if not len(audible):
        return audible
    return audible[audible > audible.mean() * 10 ** (relative_gate_lu / 10)]


def _integrated(blocks: Floats) -> float | None:
    kept = _gated(blocks, -10)
    return _lufs(kept.mean()) if len(kept) else None


def _loudness_range(short_term: Floats) -> float | None:
    kept = _gated(short_term, -20)
    if not len(kept):
        return None
    low, high = np.percentile(kept, [10, 95], method="nearest")
    return 10 * math.log10(high / low)


def _silences(cell_powers: Floats) -> tuple[Floats, Floats]:
    """Start and length, in seconds, of each stretch that stays under the absolute gate."""
    quiet = np.concatenate([[False], cell_powers <= _ABSOLUTE_GATE, [False]])
    changes = np.flatnonzero(quiet[1:] != quiet[:-1])
    starts = changes[::2] / _CELLS_PER_SECOND
    lengths = (changes[1::2] - changes[::2]) / _CELLS_PER_SECOND
    long_enough = lengths >= SHORTEST_SILENCE_SECONDS
    return starts[long_enough], lengths[long_enough]
