"""Follow a figure through a shot, a piece at a time, for many subjects at once."""

import math
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array

NOT_MEASURED = -1.0
_PLOT_POINTS = 60


class PlotValues(TypedDict):
    """For a finding's details. Each value is the worst of `step` frames, or None where there is no figure."""

    first: int
    step: int
    values: list[float | None]


class Series:
    """Keeps each subject's worst value, the frames over its limit, and a plot. NaN counts as infinitely bad."""

    def __init__(self, frames: range, limits: ArrayLike) -> None:
        self._frames = frames
        self._limits = np.asarray(limits, float)
        self._step = max(math.ceil(len(frames) / _PLOT_POINTS), 1)
        subjects = len(self._limits)
        self._plot = np.full((math.ceil(len(frames) / self._step), subjects), NOT_MEASURED)
        self._runs: list[list[list[int]]] = [[] for _ in range(subjects)]
        self.worst = np.full(subjects, NOT_MEASURED)
        self.worst_frame = np.full(subjects, frames.start)

    def add(self, frames: range, values: Array) -> None:
        """`values` is `(frames, subjects)`: sizes, or NOT_MEASURED on a frame that does not count."""
        values = np.where(np.isnan(values), np.inf, values)
        numbers = np.arange(frames.start, frames.stop)
        peak = values.max(axis=0)
        self.worst_frame = np.where(peak > self.worst, numbers[values.argmax(axis=0)], self.worst_frame)
        self.worst = np.maximum(self.worst, peak)
        over = values > self._limits
        for subject in np.flatnonzero(over.any(axis=0)):
            edges = frames.start + np.flatnonzero(np.diff(over[:, subject], prepend=False, append=False))
            self._runs[subject] += (edges.reshape(-1, 2) - [0, 1]).tolist()
        points, starts = np.unique((numbers - self._frames.start) // self._step, return_index=True)
        self._plot[points] = np.maximum(self._plot[points], np.maximum.reduceat(values, starts))

    def frames_over(self, subject: int) -> str:
        """Such as "frames 3-8"."""
        first = self.first_over(subject)
        last = max((last for _, last in self._runs[subject]), default=self._frames.start - 1)
        return f"frame {first}" if first == last else f"frames {first}-{last}"

    def first_over(self, subject: int) -> int:
        return min((first for first, _ in self._runs[subject]), default=self._frames.stop)

    def runs_over(self, subject: int) -> list[list[int]]:
        """The first and last frame of each run past the limit, for a finding's `bad_frames`."""
        runs: list[list[int]] = []
        for first, last in sorted(self._runs[subject]):
            if runs and first <= runs[-1][1] + 1:
                runs[-1][1] = max(runs[-1][1], last)
            else:
                runs.append([first, last])
        return runs

    def plot(self, subject: int) -> PlotValues:
        values = [round(value, 4) if 0 <= value < math.inf else None for value in self._plot[:, subject].tolist()]
        return {"first": self._frames.start, "step": self._step, "values": values}
