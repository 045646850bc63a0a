"""The characters of a shot, as every commit records them, and what their feet do on the ground.

No set-up says when a foot should be down. So only what cannot be meant counts: a foot that slides under a body that
travels, and feet that stand or step just off the ground. Flight, a cycle in place and a seat are left alone.
"""

from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Floats, Mask
from ...core.findings import Finding, Status
from ...core.limits import Limit, Limits
from ...core.recording import Recording, Track
from ..series import NOT_MEASURED, Series
from .phases import runs

NEAR_OF_LEG = 0.3
"""Further from the ground than this share of its leg, a character flies. With its hips nearer, it sits or lies."""

_STILL_OF_LEG = 0.15  # a second
_PLANTED_SECONDS = 0.15
_LONGEST_LEAP_SECONDS = 1.0
_LIFT_OF_LEG = 0.04
_TRAVEL_OF_SLIDE = 0.25
_LEG_OF_DEFAULTS = 1.0  # metres


class Foot(TypedDict):
    """Each list has metres for each frame of the show. Steps are from the last frame, against the ground."""

    name: str
    lowest: list[float]  # the shoe's clearance; NaN where there is no ground
    sole: list[float]  # the clearance that a third of the shoe is below
    slip: list[float]  # the step of the stillest place that touches; NaN unless one touches on both frames
    pace: list[float]  # the step of its stillest point
    rise: list[float]  # the vertical step of its lowest point


class Walker(TypedDict):
    rig: str
    leg: float  # its length
    has_named_legs: bool
    seated: list[bool]
    travel: list[tuple[float, float]]  # the step of its hips
    feet: list[Foot]


class Rejudged(TypedDict):
    """One foot of a solved character, against what the solve was accepted with. Millimetres, for each frame."""

    rig: str
    foot: str
    off: list[float]  # how much further from the ground it is while it supports; NaN where the ground is gone
    deeper: list[float]
    support_mm: float
    penetration_mm: float


class FootingFacts(TypedDict):
    walkers: list[Walker]
    solved: list[Rejudged]
    lost: list[tuple[str, str, str]]  # a check, a rig that it cannot judge, and why


FOOTING = Track("footing", FootingFacts)


@dataclass(frozen=True)
class Gait:
    """A walker's lists as arrays, `(frames, feet)`. Figures are millimetres, or else NOT_MEASURED."""

    walker: Walker
    fps: float

    def of(self, name: str) -> Floats:
        feet: list[Any] = list(self.walker["feet"])
        return np.array([foot[name] for foot in feet], np.float64).T

    @property
    def steps(self) -> bool:
        """Two feet are lifted in turn."""
        heights = np.cumsum(self.of("rise"), axis=0)
        above = heights - heights.mean(axis=1, keepdims=True)
        return bool((np.ptp(above, axis=0) > _LIFT_OF_LEG * self.walker["leg"]).sum() > 1)

    @property
    def is_character(self) -> bool:
        """The bones of a curtain come down to the floor too."""
        return self.walker["has_named_legs"] or self.steps

    def slide(self) -> Floats:
        """How far each foot slides in the stance that a frame is part of."""
        slip = np.where(np.array(self.walker["seated"])[:, None], np.nan, self.of("slip"))
        travel, slide = np.array(self.walker["travel"]), np.full(slip.shape, NOT_MEASURED)
        stillest = np.fmin.reduce(slip, axis=1)
        for foot, own in enumerate(slip.T):
            for stance in runs(np.isfinite(own)):
                is_long = stance.stop - stance.start >= _PLANTED_SECONDS * self.fps
                steady = np.median(own[stance]) * len(own[stance]) if is_long else 0.0
                gone = max(_without_scuffs(stillest[stance]).sum(), steady)
                if np.linalg.norm(travel[stance].sum(axis=0)) >= _TRAVEL_OF_SLIDE * gone or gone < 1e-3:
                    slide[stance, foot] = 1000 * gone
        return slide

    def floating(self) -> Floats:
        """How far above the ground all the feet stay, for longer than a leap, while the lowest stands."""
        lowest = np.nan_to_num(self.of("lowest"), nan=np.inf)
        gap = _lasting(lowest.min(axis=1, keepdims=True), _LONGEST_LEAP_SECONDS * self.fps)
        stands = self._planted() & (lowest == lowest.min(axis=1, keepdims=True))
        return np.where(stands & (lowest < NEAR_OF_LEG * self.walker["leg"]), 1000 * gap.clip(0), NOT_MEASURED)

    def buried(self) -> Floats:
        """How deep each planted sole stays. A toe that dips for a moment does not count."""
        sole = self.of("sole")
        depth = _lasting(np.nan_to_num(-sole).clip(0), _PLANTED_SECONDS * self.fps)
        return np.where(self._planted() & (sole < NEAR_OF_LEG * self.walker["leg"]), 1000 * depth, NOT_MEASURED)

    def _planted(self) -> Mask:
        """A foot that stands still, or that keeps its height as part of a walk."""
        leg, travel = self.walker["leg"], np.array(self.walker["travel"])
        slow = _STILL_OF_LEG * leg / self.fps
        walks = self.steps and np.ptp(travel.cumsum(axis=0), axis=0).max() > leg
        resting = (np.abs(self.of("rise")) if walks else self.of("pace")) < slow
        return _lasting(resting & ~np.array(self.walker["seated"])[:, None], _PLANTED_SECONDS * self.fps) > 0

    def bound(self, limit: Limit, limits: Limits) -> float:
        """A default grows with the legs of a giant. A value that the user sets is kept."""
        bound = limits.of(limit, self.walker["rig"])
        return round(bound * max(self.walker["leg"] / _LEG_OF_DEFAULTS, 1)) if bound == limit.default else bound


def gaits_in(recording: Recording) -> list[Gait]:
    gaits = (Gait(walker, recording.timeline.fps) for walker in recording.facts(FOOTING)["walkers"])
    return [gait for gait in gaits if gait.is_character]


def lost_to(check: str, recording: Recording) -> list[Finding]:
    lost = recording.facts(FOOTING)["lost"]
    return [Finding(check, "not_measured", rig, cause=why) for own, rig, why in lost if own == check]


@dataclass(frozen=True)
class Worst:
    """The worst of a character's feet, on each frame of the show."""

    series: Series
    bound: float
    column: int

    @classmethod
    def of(cls, values: Floats, bound: float, show: range) -> "Worst":
        """`values` is `(frames, columns)`."""
        series = Series(show, [bound])
        series.add(show, values.max(axis=1, keepdims=True))
        return cls(series, bound, int(values.max(axis=0).argmax()))

    @property
    def value(self) -> float:
        return float(self.series.worst[0])

    @property
    def is_over(self) -> bool:
        return self.value > self.bound

    @property
    def where(self) -> str:
        frame = f"at frame {self.series.worst_frame[0]}"
        return f"{frame} (limit {self.bound:g} mm, broken on {self.series.frames_over(0)})" if self.is_over else frame

    def finding(self, limit: Limit, check: str, rig: str, past: Status, cause: str, fix: str) -> Finding:
        details = {"plot": self.series.plot(0), **({"bad_frames": self.series.runs_over(0)} if self.is_over else {})}
        fields = {"check": check, "frame": int(self.series.worst_frame[0]), "details": details, "repair": "footing"}
        return limit.finding(rig, self.value, self.bound, past=past, cause=cause, fix=fix, **fields)


def _without_scuffs(slip: Floats) -> Floats:
    """A foot is near the ground, and still moving, just as it lands and leaves."""
    if len(slip) < 3:
        return np.full(len(slip), slip.min() if len(slip) > 1 else 0.0)
    return np.concatenate([[slip[:2].min()], slip[1:-1], [slip[-2:].min()]])


def _lasting(values: Floats | Mask, frames: float) -> Floats:
    """`(frames, columns)` with every peak cut down to the height that it keeps for so many frames."""
    count = min(max(round(frames), 1), len(values))
    kept = sliding_window_view(values.astype(float), count, axis=0).min(axis=-1)
    padded = np.pad(kept, ((count - 1, count - 1), (0, 0)), constant_values=-np.inf)
    return sliding_window_view(padded, count, axis=0).max(axis=-1)
