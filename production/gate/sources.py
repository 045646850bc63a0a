"""What goes into the gate: a saved file, or the scene that an artist has open."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...core.errors import BadInput
from ...core.path_limit import require_short
from ...core.progress import Progress, Steps
from ...core.recording import Recording
from ...scene.blendfile import saved_with
from ..store.swap import finish_interrupted


@dataclass(frozen=True)
class Handed:
    """A file for a worker to open. `seen` is what the artist's own Blender played, apart from the `unseen` subjects.

    If it is a copy, `relative` names the outside files whose paths are relative in the original.
    """

    blend: Path
    seen: Recording | None = None
    unseen: frozenset[str] = frozenset()
    relative: frozenset[str] = frozenset()


class Source(Protocol):
    @property
    def path(self) -> Path:
        """The working file, which gives the version store its place."""

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]: ...


@dataclass(frozen=True)
class SavedFile:
    path: Path

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        yield Progress("Reading the scene")
        return Handed(self.path)


def as_source(scene: Source | os.PathLike[str] | str) -> Source:
    """A path becomes a `SavedFile`, once it is seen to be a `.blend`."""
    if not isinstance(scene, os.PathLike | str):
        return scene
    path = blend_path(scene)
    if not os.path.exists(path):  # noqa: PTH110 - or its path is too long to tell
        require_short([path])
    finish_interrupted(path)
    saved_with(path)
    if path.suffix.lower() != ".blend":
        raise BadInput(f"{path} does not end in .blend. Copy it to a name that does.")
    return SavedFile(path)


def blend_path(scene: os.PathLike[str] | str) -> Path:
    """Links are not resolved: Blender finds caches and relative paths from the name by which a file is opened."""
    return Path(os.path.abspath(scene))  # noqa: PTH100
