"""The declared subjects: what a shot must show."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Mask
from ...core.errors import BadInput
from ..settings.view import declare_subject, view_settings
from .snapshot import Piece


@dataclass(frozen=True)
class Subject:
    """An object with its children, or a collection. `owners` are in the scene; `sources` only in its instances."""

    name: str
    owners: frozenset[str]
    sources: frozenset[str]
    frames: range | None = None
    camera: str | None = None

    def is_due(self, frame: int, camera: str) -> bool:
        return (self.frames is None or frame in self.frames) and self.camera in (None, camera)

    def among(self, pieces: list[Piece]) -> Mask:
        return np.array([piece.owner in self.owners or piece.source in self.sources for piece in pieces], bool)


def declared_subjects(scene: bpy.types.Scene) -> list[Subject]:
    """A row whose object was deleted stays a subject, one that can never be seen."""
    settings = view_settings(scene)
    return [
        _subject(
            scene,
            row.target or row.name,
            range(row.frame_start, row.frame_end + 1) if row.use_frames else None,
            row.camera.name_full if row.camera else None,
        )
        for row in (settings.subjects if settings else ())
        if row.target or row.name
    ]


def declare_by_name(scene: bpy.types.Scene, names: Iterable[str]) -> None:
    for name in names:
        if not (target := bpy.data.objects.get(name) or bpy.data.collections.get(name)):
            raise BadInput(f"The scene has no object or collection called {name}.")
        declare_subject(scene, target)


def _subject(scene: bpy.types.Scene, target: Any, frames: range | None = None, camera: str | None = None) -> Subject:
    if isinstance(target, str):
        return Subject(target, frozenset(), frozenset(), frames, camera)
    parts = target.all_objects if isinstance(target, bpy.types.Collection) else [target, *target.children_recursive]
    names = frozenset(part.name_full for part in parts)
    owners = names & {each.name_full for each in scene.objects}
    return Subject(target.name_full, owners, frozenset() if owners else names, frames, camera)
