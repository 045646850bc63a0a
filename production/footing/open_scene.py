"""A solve of the scene that the artist has open. Workers do it on a copy; this side only takes the proven layer."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ...checks.footing.performance import Performance
from ...checks.replay_limit import REPLAY
from ...core.errors import BadInput
from ...core.findings import Report
from ...core.messages import structure
from ...core.progress import Steps
from ...core.scratch import scratch
from ...scene.as_rendered import as_rendered
from ...scene.footing.accepted import Accepted, keep_accepted
from ...scene.footing.baking import bake_layer
from ...scene.footing.character import Character
from ...scene.footing.layer import add_layer, layer_tracks
from ...scene.footing.playback import leg_joints
from ...scene.temporary import changed, frame_restored
from ..gate.open_scene import OpenScene
from ..gate.options import Options
from .evidence import Evidence
from .flow import prove, read_character
from .protocol import unseal
from .request import Request

_FRAMES_COMPARED = 9


def solve_open_scene(request: Request, options: Options) -> Steps[Report]:
    source = replace(OpenScene.now(), is_played=False)
    evidence = Evidence.beside(source.path)
    with scratch() as work:
        report = yield from prove(source, work / source.path.name, evidence, request, options)
    return evidence.conclude(report)


def read_open_scene(request: Request, options: Options) -> Steps[Report]:
    return read_character(replace(OpenScene.now(), is_played=False), request, options)


def adopt_layer(scene: bpy.types.Scene, report: Report) -> bpy.types.Object:
    """Put the layer that passed on the open scene's rig, if that still performs as the copy did. Returns the rig."""
    evidence = Evidence(Path(report.details["evidence"]))
    brief, character, *_ = unseal(evidence, report.details["protocol_sha256"])
    tolerance = brief.limits.of(REPLAY, brief.rig) / 1000
    if not _performs_like(scene, character, Performance.load(evidence.source), tolerance):
        raise BadInput(
            f"{character.rig} does not play here as it did in the solver's copy, so nothing was changed. "
            "Solve again without editing meanwhile; if the rig has Python drivers, turn on Run Scripts."
        )
    rig = scene.objects[character.rig]
    with frame_restored(scene):
        add_layer(rig, evidence.layer(report.details["proposal"]), brief.jumps)
    keep_accepted(rig, structure(evidence.read("accepted"), Accepted))
    return rig


def bake_open_scene(rig: bpy.types.Object) -> Steps[Report]:
    action = yield from bake_layer(rig)
    return Report(details={"action": action.name})


def _performs_like(scene: bpy.types.Scene, character: Character, source: Performance, tolerance: float) -> bool:
    if (scene.frame_start, scene.frame_end) != (source.frames[0], source.frames[-1]):
        return False
    if not all(name in scene.objects for name in character.members):
        return False
    rig = scene.objects[character.rig]
    if not all(bone in rig.pose.bones for leg in character.legs for bone in (leg.hip, leg.knee, leg.foot)):
        return False
    with frame_restored(scene), as_rendered(scene), changed(layer_tracks(rig), "mute", True):
        for row in np.unique(np.linspace(0, len(source.frames) - 1, _FRAMES_COMPARED).astype(int)):
            scene.frame_set(int(source.frames[row]))
            if not np.abs(leg_joints(rig, character.legs) - source.joints[row]).max() <= tolerance:
                return False
    return True
