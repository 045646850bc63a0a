"""What the user asks of the solver. Lengths are real metres."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from ...checks.footing.limits import CORRECTION_SPEED, LIMITS, SUPPORT
from ...core.errors import BadInput
from ...core.limits import Limits
from ...scene.footing.character import Choices

METHODS = {"root-height": "root height only", "per-frame": "best pose per frame", "coordinated": "coordinated (SLSQP)"}
FURTHEST = 10_000.0
_FRAMES = re.compile(r"(-?\d+)(?:\s*(?:-|\u2013|\.\.)\s*(-?\d+))?")


class Phase(NamedTuple):
    """The user's word on whether a foot supports, from one frame to another."""

    foot: str
    first: int
    last: int
    supports: bool


@dataclass(frozen=True)
class Request:
    move: tuple[float, ...] = (0.0, 0.0, 0.0)
    camera_right: float = 0.0  # is added to `move`
    max_depth: float = 0.5
    choices: Choices = field(default_factory=Choices)
    phases: tuple[Phase, ...] = ()
    cuts: tuple[int, ...] = ()  # the first frame after each cut
    detect_cuts: bool = True
    limits: Mapping[str, float] = field(default_factory=dict)
    method: str = "coordinated"
    compare: bool = False
    render: bool = False
    bake: bool = False  # the result is one action, and no layer
    in_place: bool = False  # there is no offset: the character stays where it is, or where an earlier move put it
    # Unless it is None, the scene's settings decide these fields, and add to the choices, phases and limits.
    from_sidebar: tuple[str, ...] | None = None
    clean: bool = False  # lock sliding feet, and put floating or buried ones on the ground
    turn: float = 0.0  # degrees anticlockwise, about the hips on the first frame

    def __post_init__(self) -> None:
        if len(self.move) != 3:
            raise BadInput(f"A move has three numbers, X, Y and Z, not {len(self.move)}.")
        for length in (*self.move, self.camera_right, self.max_depth):
            if not math.isfinite(length) or abs(length) > FURTHEST:
                raise BadInput(f"An offset of {length} m cannot be used: give a number up to {FURTHEST:.0f}.")
        if not abs(self.turn) <= 360:
            raise BadInput(f"A turn of {self.turn} degrees cannot be used: give a number from -360 to 360.")
        if self.max_depth < 0:
            raise BadInput(f"The depth allowed is {self.max_depth} m: give 0 or more.")
        if self.method not in METHODS:
            raise BadInput(f"There is no method called {self.method}. Choose from {', '.join(METHODS)}.")
        for foot, first, last, _ in self.phases:
            if last < first:
                raise BadInput(f"The frames {first}-{last} of {foot} run backwards. Put the earlier one first.")
        known = [limit.id for limit in LIMITS]
        for name, value in Limits(self.limits).scene.items():
            if name not in known:
                raise BadInput(f"The solver has no limit called {name}. It has {', '.join(known)}.")
            _require_positive(name, value)

    @property
    def methods(self) -> list[str]:
        """Those to run. The one whose answer counts is last."""
        others = [method for method in METHODS if method != self.method] if self.compare or self.render else []
        return [*others, self.method]

    def limits_over(self, in_force: Limits) -> Limits:
        """The scene's and the project's limits, but a value given here wins, for every subject."""
        subjects = {
            subject: {name: value for name, value in own.items() if name not in self.limits}
            for subject, own in in_force.subjects.items()
        }
        limits = replace(in_force, scene={**in_force.scene, **self.limits}, subjects=subjects)
        for subject, limit in product(("", *subjects), (SUPPORT, CORRECTION_SPEED)):  # the plan divides by these
            _require_positive(limit.id, limits.of(limit, subject))
        return limits


def parse_frames(text: str) -> list[tuple[int, int]]:
    """The first and last frame of each stretch in text such as `3-10, 24`."""
    stretches = []
    for word in filter(None, map(str.strip, re.split(r"[,;]", text))):
        if not (match := _FRAMES.fullmatch(word)):
            raise BadInput(f'"{word}" is not a frame or a range of frames. Write them like 3-10, 24.')
        stretches.append((int(match[1]), int(match[2] or match[1])))
    return stretches


def parse_cuts(text: str) -> list[int]:
    """Single frames, such as `25, 61`."""
    stretches = parse_frames(text)
    if any(first != last for first, last in stretches):
        raise BadInput(f'"{text}" holds a range. A cut is one frame: the first after it.')
    return [first for first, _ in stretches]


def parse_phases(text: str, *, supports: bool) -> list[Phase]:
    """Phases from `FOOT:FRAMES`. The foot's name may have colons of its own."""
    foot, _, frames = text.rpartition(":")
    if not foot or not (stretches := parse_frames(frames)):
        raise BadInput(f'"{text}" names no foot and frames. Write a phase like foot.L:3-10.')
    return [Phase(foot.strip(), first, last, supports) for first, last in stretches]


def _require_positive(name: str, value: float) -> None:
    if value <= 0:
        raise BadInput(f"The limit {name} is {value:g}; give it a number above 0.")
