"""Replay: the reopened file plays what was seen before it was saved.

Every point counts. Where an object's own points are the same in both, none is farther off than a corner of its box.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypedDict

import numpy as np

from ..core.arrays import Array
from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Earlier, Recording, Track
from . import geometry, motion
from .catalogue import Check
from .replay_limit import REPLAY

TRACKS = ("objects", "points", "geometry")
STILL_OBJECTS = "Still objects"
_UNSAVED = (
    "Something that moves it is not in the saved file: a frame handler, a driver function, a script, or a cache. "
    "Bake that to keys, or allow the file's own scripts."
)


class PointFacts(TypedDict):
    subjects: list[str]  # in the order of their arrays


POINTS = Track("points", PointFacts)


@dataclass(frozen=True, order=True)
class Difference:
    """The widest distance between two playbacks of one subject. It is infinite if only one of them has the subject."""

    mm: float
    frame: int
    is_whole: bool = field(default=True, compare=False)  # else it is of a sample, and the rest may be farther apart


def differences(one: Recording, other: Recording, ignored: Collection[str] = ()) -> dict[str, Difference]:
    """By subject. `ignored` names objects and simulations that are expected to differ."""
    found = (
        *_object_differences(one, other),
        *_point_differences(one, other),
        *_shape_differences(one, other, ignored),
    )
    return _widest(each for each in found if each[0] not in ignored)


def _widest(found: Iterable[tuple[str, Difference]]) -> dict[str, Difference]:
    widest: dict[str, Difference] = {}
    for subject, difference in found:
        if before := widest.get(subject):
            widest[subject] = replace(max(difference, before), is_whole=difference.is_whole and before.is_whole)
        else:
            widest[subject] = difference
    return widest


def compare(reopened: Recording, earlier: Iterable[Earlier], limits: Limits) -> Iterator[Finding]:
    return findings_of((differences(each.recording, reopened, each.ignored) for each in earlier), reopened, limits)


def findings_of(
    found: Iterable[dict[str, Difference]],
    reopened: Recording,
    limits: Limits,
    then: str = "before saving",
    fix: str = _UNSAVED,
) -> Iterator[Finding]:
    """One finding for each subject that moves or differs, and one for all the objects that stand still."""
    worst = _widest(item for each in found for item in each.items())
    moving = motion.movers(reopened) | geometry.reshaped(reopened) | set(point_subjects(reopened))
    findings = [_finding(name, difference, limits.of(REPLAY, name), then, fix) for name, difference in worst.items()]
    yield from (each for each in findings if each.subject in moving or each.status == "refused")
    still = [each for each in findings if each.subject not in moving]
    if passed := [each for each in still if each.status == "passed"]:
        cause = f"The {len(passed)} objects that stand still are in their places after reopening."
        yield replace(max(passed, key=lambda each: each.measured or 0), subject=STILL_OBJECTS, cause=cause)
    if sampled := [each for each in still if each.status == "not_measured"]:
        cause = f"Only the boxes of {len(sampled)} objects that stand still could be compared. They are as {then}."
        names = [each.subject for each in sampled]
        yield replace(sampled[0], subject=STILL_OBJECTS, cause=cause, details={"objects": names})


def _finding(subject: str, difference: Difference, limit_mm: float, then: str, fix: str) -> Finding:
    if not difference.is_whole and difference.mm <= limit_mm:
        sample = f"a sample is within {difference.mm:.3f} mm of where it was {then}"
        cause = f"Not every point of {subject} could be compared on every frame; {sample}."
        return REPLAY.not_measured(subject, limit_mm, cause=cause, stage="reopened")
    cause = f"{subject} is {difference.mm:.3f} mm from where it was {then}, at frame {difference.frame}."
    if not math.isfinite(difference.mm):
        cause = f"{subject} is missing, or has other points than {then}, at frame {difference.frame}."
    return REPLAY.finding(
        subject, difference.mm, limit_mm, frame=difference.frame, cause=cause, fix=fix, stage="reopened"
    )


def _object_differences(one: Recording, other: Recording) -> Iterator[tuple[str, Difference]]:
    start = one.timeline.show_start
    names, other_names = one.facts(motion.OBJECTS)["names"], other.facts(motion.OBJECTS)["names"]
    yield from ((name, Difference(math.inf, start)) for name in {*names} ^ {*other_names})
    if names == other_names and motion.is_same(one, other):
        yield from ((name, Difference(0.0, start)) for name in names)
        return
    shared, rows, other_rows = np.intersect1d(names, other_names, return_indices=True)
    widest, frames = np.zeros(len(shared)), np.full(len(shared), start)
    for frame, here, there in zip(one.timeline.show, motion.corners(one), motion.corners(other), strict=True):
        apart = widest_distance(here[rows], there[other_rows]) * one.timeline.mm_per_unit
        frames[apart > widest] = frame
        widest = np.maximum(widest, apart)
    yield from zip(shared.tolist(), map(Difference, widest.tolist(), frames.tolist()), strict=True)


def _point_differences(one: Recording, other: Recording) -> Iterator[tuple[str, Difference]]:
    subjects, other_subjects, show = point_subjects(one), point_subjects(other), one.timeline.show
    yield from ((subject, Difference(math.inf, show.start)) for subject in {*subjects} ^ {*other_subjects})
    for subject in sorted({*subjects} & {*other_subjects}):
        row, other_row = subjects.index(subject), other_subjects.index(subject)
        worst = Difference(0.0, show.start)
        for frames in one.pieces("points", str(row), show):
            here, there = one.array("points", str(row), frames), other.array("points", str(other_row), frames)
            counts = (
                one.array("points", "counts", frames)[:, row],
                other.array("points", "counts", frames)[:, other_row],
            )
            apart = np.where(counts[0] == counts[1], widest_distance(here, there) * one.timeline.mm_per_unit, np.inf)
            if apart.max() > worst.mm:
                worst = Difference(float(apart.max()), frames[int(apart.argmax())])
        yield subject, worst


def _shape_differences(one: Recording, other: Recording, ignored: Collection[str]) -> Iterator[tuple[str, Difference]]:
    """Of the shapes whose hashes differ, on the frames where they do."""
    hashes, other_hashes = geometry.shape_hashes(one), geometry.shape_hashes(other)
    shapes = [
        each for each, own in hashes.items() if other_hashes.get(each, own) != own and each.subject not in ignored
    ]
    if not shapes:
        return
    worst = dict.fromkeys(shapes, Difference(0.0, one.timeline.show_start))
    before: dict[geometry.Shape, object] = {}
    unkept = set()
    playbacks = geometry.followed(one, shapes), geometry.followed(other, shapes)
    for frame, heres, theres in zip(one.timeline.show, *playbacks, strict=True):
        for shape, here, there in zip(shapes, heres, theres, strict=True):
            if here.hash == there.hash or before.get(shape) == (here, there):
                continue
            before[shape] = here, there
            if here.count != there.count:
                mm = math.inf
            elif geometry.NOT_KEPT in (here.offset, there.offset):
                unkept.add(shape)
                continue
            else:
                mm = _apart(here.points(one), there.points(other)) * one.timeline.mm_per_unit
            if mm > worst[shape].mm:
                worst[shape] = Difference(mm, frame)
    yield from ((each.subject, replace(worst[each], is_whole=each not in unkept)) for each in shapes)


def _apart(here: Array, there: Array) -> float:
    """The same points in another order are the same shape: a node that works in threads may list them so."""
    if np.array_equal(here[np.lexsort(here.T)], there[np.lexsort(there.T)]):
        return 0.0
    return float(widest_distance(here[None], there[None])[0])


def widest_distance(here: Array, there: Array) -> Array:
    """`(rows,)` from two `(rows, points, 3)`. It is infinite where they cannot be compared."""
    if here.shape != there.shape:
        return np.full(len(here), np.inf)
    if np.array_equal(here, there):
        return np.zeros(len(here))
    with np.errstate(invalid="ignore"):
        apart = np.linalg.norm(here.astype(float) - there, axis=-1).max(axis=-1, initial=0)
    return np.where(np.isnan(apart), np.inf, apart)


def point_subjects(recording: Recording) -> list[str]:
    return recording.facts(POINTS)["subjects"] if recording.has("points") else []


CHECK = Check(REPLAY.id, REPLAY.title, ("objects",), limits=(REPLAY,), compare=compare, may_read=TRACKS[1:])
