"""Why two versions differ: the settings and keys that are not the same. No Blender here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..workers.job import Job

_LISTED = 8  # changes of one subject, and frames of one curve, that a sentence names


class Setting(NamedTuple):
    label: str
    value: str
    is_part: bool = False  # it stands for a modifier or the like, which can be added or removed


class Curve(NamedTuple):
    label: str
    keys: Mapping[float, tuple[Any, ...]]  # by frame
    digest: str  # of the handles, modifiers and driver too
    is_driver: bool


class Described(NamedTuple):
    settings: Mapping[str, Setting]
    curves: Mapping[str, Curve]
    shapes: Mapping[str, str]


@dataclass(frozen=True)
class Change:
    """A `setting` has both values. Anything else has `what` happened to it, and keys have their `frames`."""

    subject: str
    kind: Literal["object", "part", "setting", "keys", "data"]
    name: str
    before: str | None = None
    after: str | None = None
    what: str | None = None
    frames: tuple[float, ...] = ()

    def __str__(self) -> str:
        if self.kind == "setting":
            return f"{self.name} {self.before} to {self.after}"
        frames = f" on frame{'s' * (len(self.frames) > 1)} {_some(_runs(self.frames), ', ')}"
        return f"{self.name} {self.what}{frames if self.frames else ''}".strip()


@dataclass(frozen=True)
class CompareSettings(Job[list[Change]], function=".diff_jobs:compare_settings"):
    before: Path
    after: Path
    scripts: bool


def changes(before: Mapping[str, Described], after: Mapping[str, Described]) -> Iterator[Change]:
    for subject in dict.fromkeys((*after, *before)):
        if subject not in before or subject not in after:
            yield Change(subject, "object", "", what="added" if subject in after else "removed")
            continue
        old, new = before[subject], after[subject]
        yield from _settings(subject, old.settings, new.settings)
        for name in dict.fromkeys((*new.curves, *old.curves)):
            yield from _keys(subject, old.curves.get(name), new.curves.get(name))
        for name in new.shapes:
            if old.shapes.get(name, new.shapes[name]) != new.shapes[name]:
                yield Change(subject, "data", name, what="changed")


def in_words(found: Iterable[Change]) -> list[str]:
    """One sentence for each subject, such as "Skirt: quality 5 to 8; self-collision off to on"."""
    by_subject = groupby(found, key=lambda each: each.subject)
    return [f"{subject}: {_some([*map(str, own)], '; ')}" for subject, own in by_subject]


def _settings(subject: str, old: Mapping[str, Setting], new: Mapping[str, Setting]) -> Iterator[Change]:
    parts = {name for name, each in (*old.items(), *new.items()) if each.is_part and (name in old) != (name in new)}
    for name in dict.fromkeys((*new, *old)):
        if name in parts:
            yield Change(
                subject, "part", (new.get(name) or old[name]).label, what="added" if name in new else "removed"
            )
        elif name in old and name in new and old[name].value != new[name].value and not (name == "order" and parts):
            yield Change(subject, "setting", new[name].label, old[name].value, new[name].value)


def _keys(subject: str, old: Curve | None, new: Curve | None) -> Iterator[Change]:
    if not (either := new or old) or (old and new and old.digest == new.digest):
        return
    if either.is_driver:
        what = "changed" if old and new else "added" if new else "removed"
        yield Change(subject, "keys", f"driver of {either.label}", what=what)
        return
    then, now = (each.keys if each else {} for each in (old, new))
    frames = {
        "added": now.keys() - then.keys(),
        "removed": then.keys() - now.keys(),
        "changed": {frame for frame in now.keys() & then.keys() if now[frame] != then[frame]},
    }
    for what in (what for what in frames if frames[what]):
        yield Change(subject, "keys", f"keys of {either.label}", what=what, frames=tuple(sorted(frames[what])))
    if not any(frames.values()):
        yield Change(subject, "keys", f"curve of {either.label}", what="changed between its keys")


def _runs(frames: Iterable[float]) -> list[str]:
    runs = ([frame for _, frame in run] for _, run in groupby(enumerate(frames), key=lambda each: each[1] - each[0]))
    return [f"{run[0]:g}" + (f"-{run[-1]:g}" if len(run) > 1 else "") for run in runs]


def _some(words: list[str], separator: str) -> str:
    more = [f"and {len(words) - _LISTED} more"] if len(words) > _LISTED else []
    return separator.join([*words[:_LISTED], *more])
