"""The key lamp, the two glows that cues can change, and the projectors that light the dialogue screens.

Light linking gives each surface one lamp, so that no sample is spent on choosing between lamps.
"""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...core.errors import BadInput
from .. import layout
from ..art.backdrops import SCREEN_CENTRES, SCREEN_SIZE
from ..book.cues import Light
from ..book.model import Book
from ..plan.channels import Channel
from .keys import key
from .materials import GLOWS, glow, linear, plain
from .objects import add, aim, sheet

_KEY_WATTS = 1500
_PROJECTOR_WATTS = 470


def build_lamps(into: Any) -> None:
    _spot(into, "Theatre.Lamp.key", (-1.1, -7.5, 2.3), (0, 0, 0.8), _KEY_WATTS, 62).data.shadow_soft_size = 0.04


def build_screens(into: Any) -> None:
    width, height = np.array(SCREEN_SIZE) / 100
    unlit_by_key = bpy.data.collections.new("Lit by the key lamp")
    for side, (x, z) in SCREEN_CENTRES.items():
        centre = (x / 100, layout.ARCH_Y - 0.01, z / 100)
        cloth = sheet("Screen", (-width / 2, 0, -height / 2), (width, 0, 0), (0, 0, height), plain("#efe3c8", "screen"))
        screen = add(into, f"Theatre.Screen.{side}", cloth, centre)
        projector = _spot(into, f"Theatre.Projector.{side}", (centre[0], -4.6, 3.7), centre, _PROJECTOR_WATTS, 50)
        projector.data.shadow_soft_size, projector.data.color = 0, linear("#fff6e2")
        projector.light_linking.receiver_collection = bpy.data.collections.new(f"Lit by the {side} projector")
        projector.light_linking.receiver_collection.objects.link(screen)
        unlit_by_key.objects.link(screen)
    for member in unlit_by_key.collection_objects:
        member.light_linking.link_state = "EXCLUDE"
    if lamp := bpy.data.objects.get("Theatre.Lamp.key"):
        lamp.light_linking.receiver_collection = unlit_by_key


def _spot(into: Any, name: str, at: Any, towards: Any, watts: float, degrees: float) -> Any:
    lamp = add(into, name, bpy.data.lights.new(name, "SPOT"), at)
    lamp.data.energy, lamp.data.spot_size, lamp.data.spot_blend = watts, np.radians(degrees), 0.6
    aim(lamp, towards)
    return lamp


def stage_object(book: Book, name: str, kind: str) -> Any:
    """An object that the stock theatre has and a prepared stage may lack, or one that the book says it has."""
    found = bpy.context.scene.objects.get(name)
    if not found or found.type != kind:
        others = ", ".join(each.name for each in bpy.context.scene.objects if each.type == kind) or "none"
        raise BadInput(f'{book.stage.file} has no {kind.lower()} called "{name}". It has: {others}.')
    return found


def drive_lamps(book: Book, times: Floats) -> None:
    for name in (*layout.LAMPS, *book.stage.lamps):
        cues = [cue for cue in book.each(Light) if cue.lamp == name]
        if name in ("wash", "sky"):
            mixed = _levels_and_colours(cues, (1, 1, 1), times)
            colours = np.column_stack([mixed[:, :1] * mixed[:, 1:] * GLOWS[name], np.ones(len(times))])
            key(glow(name), 'nodes["Colour"].outputs[0].default_value', colours)
        else:
            lamp = stage_object(book, "Theatre.Lamp.key" if name == "key" else name, "LIGHT").data
            mixed = _levels_and_colours(cues, usual(lamp, "color"), times)
            key(lamp, "energy", mixed[:, 0] * usual(lamp, "energy"))
            key(lamp, "color", mixed[:, 1:])


def usual(lamp: Any, setting: str) -> Any:
    """Kept on the lamp, so that the next play on this stage does not start from where this one's cues left it."""
    if f"usual_{setting}" not in lamp:
        lamp[f"usual_{setting}"] = getattr(lamp, setting)
    return np.array(lamp[f"usual_{setting}"])


def _levels_and_colours(cues: list[Light], colour: Any, times: Floats) -> Floats:
    """`(frames, 4)`."""
    channel = Channel(np.array([1, *colour], dtype=float))
    for cue in cues:
        now = channel.at(cue.at)
        goal = np.r_[now[0] if cue.level is None else cue.level, linear(cue.colour) if cue.colour else now[1:]]
        channel = channel.easing(cue, goal)
    return channel.sample(times)
