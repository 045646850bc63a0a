"""What measuring a sound gives: a named result, and the figures if there was a signal."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any


class Result(StrEnum):
    """How far a sound got. Only `MEASURED` means a whole signal with an integrated loudness."""

    MEASURED = "measured"
    SILENT = "silent"
    TOO_SHORT = "too_short"
    NOT_FINITE = "not_finite"
    TRUNCATED = "truncated"
    UNSUPPORTED = "unsupported"
    UNDECODABLE = "undecodable"
    MISSING = "missing"


@dataclass(frozen=True)
class Figures:
    """The readings of one signal. A level that does not exist is None, never minus infinity."""

    rate: int
    channels: tuple[str, ...]
    seconds: float
    integrated_lufs: float | None
    range_lu: float | None
    short_term_max_lufs: float | None
    momentary_max_lufs: float | None
    momentary_max_at: float | None
    true_peak_dbtp: float | None
    true_peak_at: float | None
    sample_peak_dbfs: float | None
    clipped_samples: int
    over_samples: int
    not_finite_samples: int
    silent_seconds: float
    longest_silence_seconds: float
    longest_silence_at: float | None
    digest: str
    """SHA-256 of the rate, the layout and the samples: it changes exactly when the sound does."""


@dataclass(frozen=True)
class Measurement:
    """One sound's result. `detail` says what is wrong when the result is not `MEASURED`."""

    name: str
    result: Result
    detail: str = ""
    figures: Figures | None = None

    @property
    def digest(self) -> str | None:
        return self.figures.digest if self.figures else None

    def to_json(self) -> dict[str, Any]:
        """The measurement as plain JSON values."""
        figures = self.figures and asdict(self.figures) | {"channels": list(self.figures.channels)}
        return asdict(self) | {"result": self.result.value, "figures": figures}
