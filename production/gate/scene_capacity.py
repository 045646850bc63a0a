"""Hold an open scene to the limits of `production/gate/capacity.py`, before a frame is baked or played."""

import bpy

from ...scene.recorder import timeline_of
from ...scene.simulations import scene_frames, simulations_of
from .capacity import MOST_FRAMES, MOST_POINTS, require_within


def require_capacity(scene: bpy.types.Scene) -> None:
    for each in simulations_of(scene):
        frames = scene_frames(scene, each.cache.frame_start, each.cache.frame_end)
        if each.has_own_range:
            require_within(f"The cache of {each.subject}", len(frames), MOST_FRAMES, "frames", "Shorten it.")
        require_within(each.subject, each.size(), MOST_POINTS, "simulated points", "Simulate a lighter proxy.")
    require_within(scene.name_full, len(timeline_of(scene).frames), MOST_FRAMES, "frames", "Split it into shots.")
