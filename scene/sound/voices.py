"""The sound strips and speakers of a scene."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ..compat import strip_frames
from ..outside_files import absolute


@dataclass
class Voice:
    """A strip or a speaker. It plays on `frames`, from `start` seconds into its sound; all of it if that is None.

    `gains` gets its volume on each of those frames, as the scene is played.
    """

    name: str
    sound: Any
    control: Any
    frames: range
    start: float | None
    silenced: str = ""
    gains: list[float] = field(default_factory=list)


def voices_of(scene: bpy.types.Scene, show: range) -> list[Voice]:
    editor, fps = scene.sequence_editor, scene.render.fps / scene.render.fps_base
    strips = _strips(editor, show, fps, muted=False) if editor else ()
    speakers = [
        Voice(f"Speaker {each.name_full}", each.data.sound, each.data, show, None, "is muted" * each.data.muted)
        for each in scene.objects
        if each.type == "SPEAKER" and each.data.sound
    ]
    return [*strips, *speakers]


def plays_other_scenes(scene: bpy.types.Scene) -> bool:
    """Whether a scene strip may bring sound of its own into the mix."""
    strips = scene.sequence_editor.strips_all if scene.sequence_editor else ()
    others = {strip.scene for strip in strips if strip.type == "SCENE" and strip.scene and not strip.mute}
    return any(voices_of(other, range(other.frame_start, other.frame_end + 1)) for other in others)


def file_of(sound: Any, scratch: Path) -> Path:
    """The sound's file. A packed one is written into `scratch`."""
    if not sound.packed_file:
        return absolute(sound.filepath, sound.library)
    path = scratch / f"packed{sound.session_uid}"
    path.write_bytes(sound.packed_file.data)
    return path


def _strips(container: Any, frames: range, fps: float, muted: bool) -> Iterator[Voice]:
    """`container` is the sequence editor or a meta strip, which trims and mutes what is in it."""
    for strip in container.strips:
        origin, first, end = strip_frames(strip)
        shown = range(max(first, frames.start), min(end, frames.stop))
        is_muted = muted or strip.mute or container.channels[strip.channel].mute
        if strip.type == "META":
            yield from _strips(strip, shown, fps, is_muted)
        elif strip.type == "SOUND" and strip.sound:
            start = None if len(strip.retiming_keys) else (shown.start - origin) / fps - strip.sound_offset
            silenced = "is muted" if is_muted else "" if shown else "lies outside the show"
            yield Voice(f"Strip {strip.name}", strip.sound, strip, shown, start, silenced)
