"""Hold an open scene to the limits of `production/gate/capacity.py`, before a frame is baked or played."""

import bpy

from ...scene.recorder import timeline_of
from ...scene.simulations import Simulation, scene_frames, simulations_of
from .capacity import MOST_FRAMES, MOST_POINTS, require_within


def require_capacity(scene: bpy.types.Scene) -> None:
    for each in simulations_of(scene):
        frames = scene_frames(scene, each.cache.frame_start, each.cache.frame_end)
        if each.kind != "particles":  # their cache always claims the longest range that Blender has
            require_within(f"The cache of {each.subject}", len(frames), MOST_FRAMES, "frames", "Shorten it.")
        require_within(each.subject, _points(each), MOST_POINTS, "simulated points", "Simulate a lighter proxy.")
    require_within(scene.name_full, len(timeline_of(scene).frames), MOST_FRAMES, "frames", "Split it into shots.")


def _points(simulation: Simulation) -> int:
    """As many as the modifiers before the simulation give it. Those that smooth the result afterwards do not count."""
    if simulation.kind in ("particles", "hair"):
        return simulation.settings.settings.count
    if simulation.kind == "rigid body" or simulation.owner.type != "MESH":
        return 0
    points = len(simulation.owner.data.vertices)
    for modifier in simulation.owner.modifiers:
        if modifier == simulation.modifier:
            break
        if modifier.type in ("SUBSURF", "MULTIRES") and modifier.show_render:
            points *= 4**modifier.levels
    return points
