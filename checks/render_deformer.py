"""Render deformer: a Surface Deform or Mesh Deform that should follow a simulation does so in the render."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check

ID = "render_deformer"
_UNBOUND = "it is not bound", "Go to a frame on which both meshes are at rest, and press Bind."
_OUTDATED = (
    "its binding does not fit the meshes that the render gives it",
    "Give both objects the same subdivision in the viewport and in renders, then Unbind and Bind with both at rest.",
)


@dataclass(frozen=True)
class Deformer:
    owner: str
    name: str
    target: str
    is_bound: bool
    works: bool


DEFORMERS = Track("deformers", list[Deformer])


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    for each in recording.facts(DEFORMERS):
        named = f"{each.owner}'s modifier {each.name}"
        if each.works:
            yield Finding(ID, "passed", each.owner, cause=f"{named} follows {each.target} in the render.")
        else:
            reason, fix = _OUTDATED if each.is_bound else _UNBOUND
            cause = f"{named} should follow {each.target}, but moves no point on any frame: {reason}."
            yield Finding(ID, "refused", each.owner, cause=cause, fix=fix)


CHECK = Check(ID, "Render Deformer", (DEFORMERS.name,), judge, edition=2)
