"""What is recorded about the joints."""

from typing import NotRequired, TypedDict

from ...core.recording import Track

Pose = list[list[float]]  # (3, 4)


class Joint(TypedDict):
    name: str
    type: str
    bodies: list[int]  # its two, as indices into the track's
    travel: list[tuple[float, float] | None]  # what it allows along each axis; None where it is free
    breakable: bool
    assembly: str
    is_slack: bool  # free on every axis
    can_lock: bool  # it limits angles, but may turn about Y until its other two axes meet
    compounds: dict[str, str]  # each of its bodies that is only a part of a Compound body, and that body
    pivot: Pose  # on the first frame


class Unformed(TypedDict):
    reason: str
    fix: str


class JointFacts(TypedDict):
    """With no working joint, it has only the first two."""

    joints: list[Joint]
    unformed: dict[str, Unformed]
    bodies: NotRequired[list[str]]
    controls: NotRequired[list[int]]  # indices into the bodies
    rest: NotRequired[list[Pose]]  # of the bodies, on the first frame
    masses: NotRequired[list[float]]  # 0 for a body that is never simulated
    first_frame: NotRequired[int]
    substeps: NotRequired[int]
    iterations: NotRequired[int]


JOINTS = Track("joints", JointFacts)
