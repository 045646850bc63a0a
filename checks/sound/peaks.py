"""The peaks of a stream of samples: sample peak, true peak and clipping."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Singles

OVERSAMPLED_RATE = 192_000
FULL_SCALE = 1 - 2**-15
_TAPS = 32
_KAISER_BETA = 9.0


class Peaks:
    """Follows the peaks of blocks shaped `(channels, samples)`; levels are linear.

    The true peak is the largest value of the signal oversampled to at least 192 kHz. The first
    and last 16 samples count as they stand, since what lies between them depends on sound that
    the file does not hold.
    """

    def __init__(self, rate: int, channels: int, full_scale: float = FULL_SCALE) -> None:
        self.sample_peak = 0.0
        self.true_peak = 0.0
        self.true_peak_sample = 0
        self.clipped_samples = 0
        self.over_samples = 0
        self._full_scale = full_scale
        self._seen = 0
        self._interpolator = _interpolator(math.ceil(OVERSAMPLED_RATE / rate))
        self._pending: Singles = np.zeros((channels, 0), np.float32)
        self._were_full = np.zeros((channels, 3), bool)

    def feed(self, block: Singles) -> None:
        """Take the next `(channels, samples)`."""
        size = np.abs(block)
        loudest = int(size.argmax())
        peak = float(size.flat[loudest])
        self.sample_peak = max(self.sample_peak, peak)
        self._note(peak, self._seen + loudest % block.shape[1])
        if peak >= self._full_scale:
            self._count_clipping(size)
        else:
            self._were_full[:] = False
        self._seen += block.shape[1]
        if self._interpolator.size:
            self._pending = np.concatenate([self._pending, block], axis=1)
            self._interpolate()

    def _note(self, peak: float, sample: int) -> None:
        if peak > self.true_peak:
            self.true_peak, self.true_peak_sample = peak, sample

    def _count_clipping(self, size: Singles) -> None:
        """Clipped samples are those in a run of three or more at full scale."""
        full = np.concatenate([self._were_full, size >= self._full_scale], axis=1)
        third_or_later = full[:, 3:] & full[:, 2:-1] & full[:, 1:-2]
        runs = np.count_nonzero(third_or_later & ~full[:, :-3])
        self.clipped_samples += int(np.count_nonzero(third_or_later) + 2 * runs)
        self.over_samples += int(np.count_nonzero(size > 1))
        self._were_full = full[:, -3:].copy()

    def _interpolate(self) -> None:
        width, waiting = len(self._interpolator), self._pending.shape[1]
        if waiting < width:
            return
        windows = sliding_window_view(self._pending, width, axis=1)[:, ::_TAPS]
        for channel in windows:
            between = np.ascontiguousarray(channel) @ self._interpolator
            highest = int(np.abs(between, out=between).argmax())
            row = highest // between.shape[1]
            self._note(float(between.flat[highest]), self._seen - waiting + (row + 1) * _TAPS)
        self._pending = self._pending[:, windows.shape[1] * _TAPS :]

    def finish(self) -> None:
        """Interpolate the last few samples, which fill no whole window."""
        windows = self._pending.shape[1] - _TAPS + 1
        if windows > 0:
            phases = self._interpolator.shape[1] // _TAPS
            between = self._pending @ self._interpolator[: self._pending.shape[1], : windows * phases]
            self._note(float(np.abs(between).max()), self._seen - _TAPS)


def _interpolator(factor: int) -> Singles:
    """A matrix `(63, 32 * (factor - 1))` that gives the values between 33 samples of a window.

    It is a polyphase windowed sinc, laid out so that BLAS does the work: several times as fast
    as `scipy.signal.resample_poly`, which would be the slowest part of the meter.
    """
    half = _TAPS // 2
    offsets = np.arange(_TAPS)[:, None] - (half - 1) - np.arange(1, factor) / factor
    taps = np.sinc(offsets) * np.i0(_KAISER_BETA * np.sqrt(1 - (offsets / half) ** 2))
    taps /= taps.sum(axis=0)
    matrix = np.zeros((2 * _TAPS - 1, _TAPS, factor - 1), np.float32)
    for shift in range(_TAPS):
        matrix[shift : shift + _TAPS, shift] = taps
    return matrix.reshape(2 * _TAPS - 1, _TAPS * (factor - 1))
