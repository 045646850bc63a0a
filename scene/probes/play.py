"""What a play promised, as its builder left it on the scene, and where its fingertips, figures and carts really are."""

import json
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.errors import BadInput
from ...checks.recording import Timeline
from . import Probe

PROMISES = "stagecheck_play"
PROMISES_FORMAT = 1


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    """Arrays: `points` `(points, 3)`, which each touch names by its `rows`, and `boxes` `(movers, 4)`."""
    if PROMISES not in scene:
        return None
    facts = json.loads(scene[PROMISES])
    if facts["format"] > PROMISES_FORMAT:
        raise BadInput(f"This scene's play has format {facts['format']}; update Stagecheck to read it.")
    rows: dict[str, int] = {}
    for touch in facts["touches"]:
        names = touch["fingertip"], touch["target"]
        found = all(name in scene.objects for name in names)
        touch["rows"] = [rows.setdefault(name, len(rows)) for name in names] if found else None
    points = [scene.objects[name] for name in rows]
    facts["movers"] = [mover for mover in facts["movers"] if all(name in scene.objects for name in mover["parts"])]
    parts = [scene.objects[name] for mover in facts["movers"] for name in mover["parts"]]
    corners = np.array([[(*corner, 1) for corner in part.bound_box] for part in parts]).reshape(-1, 8, 4)
    starts = np.cumsum([0, *(8 * len(mover["parts"]) for mover in facts["movers"])])[:-1]

    def sample(depsgraph: Any) -> dict[str, Any]:
        matrices = np.array([part.evaluated_get(depsgraph).matrix_world for part in parts]).reshape(-1, 4, 4)
        floor = (corners @ matrices[:, :2].swapaxes(1, 2)).reshape(-1, 2)
        return {
            "points": np.reshape([each.evaluated_get(depsgraph).matrix_world.translation for each in points], (-1, 3)),
            "boxes": np.hstack([np.minimum.reduceat(floor, starts), np.maximum.reduceat(floor, starts)]),
        }

    return Probe(facts, sample if parts else None)
