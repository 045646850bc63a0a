"""What a solve was accepted with. It is kept on the rig's action, so that a commit can judge the shot again."""

import json
import zlib
from dataclasses import dataclass, replace
from typing import Any

import bpy

from ...core.errors import BadInput
from ...core.messages import structure, unstructure
from ..compat import fcurves
from ..shapes import read
from .layer import layer_tracks

ACCEPTED_FORMAT = 1
_KEY, _KEYS_THEN = "stagecheck_accepted", "stagecheck_accepted_keys"


@dataclass(frozen=True)
class Accepted:
    """Lengths are real metres."""

    move: tuple[float, ...]
    turn: float
    clean: bool
    max_depth: float
    named_terrain: tuple[str, ...]  # as the user gave it: objects, collections, or nothing
    terrain: tuple[str, ...]
    headroom: float
    meshes: tuple[str, ...]  # those that the shoes are part of
    vertices: int  # of those meshes together
    feet: tuple[str, ...]
    outlines: list[list[list[int]]]  # as in `Marks`
    first_frame: int
    stances: list[list[tuple[int, int]]]  # for each foot: the first row, and the row after the last
    lowest: list[list[float]]  # (frames, feet) the clearance of each shoe; NaN where there was no terrain
    support_mm: list[float]  # each foot's limits
    penetration_mm: list[float]


def keep_accepted(rig: bpy.types.Object, accepted: Accepted) -> None:
    """On the rig's layer, so that it goes when that does."""
    _layer_strip(rig).action[_KEY] = json.dumps({"format": ACCEPTED_FORMAT, **unstructure(accepted)})


def keep_on_baked(rig: bpy.types.Object, accepted: Accepted) -> None:
    """On the rig's active action. Once the animator edits its keys, it is theirs, and no longer the solve's."""
    action = rig.animation_data.action
    action[_KEY] = json.dumps({"format": ACCEPTED_FORMAT, **unstructure(accepted)})
    action[_KEYS_THEN] = _checksum(rig)


def accepted_on(rig: bpy.types.Object) -> Accepted | None:
    """None for a rig with no solve, and for one solved before solves kept this."""
    if strip := _layer_strip(rig):
        action, delay = strip.action, round(strip.frame_start - strip.action_frame_start)
    else:
        action, delay = rig.animation_data and rig.animation_data.action, 0
    if not action or _KEY not in action or (not strip and action.get(_KEYS_THEN) != _checksum(rig)):
        return None
    data = json.loads(action[_KEY])
    if data["format"] > ACCEPTED_FORMAT:
        raise BadInput(f"The solve on {rig.name} has format {data['format']}; update Stagecheck.")
    accepted = structure(data, Accepted)
    return replace(accepted, first_frame=accepted.first_frame + delay)


def _layer_strip(rig: bpy.types.Object) -> Any:
    return next((track.strips[0] for track in layer_tracks(rig) if track.id_data == rig), None)


def _checksum(rig: bpy.types.Object) -> str:
    checksum = 0
    for curve in fcurves(rig):
        checksum = zlib.crc32(read(curve.keyframe_points, "co", 2).tobytes(), checksum)
    return f"{checksum:08x}"
