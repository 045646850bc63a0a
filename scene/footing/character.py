"""A character, by the names of its objects and bones. It crosses between processes as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class Control(NamedTuple):
    """A bone of an armature, or with no bone the object itself."""

    owner: str
    bone: str = ""

    def __str__(self) -> str:
        return self.bone or self.owner


class Channel(NamedTuple):
    """One property of one control, as the layer keys it."""

    owner: str
    path: str
    group: str
    values: Any  # (frames, components)


@dataclass(frozen=True)
class Choices:
    """What the user named. Whatever is left empty is detected."""

    rig: str = ""
    terrain: tuple[str, ...] = ()
    body: str = ""
    head: str = ""
    feet: tuple[str, ...] = ()
    foot_controls: tuple[str, ...] = ()
    meshes: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Leg:
    """The bones that are measured, and the controls that are driven. One that switches has IK and FK controls."""

    hip: str
    knee: str
    foot: str  # the same bone as `knee` where the shin itself is stood on; the ankle is then its tip
    control: Control | None  # is moved: the foot's IK control, or a foot that does not hang from its shin
    chain: tuple[str, ...]  # are turned: thigh, shin and foot; empty where the rig's own IK does that
    ankle: str = ""  # is turned to tilt the foot, or a spur of it, where turning `control` does not
    tip: float = 1.0  # where a shin that is stood on ends, in lengths of its bone: an importer may leave that short


@dataclass(frozen=True)
class Character:
    rig: str
    body: Control
    carried: tuple[Control, ...]  # what must move with the body control, and does not follow it
    legs: tuple[Leg, ...]
    head: str
    meshes: tuple[str, ...]  # none for a bare skeleton, whose bones are measured instead
    parts: Mapping[str, str]  # each attached object, and the bone that holds it
    members: tuple[str, ...]  # every object that belongs to it
    terrain: tuple[str, ...]
    arms: tuple[Leg, ...] = ()  # upper arm, forearm and hand, as hip, knee and foot
