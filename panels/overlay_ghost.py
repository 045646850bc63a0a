"""Another version as a ghost: a translucent skin with its edges, drawn over the open scene."""

from functools import lru_cache
from typing import Any

import bpy

from ..operators.state import state

_SKIN, _EDGES = (0.3, 0.85, 1.0, 0.22), (0.3, 0.85, 1.0, 0.45)
_MOST_EDGED = 20_000  # triangles; more edges than these would hide the scene


def draw() -> None:
    context, ghost = bpy.context, state.file.ghost
    if not ghost or not context.space_data.overlay.show_overlays:
        return
    import gpu

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("LESS_EQUAL")
    for batch, colour in _batches(str(ghost.folder), context.scene.frame_current):
        shader.bind()
        shader.uniform_float("color", colour)
        batch.draw(shader)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


@lru_cache(maxsize=1)
def _batches(ghost_name: str, frame: int) -> list[tuple[Any, tuple[float, ...]]]:
    import gpu
    import numpy as np
    from gpu_extras.batch import batch_for_shader

    if not state.file.ghost or not (found := state.file.ghost.at(frame)):
        return []
    (points, triangles), shader = found, gpu.shader.from_builtin("UNIFORM_COLOR")
    loose = np.delete(points, triangles.ravel(), axis=0)
    crosses = loose[:, None] + np.kron(np.eye(3), [[-0.01], [0.01]])
    edges = points[triangles[:, [0, 1, 1, 2, 2, 0]]] if len(triangles) <= _MOST_EDGED else points[:0]
    lines = np.vstack([crosses.reshape(-1, 3), edges.reshape(-1, 3)]).astype(np.float32)
    parts = (("TRIS", points[triangles.ravel()], _SKIN), ("LINES", lines, _EDGES))
    return [(batch_for_shader(shader, kind, {"pos": own}), colour) for kind, own, colour in parts if len(own)]


def register() -> None:
    handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_VIEW")
    state.on_disable.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
    state.on_disable.callback(_batches.cache_clear)
