"""Everything that renders on one frame, instances included."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from .opacity import Materials, Opacity
from .surfaces import Surface

# Blender turns every other kind of geometry into a mesh instance.
_UNSEEN_TYPES = {"CURVES", "POINTCLOUD", "GREASEPENCIL"}
_INERT = (bpy.types.Scene, bpy.types.Action, bpy.types.Sound, bpy.types.Speaker, bpy.types.World, bpy.types.Light)


@dataclass(frozen=True, slots=True)
class Piece:
    """One drawing of a mesh. `owner` is the scene's object that puts it there, and `source` the one it copies."""

    owner: str
    source: str
    surface: Surface
    opacities: tuple[Opacity, ...]
    """One for each material slot; none if the piece is opaque all over."""


@dataclass(frozen=True)
class Snapshot:
    """`matrices` `(pieces, 4, 4)` and `boxes` `(8, pieces, 4)` are in the world. `unseen` render, but are no meshes."""

    pieces: list[Piece]
    matrices: Floats
    boxes: Floats
    unseen: set[str]

    @cached_property
    def volumes(self) -> Floats:
        """`(pieces,)`: each matrix's determinant, negative where it mirrors and zero where it flattens."""
        return np.linalg.det(self.matrices)


class Snapshots:
    """Takes snapshots of successive frames, and reads again only the meshes and materials that changed."""

    def __init__(self, engine: str) -> None:
        self._materials = Materials(engine)
        self._surfaces: dict[tuple[int, int], Surface] = {}
        self._pieces: dict[tuple[Any, ...], Piece | None] = {}
        self._earlier: dict[tuple[str, ...], Surface] = {}
        self._last: Snapshot | None = None

    def take(self, depsgraph: Any, is_new: bool) -> Snapshot:
        """The very same snapshot comes back if nothing has changed since the last call."""
        updated = [block for update in depsgraph.updates if not isinstance(block := update.id, _INERT)]
        if self._last and not is_new and not updated:
            return self._last
        self._earlier = {key[1:]: piece.surface for key, piece in self._pieces.items() if piece}
        materials = (block for block in updated if isinstance(block, bpy.types.Material))
        if is_new or any(map(self._materials.changes, materials)):
            self._materials.forget()
            self._pieces.clear()
        stale = {block.as_pointer() for block in updated if isinstance(block, bpy.types.Mesh)}
        self._surfaces = {key: each for key, each in self._surfaces.items() if not is_new and key[0] not in stale}
        self._pieces = {key: piece for key, piece in self._pieces.items() if key[0] in self._surfaces}
        self._last = self._read(depsgraph)
        return self._last

    def _read(self, depsgraph: Any) -> Snapshot:
        pieces, matrices, unseen = [], [], set()
        known, self._pieces = self._pieces, {}
        for instance in depsgraph.object_instances:
            drawn = instance.object
            if (kind := drawn.type) != "MESH" and kind not in _UNSEEN_TYPES:
                continue
            owner = instance.parent or drawn
            if not (instance.show_self and drawn.visible_camera and owner.visible_camera):
                continue
            if kind != "MESH":
                unseen.add(owner.name_full)
                continue
            mesh = drawn.data
            # A mesh that is evaluated again gets a new session_uid, even if it lands on the same address.
            key = ((mesh.as_pointer(), mesh.session_uid), owner.name_full, drawn.name_full)
            if key not in known:
                known[key] = self._piece(key, drawn, owner, depsgraph)
            self._pieces[key] = piece = known[key]
            if piece:
                pieces.append(piece)
                matrices.append(instance.matrix_world.copy())
        self._surfaces = {key[0]: self._surfaces[key[0]] for key in self._pieces if key[0] in self._surfaces}
        world = np.array([value for matrix in matrices for row in matrix for value in row[:]]).reshape(-1, 4, 4)
        boxes = np.array([piece.surface.box for piece in pieces]).reshape(-1, 8, 4) @ world.transpose(0, 2, 1)
        finite = np.isfinite(boxes).all(axis=(1, 2))
        pieces = list(itertools.compress(pieces, finite))
        return Snapshot(pieces, world[finite], np.ascontiguousarray(boxes[finite].transpose(1, 0, 2)), unseen)

    def _piece(self, key: tuple[Any, ...], drawn: Any, owner: Any, depsgraph: Any) -> Piece | None:
        """None for what the camera cannot see."""
        opacities = self._materials.of(drawn, owner, depsgraph.view_layer)
        if opacities is None or not drawn.data.polygons:
            return None
        if key[0] not in self._surfaces:
            self._surfaces[key[0]] = Surface(drawn.data)
            if key[1:] in self._earlier:
                self._surfaces[key[0]].inherit(self._earlier[key[1:]])
        return Piece(key[1], key[2], self._surfaces[key[0]], opacities)
