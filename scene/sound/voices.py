"""The sound strips and speakers of a scene."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy

from ..compat import strip_frames
from ..paths import absolute


@dataclass
class Voice:
    """A strip or a speaker. It plays on `frames`, from `start` seconds into its sound; all of it if that is None.

    `switches` are the strip, its channel and the meta strips round it, any of which can mute it.
    """

    name: str
    sound: Any
    control: Any
    frames: range
    start: float | None = None
    switches: tuple[Any, ...] = ()
    gains: list[float] = field(default_factory=list)
    muted_frames: int = 0

    def sample(self) -> None:
        """Note its volume on the current frame, which is the next of `frames`."""
        is_muted = getattr(self.control, "muted", False) or any(switch.mute for switch in self.switches)
        self.gains.append(0.0 if is_muted else self.control.volume)
        self.muted_frames += is_muted

    @property
    def silenced(self) -> str:
        """Why it is never heard, once all its frames are sampled."""
        return "lies outside the show" if not self.frames else "is muted" * (self.muted_frames == len(self.frames))


def voices_of(scene: bpy.types.Scene, show: range) -> list[Voice]:
    editor, fps = scene.sequence_editor, scene.render.fps / scene.render.fps_base
    strips = _strips(editor, show, fps, ()) if editor else ()
    speakers = [
        Voice(f"Speaker {each.name_full}", each.data.sound, each.data, show)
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


def _strips(container: Any, frames: range, fps: float, outer: tuple[Any, ...]) -> Iterator[Voice]:
    """`container` is the sequence editor or a meta strip, which trims and mutes what is in it."""
    for strip in container.strips:
        origin, first, end = strip_frames(strip)
        shown = range(max(first, frames.start), min(end, frames.stop))
        switches = (*outer, strip, container.channels[strip.channel])
        if strip.type == "META":
            yield from _strips(strip, shown, fps, switches)
        elif strip.type == "SOUND" and strip.sound:
            start = None if len(strip.retiming_keys) else (shown.start - origin) / fps - strip.sound_offset
            yield Voice(f"Strip {strip.name}", strip.sound, strip, shown, start, switches)
