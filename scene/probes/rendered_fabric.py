"""What each cloth, soft body and node cloth crosses and how far it stretches, in the meshes that render.

Arrays: `depth (fabrics, 2)`, in colliders and in fabric; `stretch (fabrics, 2)`, the growth of the worst and of the
mean edge. The faces of each fabric's worst frames are kept.
"""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.faces import keep_faces
from ...checks.rendered_fabric import RenderedFabricFacts
from ...core.arrays import Array
from ...core.progress import finish
from ...core.recording import Timeline
from ..fabric.discovery import fabrics_of
from ..fabric.drawn import Drawn, hold_in_render
from ..fabric.memory import Memory
from ..fabric.watch import Watch
from ..view.rendering import visit_frames
from ..view.sight import Sight
from . import Probe

IN_RENDER = True


def attach(
    scene: bpy.types.Scene, timeline: Timeline, folder: Path, kept: Path | None = None
) -> Probe[RenderedFabricFacts] | None:
    """`kept` is a file that holds the figures of earlier runs, and gets those of this one."""
    if not (fabrics := fabrics_of(scene)):
        return None
    sight, drawn = Sight(scene), Drawn(mesh for each in fabrics for mesh in each.meshes)
    memory = Memory(kept)
    watches = [Watch(each, fabrics, sight, memory) for each in fabrics]

    def rest(frame: int, depsgraph: Any, is_new: bool) -> None:
        with drawn.on(depsgraph):
            for watch in (each for each in watches if each.fabric.start == frame):
                watch.rest(drawn)

    def rendered(frame: int, depsgraph: Any) -> dict[str, Array]:
        with drawn.on(depsgraph):
            figures = np.array([watch.measure(frame, drawn) for watch in watches], np.float32)
        return {"depth": figures[:, :2], "stretch": figures[:, 2:]}

    def close() -> None:
        bpy.data.batch_remove(holders)
        memory.save()
        for row, watch in enumerate(watches):
            for key, faces in watch.worst.faces.items():
                keep_faces(folder, key, row, faces)

    before_the_show = sorted({each.start for each in fabrics if each.start < timeline.show_start})
    colliders = {collider for each in fabrics for collider in each.colliders}
    holders = [hold_in_render(scene, colliders)] if colliders else []
    try:
        finish(visit_frames(scene, before_the_show, rest, "Evaluating the rest pose on frame"))
    except BaseException:
        close()
        raise
    return Probe({"fabrics": [each.facts for each in watches]}, rendered=rendered, close=close)
