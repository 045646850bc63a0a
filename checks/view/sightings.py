"""The figures of one look through a camera, and the way from many looks to one finding. Shares are percentages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict, TypeVar

LENS_METRES = 0.5
CLOSE_UP_FILL = 25.0
_CRAMPED_METRES = 1.0
_NOTHING_ELSE_FILL = 99.0


@dataclass(frozen=True)
class _Look:
    """`is_close` marks the frames that were looked at again, with many more lines of sight."""

    frame: int
    camera: str
    is_close: bool


@dataclass(frozen=True)
class Sighting(_Look):
    """One subject on one frame.

    `in_frame` is the share of its outline inside the frame and the clipping range, `size` the share of the frame's
    width or height that it spans, and `fills` the share of the view that it would fill if nothing hid it. `blockers`
    gives the share of it that each other object hides, largest first.
    """

    subject: str
    renders: bool
    in_frame: float
    size: float
    fills: float
    blockers: Mapping[str, float]

    @property
    def blocked(self) -> float:
        return min(sum(self.blockers.values(), 0.0), 100.0)

    @property
    def framed(self) -> float:
        """`in_frame`, except that a close-up may crop its subject as it likes."""
        return 100.0 if self.fills >= CLOSE_UP_FILL else self.in_frame


@dataclass(frozen=True)
class WholeView(_Look):
    """The whole view on one frame.

    `filled` holds the object, no subject, that fills most of it, and `on_lens` all those at the lens. `inside` names
    the mesh that the camera is in, if that takes most of the view, and `wall_metres` is how far off its walls are.
    """

    filled: Mapping[str, float]
    on_lens: Mapping[str, float]
    inside: str | None
    wall_metres: float
    subjects_due: int
    subjects_seen: int

    @property
    def fill(self) -> float:
        return sum(self.filled.values(), 0.0)

    @property
    def covered(self) -> float:
        return min(sum(self.on_lens.values(), 0.0), 100.0)

    @property
    def is_shut_in(self) -> bool:
        """Inside a mesh, where a room or a sky dome would show a subject, or at least have space."""
        if self.inside is None or self.subjects_seen:
            return False
        sees_only_it = self.fill >= _NOTHING_ELSE_FILL
        if self.wall_metres < _CRAMPED_METRES:
            return sees_only_it or self.subjects_due > 0
        return sees_only_it and self.subjects_due > 0


class ViewFacts(TypedDict):
    subjects: list[str]
    sightings: list[Sighting]
    views: list[WholeView]
    unmeasurable: dict[str, int]  # each reason, and the first frame on which it holds
    unseen: list[str]  # objects of kinds that are not traced
    left_out: NotRequired[int]  # frames that a screening did not have looked at


LookT = TypeVar("LookT", bound=_Look)


def sightings_of(facts: ViewFacts) -> dict[str, list[Sighting]]:
    """The view track's sightings, by subject."""
    by_subject: dict[str, list[Sighting]] = {}
    for row in facts["sightings"]:
        by_subject.setdefault(row.subject, []).append(row)
    return by_subject


def worst(looks: Sequence[LookT], fault: Callable[[LookT], float]) -> LookT:
    """The first of the worst among the close looks: a glance only chooses where to look closely."""
    return max([look for look in looks if look.is_close] or looks, key=fault)


def frames_of(looks: Iterable[_Look]) -> str:
    """Such as "frames 3-8, 12", naming the first few runs."""
    frames = sorted({look.frame for look in looks})
    present = set(frames)
    starts, ends = ([frame for frame in frames if frame + step not in present] for step in (-1, 1))
    runs = [str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True)]
    return f"{'frame' if len(frames) == 1 else 'frames'} {', '.join(runs[:4])}{' and later' if runs[4:] else ''}"


def listed(shares: Mapping[str, float], most: int = 3) -> str:
    """Such as "Screen.L (41%), Screen.R (30%)"."""
    return ", ".join(f"{name} ({share:.0f}%)" for name, share in list(shares.items())[:most])
