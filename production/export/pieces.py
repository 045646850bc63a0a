"""What a render draws at one moment, as pieces: an object's own geometry, or one instance."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Singles
from ...scene.shapes import read, transformed

_DIVISIONS = {"MESH": "polygons", "CURVES": "curves", "POINTCLOUD": "points"}


@dataclass(frozen=True)
class Piece:
    """`local` is `(points, 3)`. `divisions` counts its faces or its curves."""

    subject: str
    type: str
    divisions: int
    local: Singles
    matrix: Singles

    @property
    def points(self) -> Singles:
        return transformed(self.local.astype(float), self.matrix)


def owner_of(instance: Any) -> Any:
    """The object of the scene that puts it there."""
    return (instance.parent if instance.is_instance else instance.object).original


def piece_of(instance: Any) -> Piece | None:
    """A curve or a text that has a surface is listed twice by Blender, and counts here as its mesh."""
    shown = instance.object
    if not instance.show_self or shown.type not in _DIVISIONS:
        return None
    if not (divisions := len(getattr(shown.data, _DIVISIONS[shown.type]))):
        return None
    local = read(shown.data.attributes["position"].data, "vector", 3)
    matrix = np.array(instance.matrix_world, np.float32)
    return Piece(owner_of(instance).name_full, shown.type, divisions, local, matrix)


def joined(pieces: Iterable[Piece], subjects: Collection[str]) -> Iterator[Piece]:
    """The same, with one piece for all that each of these subjects has of one type."""
    groups: dict[tuple[str, str], list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.subject in subjects:
            groups[piece.subject, piece.type].append(piece)
        else:
            yield piece
    for (subject, kind), own in groups.items():
        points = np.concatenate([each.points for each in own])
        yield Piece(subject, kind, sum(each.divisions for each in own), points, np.eye(4, dtype=np.float32))


class Moments:
    """Pieces on disk, by the number of their moment. A shape that stays as it is, or is instanced, is kept once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shapes: dict[str, Singles] = {}  # those of the last moment

    def keep(self, number: int, pieces: list[Piece]) -> None:
        names = [hashlib.sha1(each.local.data, usedforsecurity=False).hexdigest() for each in pieces]
        shapes = {name: each.local for name, each in zip(names, pieces, strict=True)}
        for name in shapes.keys() - self._shapes.keys():
            np.save(self._folder / f"{name}.npy", shapes[name])
        self._shapes = shapes
        rows = [
            (each.subject, each.type, each.divisions, name, each.matrix.tolist())
            for name, each in zip(names, pieces, strict=True)
        ]
        (self._folder / f"{number}.json").write_text(json.dumps(rows), encoding="utf-8")

    def pieces(self, number: int) -> Iterator[Piece]:
        before, self._shapes = self._shapes, {}
        for subject, kind, divisions, name, matrix in json.loads((self._folder / f"{number}.json").read_bytes()):
            if name not in self._shapes:
                self._shapes[name] = before[name] if name in before else np.load(self._folder / f"{name}.npy")
            yield Piece(subject, kind, divisions, self._shapes[name], np.array(matrix, np.float32))
