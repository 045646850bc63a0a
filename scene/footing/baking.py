"""Bake a moved performance into one action, which is what glTF and FBX export."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ..as_rendered import as_rendered
from ..compat import slot_fcurves
from ..recorder import timeline_of
from ..temporary import changed, frame_restored
from .accepted import accepted_on, keep_on_baked
from .layer import is_muted, keyed_channels, layer_tracks, remove_layer, require_layerable

_CONSTANT, _LINEAR = 0, 1

Key = tuple[Any, str, int]  # an object, a data path and an index


def bake_layer(rig: bpy.types.Object) -> Steps[bpy.types.Action]:
    """Key what the rig's controls play now, on every frame, in place of its layer. Nothing changes before the end.

    The action has a slot for each object that the layer moves. The original actions stay in the file, and the other
    NLA tracks are muted.
    """
    scene, tracks = bpy.context.scene, layer_tracks(rig)
    if not tracks or is_muted(rig):
        raise BadInput(f"{rig.name} plays no move, so there is nothing to bake. Move it, or unmute its move.")
    owners = list(dict.fromkeys(track.id_data for track in tracks))
    for owner in owners:
        require_layerable(owner)
    keys = [(owner, *channel) for owner in owners for channel in sorted(keyed_channels(owner))]
    keys = [key for key in keys if _value(*key) is not None]
    frames, rows = timeline_of(scene).frames, []
    with frame_restored(scene), as_rendered(scene), changed(owners, "hide_viewport", False):
        for frame in frames:
            scene.frame_set(frame)
            rows.append([_value(*key) for key in keys])
            yield Progress(f"Baking frame {frame}", len(rows) / len(frames), holds_scene=True)

    accepted, stepped = accepted_on(rig), _stepped_frames(tracks[0].strips[0])
    remove_layer(rig)
    action = _new_action(f"{rig.name} Moved", owners, keys, frames, np.array(rows), stepped)
    if accepted:
        keep_on_baked(rig, accepted)
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return action


def _value(owner: Any, path: str, index: int) -> float | None:
    """None for a channel whose bone or property is gone."""
    with suppress(ValueError, IndexError):
        value = owner.path_resolve(path)
        if isinstance(value, str):  # a menu, which is keyed by its item's number
            holder, _, name = path.rpartition(".")
            return float(
                (owner.path_resolve(holder) if holder else owner).bl_rna.properties[name].enum_items[value].value
            )
        return float(value[index] if hasattr(value, "__len__") else value)
    return None


def _stepped_frames(strip: Any) -> set[int]:
    """The frames that the layer holds until the next one: before a cut, and in animation on twos."""
    curve = next(slot_fcurves(strip.action, strip.action_slot))
    delay = strip.frame_start - strip.action_frame_start
    return {round(key.co.x + delay) for key in curve.keyframe_points if key.interpolation == "CONSTANT"}


def _new_action(
    name: str, owners: Sequence[Any], keys: Sequence[Key], frames: range, values: Floats, stepped: Collection[int]
) -> bpy.types.Action:
    action = bpy.data.actions.new(name)
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    interpolation = [_CONSTANT if frame in stepped else _LINEAR for frame in frames]
    bags = {}
    for owner in owners:
        animation, slot = owner.animation_data_create(), action.slots.new("OBJECT", owner.name)
        if animation.action:
            animation.action.use_fake_user = True
        for track in animation.nla_tracks:
            track.mute = True
        animation.action = action
        animation.action_slot, animation.action_blend_type, animation.action_influence = slot, "REPLACE", 1.0
        bags[owner] = strip.channelbag(slot, ensure=True)
    for (owner, path, index), column in zip(keys, values.T, strict=True):
        curve = bags[owner].fcurves.new(path, index=index)
        group = path.split('"')[1] if path.startswith("pose.bones") else owner.name
        curve.group = bags[owner].groups.get(group) or bags[owner].groups.new(group)
        count = len(frames) if np.ptp(column) else 1
        curve.keyframe_points.add(count)
        curve.keyframe_points.foreach_set("co", np.column_stack([frames, column])[:count].ravel())
        curve.keyframe_points.foreach_set("interpolation", interpolation[:count])
        curve.update()
    action.use_frame_range, action.frame_start, action.frame_end = True, frames[0], frames[-1]
    return action
