"""What the render's depsgraph holds of chosen objects, frame after frame."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Array
from ..shapes import local_vertices, matrix_of, transformed
from ..simulations import SCAFFOLD
from .memory import digest
from .meshes import Mesh, corners_of, face_starts_of
from .patches import Patches

_FEW_TRIANGLES = 3000  # for fewer, patches cost more than they save


class Glance(NamedTuple):
    points: Mesh  # without its triangles
    digest: bytes  # of all that the whole mesh is made from


class Drawn:
    """Meshes stay in the space in which they are simulated, even if a collection's instance draws them elsewhere."""

    def __init__(self, fabrics: Iterable[Any]) -> None:
        self._fabrics = set(fabrics)  # the objects that show them
        self.instancers: dict[Any, Any] = {}  # of each mesh object that renders; None if it is drawn where it is
        self.depsgraph: Any = None
        self._meshes: dict[tuple[Any, ...], Mesh] = {}
        self._read: set[tuple[Any, ...]] = set()
        self._glances: dict[tuple[Any, ...], Glance] = {}

    @contextmanager
    def on(self, depsgraph: Any) -> Iterator[None]:
        for instance in () if self.instancers else depsgraph.object_instances:
            if instance.object.type == "MESH" and instance.show_self:
                drawn, parent = instance.object.original, instance.parent and instance.parent.original
                if not parent or (drawn not in self.instancers and parent.instance_type == "COLLECTION"):
                    self.instancers[drawn] = parent
        self.depsgraph, self._read, self._glances = depsgraph, set(), {}
        try:
            yield
        finally:
            self.depsgraph = None

    def renders(self, original: Any) -> bool:
        evaluated = original.evaluated_get(self.depsgraph)
        if not evaluated.is_evaluated or evaluated.hide_render or not evaluated.visible_camera:
            return False
        if original not in self.instancers and original.animation_data and evaluated in self.depsgraph.objects.values():
            self.instancers[original] = None  # it has been keyed into view
        return original in self.instancers

    def mesh(self, originals: Iterable[Any]) -> Mesh:
        """These objects as one. While they keep still it is the very same mesh, with its tree."""
        if (key := tuple(originals)) not in self._read:
            evaluated = (each.evaluated_get(self.depsgraph) for each in key)
            mesh = Mesh.joined([Mesh.of(each) for each in evaluated if each.is_evaluated])
            is_fabric = any(each in self._fabrics for each in key)
            if key not in self._meshes or not mesh.is_like(self._meshes[key]):
                self._meshes[key] = _patched(mesh, self._meshes.get(key)) if is_fabric else mesh
            self._read.add(key)
        return self._meshes[key]

    def glance(self, originals: Iterable[Any]) -> Glance:
        """Far quicker than `mesh`, for which Blender must cut every face into triangles."""
        if (key := tuple(originals)) not in self._glances:
            evaluated = (each.evaluated_get(self.depsgraph) for each in key)
            reads = [
                (local_vertices(each), matrix_of(each), corners_of(each.data), face_starts_of(each.data))
                for each in evaluated
                if each.is_evaluated and each.data.polygons
            ]
            points = Mesh.joined([Mesh(transformed(*each[:2]), np.empty((0, 3), int)) for each in reads])
            self._glances[key] = Glance(points, digest(*chain.from_iterable(reads)))
        return self._glances[key]

    def placed(self, original: Any, points: Array) -> Array:
        """Where the camera finds points of this object."""
        if self.instancers.get(original):
            for instance in self.depsgraph.object_instances:
                if instance.is_instance and instance.object.original == original:
                    own = np.linalg.pinv(matrix_of(original.evaluated_get(self.depsgraph)))
                    return transformed(points, np.array(instance.matrix_world) @ own)
        return points


def _patched(mesh: Mesh, before: Mesh | None) -> Mesh:
    if len(mesh.triangles) < _FEW_TRIANGLES or not mesh.is_measurable:
        return mesh
    patches = before.patches if before else None
    return replace(
        mesh, patches=patches if patches and patches.fit(mesh.triangles) else Patches(mesh.vertices, mesh.triangles)
    )


def hold_in_render(scene: bpy.types.Scene, originals: Iterable[Any]) -> bpy.types.Object:
    """Add an empty that depends on these meshes, since a render evaluates no hidden collider. The caller removes it."""
    holder = bpy.data.objects.new("Stagecheck Colliders", None)
    holder[SCAFFOLD], holder.hide_viewport = True, True
    for each in originals:
        constraint = holder.constraints.new("SHRINKWRAP")
        constraint.target, constraint.influence = each, 0
    scene.collection.objects.link(holder)
    return holder
