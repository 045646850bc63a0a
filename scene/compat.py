"""Where Blender 4.5 and 5.2 differ."""

from collections.abc import Iterator
from typing import Any

import bpy

# In the 4.5 wheel, a thread that oneTBB is told to do without spins instead of sleeping.
THREAD_POOL_OBEYS = bpy.app.version >= (5, 0)

# In the `bpy` module, Mantaflow reads no cache, and aborts the process when it simulates (4.5 and 5.2).
FLUIDS_PLAY = bool(bpy.app.binary_path) and bpy.app.build_options.fluid


def fcurves(block: Any) -> Iterator[Any]:
    """The F-curves of a data-block's active action. `Action.fcurves` is gone in 5.0, and saw only one slot before."""
    animation = block.animation_data
    if animation and animation.action and animation.action_slot:
        yield from slot_fcurves(animation.action, animation.action_slot)


def slot_fcurves(action: bpy.types.Action, slot: bpy.types.ActionSlot) -> Iterator[Any]:
    for layer in action.layers:
        for strip in layer.strips:
            if channels := strip.channelbag(slot):
                yield from channels.fcurves


def new_material(name: str) -> bpy.types.Material:
    """A material with the usual shader nodes. From 5.0 it always has them, and `use_nodes` warns."""
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    return material


def strip_frames(strip: Any) -> tuple[float, int, int]:
    """The frame at which a strip's file would begin, its first frame, and the one after its last. 5.2 renames them."""
    if hasattr(strip, "left_handle"):
        return strip.content_start - getattr(strip, "content_trim_start", 0), strip.left_handle, strip.right_handle
    origin = strip.frame_start - getattr(strip, "animation_offset_start", 0)
    return origin, strip.frame_final_start, strip.frame_final_end


def set_output_format(scene: bpy.types.Scene, file_format: str) -> None:
    """From 5.0 on, a format can be chosen only among those of its kind of media."""
    settings = scene.render.image_settings
    if hasattr(settings, "media_type"):
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format
