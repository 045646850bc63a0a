"""What a play promised, as its builder left it on the scene, and where its fingertips, figures and carts really are."""

import json
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.touch import PlayFacts
from ...core.arrays import Array
from ...core.errors import BadInput
from ...core.recording import Timeline
from ..frame_batches import Arrays, Run
from ..shapes import matrix_of
from . import Probe

PROMISES = "stagecheck_play"
PROMISES_FORMAT = 1


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[PlayFacts] | None:
    """Arrays: `points` `(points, 3)`, which each touch names by its `rows`, and `boxes` `(movers, 4)`."""
    if PROMISES not in scene:
        return None
    facts: PlayFacts = json.loads(scene[PROMISES])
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

    def poses(depsgraph: Any) -> Arrays:
        return (np.array([matrix_of(each.evaluated_get(depsgraph)) for each in (*points, *parts)]),)

    def measure(run: Run) -> dict[str, Array]:
        of_points, of_parts = np.split(run.arrays[poses][0].astype(float), [len(points)], axis=1)
        floor = (corners @ of_parts[:, :, :2].swapaxes(2, 3)).reshape(len(run.frames), -1, 2)
        ends = [each.reduceat(floor, starts, axis=1) for each in (np.minimum, np.maximum)]
        return {"points": of_points[:, :, :3, 3], "boxes": np.dstack(ends)}

    return Probe(facts, reads=[poses], measure=measure) if parts else Probe(facts)
