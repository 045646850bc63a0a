"""How the scene is set up, where that can spoil a simulated shot."""

from pathlib import Path

import bpy

from ...checks.drivers import BlockedDriver, SetupFacts
from ...core.recording import Timeline
from ..dependencies import Dependencies, needs_python
from ..simulations import Simulation, simulations_of
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[SetupFacts]:
    has_camera = bool(scene.camera or any(marker.camera for marker in scene.timeline_markers))
    return Probe({"has_camera": has_camera, "blocked_drivers": _blocked_drivers(scene, simulations_of(scene))})


def _blocked_drivers(scene: bpy.types.Scene, simulations: list[Simulation]) -> list[BlockedDriver]:
    """Blender marks a driver invalid when it may not, or cannot, run its expression. This frame has just tried all."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    blocked = [
        (block.original, curve.data_path)
        for block in depsgraph.ids
        for curve in (block.animation_data.drivers if getattr(block, "animation_data", None) else ())
        if not curve.mute and needs_python(curve.driver) and not curve.driver.is_valid
    ]
    read = Dependencies(scene).inputs(each.owner for each in simulations) if blocked else set()
    return [{"owner": block.name_full, "path": path, "feeds": block in read} for block, path in blocked]
