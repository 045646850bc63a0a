"""The character's evaluated surface, and the points on it that are measured."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import bpy
import numpy as np

from ...core.arrays import Floats, Ints
from ...core.errors import BadInput
from ..shapes import transformed
from .controls import carrier_of
from .spaces import local_bone_ends, positions_of, stacked, triangles_of

SAMPLES = 128
_MOSTLY = 0.5
_FEWEST_OF_MESH = 24
_TRIED = 16 * SAMPLES

Pieces = list[tuple[Any, Any]]  # for each mesh, its matrix and some vertices in its own space


class Skin:
    """The vertices of all its meshes, numbered in one sequence. A bare skeleton has its bones' ends for vertices."""

    def __init__(self, rig: bpy.types.Object, meshes: Sequence[bpy.types.Object]) -> None:
        self._rig, self._meshes = rig, meshes
        self._bones = {bone.name: index for index, bone in enumerate(rig.pose.bones) if bone.bone.use_deform}
        counts = [len(each.data.vertices) for each in self._evaluated()] or [2 * len(rig.pose.bones)]
        self._starts = np.cumsum([0, *counts])
        self._read_shares: dict[Any, dict[int, dict[int, float]]] = {}  # Blender gives them one vertex at a time

    def __len__(self) -> int:
        return int(self._starts[-1])

    def spread(self, most: int) -> Ints:
        """About `most` vertices from all over, in ascending order. Even the smallest mesh has some."""
        picks = [
            np.linspace(start, stop - 1, max(most * (stop - start) // len(self), _FEWEST_OF_MESH)).astype(int)
            for start, stop in pairwise(self._starts.tolist())
            if stop > start
        ]
        return np.unique(np.concatenate([np.arange(0), *picks]))

    def narrowed(self, vertices: Ints) -> tuple[list[bpy.types.Object], Ints]:
        """The meshes that `vertices`, of any shape, belong to, and their numbers in a skin of those alone."""
        owners = np.searchsorted(self._starts, vertices, "right") - 1
        unused = np.diff(self._starts) * ~np.isin(np.arange(len(self._starts) - 1), owners)
        return [mesh for index, mesh in enumerate(self._meshes) if index in owners], vertices - unused.cumsum()[owners]

    def positions(self, vertices: Ints) -> Floats:
        """Where `vertices`, `(n,)` in ascending order, are now: `(n, 3)`."""
        return placed([self.reader(vertices)()])[0]

    def reader(self, vertices: Ints) -> Callable[[], Pieces]:
        """What notes `vertices` on a frame with the least work. `placed` then gives their positions."""
        if not self._meshes:
            return lambda: [(self._rig.matrix_world.copy(), local_bone_ends(self._rig).reshape(-1, 3)[vertices])]
        shares = list(zip(self._split(vertices), np.diff(self._starts).tolist(), strict=True))

        def read() -> Pieces:
            pieces = []
            for evaluated, (own, count) in zip(self._evaluated(), shares, strict=True):
                if len((mesh := evaluated.data).vertices) != count:
                    raise BadInput(
                        f"{evaluated.name} changes its number of vertices at frame {bpy.context.scene.frame_current}. "
                        "Name the other deforming meshes, so that it is left out."
                    )
                if len(own):
                    pieces.append((evaluated.matrix_world.copy(), positions_of(mesh).take(own, axis=0)))
            return pieces

        return read

    def triangles(self) -> Ints:
        """`(triangles, 3)`. Each deforming bone of a bare skeleton is one thin triangle."""
        if not self._meshes:
            bones = np.array(list(self._bones.values()), dtype=int)
            return np.column_stack([bones, bones, bones + len(self) // 2])
        meshes = zip(self._evaluated(), self._starts, strict=False)
        return np.concatenate([triangles_of(evaluated.data) + start for evaluated, start in meshes])

    def weights(self, vertices: Ints) -> Any:
        """Each bone's share in `vertices`, `(n,)` in ascending order: a sparse `(n, bones)`."""
        from scipy.sparse import csr_array  # slow to load, and a playback has no need of it

        bones = len(self._rig.pose.bones)
        if self._meshes:
            meshes = zip(self._evaluated(), self._split(vertices), strict=True)
            shares = [share for evaluated, own in meshes for share in self._shares(evaluated, own)]
        else:
            deforming = set(self._bones.values())
            shares = [{bone: 1.0} if bone in deforming else {} for bone in (vertices % bones).tolist()]
        totals = np.repeat([sum(share.values()) for share in shares], [len(share) for share in shares])
        values = np.array([weight for share in shares for weight in share.values()]) / totals
        columns = np.array([bone for share in shares for bone in share], dtype=int)
        return csr_array((values, columns, np.cumsum([0, *map(len, shares)])), shape=(len(vertices), bones))

    def _shares(self, evaluated: bpy.types.Object, own: Ints) -> list[dict[int, float]]:
        mesh = evaluated.original
        if mesh.find_armature() != self._rig and (carrier := carrier_of(mesh, self._rig)):
            return [{self._rig.pose.bones.find(carrier): 1.0}] * len(own)
        bones = {group.index: self._bones[group.name] for group in evaluated.vertex_groups if group.name in self._bones}
        vertices, known = evaluated.data.vertices, self._read_shares.setdefault(mesh, {})
        for index in {*own.tolist()} - known.keys():
            weights = ((each.group, each.weight) for each in vertices[index].groups)
            known[index] = {bones[group]: weight for group, weight in weights if weight and group in bones}
        return [known[index] for index in own.tolist()]

    def _evaluated(self) -> list[bpy.types.Object]:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return [mesh.evaluated_get(depsgraph) for mesh in self._meshes]

    def _split(self, vertices: Ints) -> list[Ints]:
        pieces = np.split(vertices, np.searchsorted(vertices, self._starts[1:-1]))
        return [piece - start for piece, start in zip(pieces, self._starts, strict=False)]


def placed(frames: Sequence[Pieces]) -> Floats:
    """`(frames, n, 3)` in the world."""
    meshes = (zip(*mesh, strict=True) for mesh in zip(*frames, strict=True))
    return np.hstack([transformed(np.array(points, float), stacked(matrices)) for matrices, points in meshes])


@dataclass(frozen=True)
class Marks:
    """The vertices that are measured. They are chosen once, so that every playback measures the same ones."""

    feet: tuple[Ints, ...]
    outlines: Ints  # (feet, points, parts) each point of a shoe is the mean of its parts
    triangles: Ints  # (regions, points, 3)
    blend: Floats  # (regions, points, 3) where in its triangle each sample lies
    rests: tuple[Ints, ...] = ()  # what may rest on something: each arm's hand, each leg's knee, and the seat

    @classmethod
    def from_json(cls, data: Mapping[str, Sequence[object]]) -> Self:
        feet, rests = (tuple(np.array(each, int) for each in data.get(key, ())) for key in ("feet", "rests"))
        outlines, triangles, blend = (np.array(data[key]) for key in ("outlines", "triangles", "blend"))
        return cls(feet, outlines, triangles, blend, rests)


def owned(skin: Skin, vertices: Ints, bones: Sequence[int]) -> Ints:
    """Those of `vertices` that mostly follow `bones`."""
    return vertices[skin.weights(vertices)[:, list(bones)].sum(axis=1) >= _MOSTLY]


def scatter(skin: Skin, positions: Floats, head: Sequence[int]) -> tuple[Ints, Floats]:
    """Spread points evenly over the head and over the rest: `Marks.triangles` and `Marks.blend`."""
    triangles = skin.triangles()
    corners = positions[triangles]
    sides = corners[:, 1:] - corners[:, :1]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
    total = np.cumsum(areas if areas.any() else np.linalg.norm(sides[:, 1], axis=1))
    tried = triangles[np.searchsorted(total, (np.arange(_TRIED) + 0.5) / _TRIED * total[-1])]
    on_head = np.isin(tried[:, 0], owned(skin, np.unique(tried[:, 0]), head))
    if not on_head.any() or on_head.all():
        heights = positions[tried[:, 0], 2]
        on_head = np.argsort(np.argsort(heights)) >= _TRIED * 7 // 8
    regions = [tried[on_head], tried[~on_head]]
    chosen = np.array([region[np.linspace(0, len(region) - 1, SAMPLES).astype(int)] for region in regions])
    return chosen, np.random.default_rng(0).dirichlet(np.ones(3), chosen.shape[:2])
