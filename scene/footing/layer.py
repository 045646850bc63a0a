"""The correction as NLA tracks that can be muted or removed. No existing action is edited.

From the top down, on each object that has a control:

    Stagecheck Footing         the correction, added to what is below
    <the active action>        pushed down, because the NLA plays an active action over every track
    Stagecheck Footing Rest    the values of corrected channels that have no keys, which the NLA would reset

The strip adds and does not combine: combining rounds small turns of a quaternion away, and a planted foot would creep.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypedDict

import bpy

from ...core.errors import BadInput
from ..compat import fcurves, slot_fcurves
from .character import Channel

LAYER_FORMAT = 1
NAME = "Stagecheck Footing"
_KEY = "stagecheck_footing"  # a custom property of our actions
_CONSTANT, _LINEAR = 0, 1


class _Note(TypedDict):
    """What `_KEY` holds, beside the format and the rig. Only a layer has the last two."""

    role: Literal["layer", "rest"]
    pushed: str  # the track that the active action went to
    had_animation: bool


def add_layer(rig: bpy.types.Object, channels: Sequence[Channel], cuts: Sequence[int]) -> None:
    """Key the channels from the scene's first frame on, in place of the rig's last layer. `cuts` are rows."""
    scene = bpy.context.scene
    owners = [scene.objects[name] for name in sorted({channel.owner for channel in channels})]
    for owner in owners:
        require_layerable(owner)
    remove_layer(rig)
    for owner in owners:
        own = [channel for channel in channels if channel.owner == owner.name]
        had_animation = bool(owner.animation_data)
        owner.animation_data_create()
        has_strips = bool(_live_strips(owner))
        _hold_unkeyed(rig, owner, own, scene.frame_start)
        pushed = _push_down(owner.animation_data, scene, has_strips)
        curves = _new_track(rig, owner, NAME, role="layer", pushed=pushed, had_animation=had_animation)
        for channel in own:
            for index, values in enumerate(channel.values.T):
                _key(curves, channel, index, scene.frame_start, values.tolist(), cuts)
        _place(owner.animation_data.nla_tracks[-1].strips[0], scene.frame_start, scene.frame_end, "ADD")


def layer_tracks(rig: bpy.types.Object) -> list[Any]:
    """The tracks of the rig's correction: muting them all plays the source."""
    return [track for _, track, note in _our_tracks(rig) if note["role"] == "layer"]


def has_layer(rig: bpy.types.Object) -> bool:
    """Like `is_muted`, it looks at the rig alone, so that a panel can ask on every redraw."""
    return any(note["role"] == "layer" for _, note in _noted_tracks(rig))


def is_muted(rig: bpy.types.Object) -> bool:
    return any(track.mute for track, note in _noted_tracks(rig) if note["role"] == "layer")


def remove_layer(rig: bpy.types.Object) -> None:
    """Take the correction away, and make the original action the active one again."""
    for owner, track, note in list(_our_tracks(rig)):
        animation, strip = owner.animation_data, track.strips[0]
        action = strip.action
        if note["role"] == "rest":
            for curve in slot_fcurves(action, strip.action_slot):
                if values := _resolve(owner, curve.data_path):
                    values[curve.array_index] = curve.evaluate(0)
        animation.nla_tracks.remove(track)
        if not action.users:
            bpy.data.actions.remove(action)
        if note["role"] == "layer":
            _pull_up(animation, note["pushed"])
            if not (note["had_animation"] or animation.action or animation.nla_tracks or animation.drivers):
                owner.animation_data_clear()
        owner.update_tag(refresh={"OBJECT", "DATA", "TIME"} if owner.data else {"OBJECT", "TIME"})


def require_layerable(owner: bpy.types.Object) -> None:
    animation = owner.animation_data
    if owner.library:
        raise BadInput(f"{owner.name} is linked, so it can take no layer. Make a library override of it.")
    if animation and animation.use_tweak_mode:
        raise BadInput(f"{owner.name} is in NLA tweak mode, so it can take no layer. Leave tweak mode.")
    if animation and (not animation.use_nla or any(track.is_solo for track in animation.nla_tracks)):
        raise BadInput(f"{owner.name} would not play a layer. Turn its NLA on, and leave no track solo.")


def keyed_channels(owner: bpy.types.Object) -> set[tuple[str, int]]:
    """The data path and index of each channel that the active action or a strip animates."""
    curves, strips = list(fcurves(owner)), _live_strips(owner)
    while strips:
        strip = strips.pop()
        strips += strip.strips
        if strip.action and strip.action_slot:
            curves += slot_fcurves(strip.action, strip.action_slot)
    return {(curve.data_path, curve.array_index) for curve in curves if not curve.mute and not curve.is_empty}


def _live_strips(owner: bpy.types.Object) -> list[Any]:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    return [strip for track in tracks if not track.mute for strip in track.strips]


def _our_tracks(rig: bpy.types.Object) -> Iterator[tuple[Any, Any, _Note]]:
    for owner in bpy.context.scene.objects:
        for track, note in _noted_tracks(owner):
            # A duplicated rig has a copy of the layer, which still names the rig it was made for.
            if owner == rig or (note.get("rig") == rig and owner.type != "ARMATURE"):
                if note["format"] > LAYER_FORMAT:
                    raise BadInput(f"The layer on {owner.name} has format {note['format']}; update Stagecheck.")
                yield owner, track, note.to_dict()


def _noted_tracks(owner: bpy.types.Object) -> Iterator[tuple[Any, Any]]:
    for track in owner.animation_data.nla_tracks if owner.animation_data else ():
        if len(track.strips) == 1 and track.strips[0].action and (note := track.strips[0].action.get(_KEY)):
            yield track, note


def _hold_unkeyed(rig: bpy.types.Object, owner: bpy.types.Object, channels: Sequence[Channel], frame: int) -> None:
    keyed = keyed_channels(owner)
    unkeyed = [
        (channel, index, value)
        for channel in channels
        for index, value in enumerate(owner.path_resolve(channel.path))
        if (channel.path, index) not in keyed
    ]
    if unkeyed:
        curves = _new_track(rig, owner, f"{NAME} Rest", role="rest")
        for channel, index, value in unkeyed:
            _key(curves, channel, index, frame, [value], ())


def _push_down(animation: Any, scene: bpy.types.Scene, has_strips: bool) -> str:
    """Play the active action from a strip, just as it played before. Returns the track's name."""
    if not (action := animation.action):
        return ""
    track = animation.nla_tracks.new()
    track.name = action.name
    strip = track.strips.new(action.name, 0, action)
    strip.action_slot = animation.action_slot
    first, last = action.frame_range
    # With no strips below it, an active action ignores its blending and runs on past its keys, cycles and all.
    if not has_strips or animation.action_extrapolation == "HOLD":
        first, last = min(first, scene.frame_start - 1), max(last, scene.frame_end + 1)
    _place(strip, first, last, animation.action_blend_type if has_strips else "REPLACE")
    if has_strips:
        strip.extrapolation = animation.action_extrapolation
        if animation.action_influence < 1:
            strip.influence = animation.action_influence
            strip.use_animated_influence = True
    animation.action = None
    return str(track.name)


def _pull_up(animation: Any, name: str) -> None:
    """Undo `_push_down`, unless the animator has since built on it."""
    track = animation.nla_tracks.get(name) if name else None
    if track and not animation.action and len(track.strips) == 1 and track == animation.nla_tracks[-1]:
        action, slot = track.strips[0].action, track.strips[0].action_slot
        animation.action = action
        animation.action_slot = slot
        animation.nla_tracks.remove(track)


def _new_track(rig: bpy.types.Object, owner: bpy.types.Object, name: str, **note: Any) -> Any:
    """A top track with one strip of a new action. Returns that action's channels."""
    action = bpy.data.actions.new(f"{name} {owner.name}")
    action[_KEY] = {"format": LAYER_FORMAT, "rig": rig, **note}
    slot = action.slots.new("OBJECT", owner.name)
    curves = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    tracks = owner.animation_data.nla_tracks
    track = tracks.new(prev=tracks[-1] if tracks else None)
    track.name = name
    track.strips.new(name, bpy.context.scene.frame_start, action).action_slot = slot
    return curves


def _key(curves: Any, channel: Channel, index: int, first: int, values: list[float], cuts: Sequence[int]) -> None:
    curve = curves.fcurves.new(channel.path, index=index)
    curve.group = curves.groups.get(channel.group) or curves.groups.new(channel.group)
    curve.keyframe_points.add(len(values))
    curve.keyframe_points.foreach_set("co", [each for key in enumerate(values, first) for each in key])
    steps = {cut - 1 for cut in cuts}
    curve.keyframe_points.foreach_set(
        "interpolation", [_CONSTANT if row in steps else _LINEAR for row in range(len(values))]
    )
    curve.update()


def _place(strip: Any, first: float, last: float, blend: str) -> None:
    """Play the action's frames `first` to `last` on those same frames of the scene."""
    last = max(last, first + 1)
    strip.use_sync_length = False
    strip.action_frame_end = max(last, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = first, last
    strip.frame_start_ui = first
    strip.blend_type, strip.extrapolation = blend, "HOLD"


def _resolve(owner: bpy.types.Object, path: str) -> Any:
    try:
        return owner.path_resolve(path)
    except ValueError:  # the bone has been deleted since
        return None
