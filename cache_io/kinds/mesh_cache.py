"""An MDD or PC2 file, read by a Mesh Cache modifier."""

from pathlib import Path

import bpy

from ...scene.temporary import changed
from .. import formats
from ..bphys import Damaged
from .file_cache import Imported


class MeshCache(Imported):
    kind = "mesh cache"
    found_on = ("MESH_CACHE",)
    path_types = (bpy.types.MeshCacheModifier,)
    keeps_points = True

    def check_file(self, path: Path) -> None:
        points = formats.mesh_cache_points(path, self.settings.cache_format)
        stack = list(self.owner.modifiers)
        with changed(stack[stack.index(self.modifier) + 1 :], "show_viewport", False):
            mesh = self.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
            vertices = len(mesh.vertices) if self.owner.type == "MESH" else points
        if points != vertices:
            raise Damaged(f"has {points} points, and the mesh {vertices}")
