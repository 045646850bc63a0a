"""Measure each voice as it plays, and the mix as Blender renders it."""

import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.loudness import Heard
from ...checks.sound.channels import layout_of
from ...checks.sound.figures import Measurement
from ...checks.sound.measuring import measure_blocks
from ...checks.sound.shaping import with_gain
from ...checks.sound.source import Source, Unreadable, open_source
from ...checks.sound.targets import MIX
from ...core.arrays import Singles
from ...core.errors import Failure
from ...core.progress import Progress, Steps, portion
from ...core.scratch import scratch
from ..as_rendered import only
from ..decoding import HEADROOM, decode, written_blocks
from ..dependencies import Dependencies, runs_python
from ..simulations import objects_of
from ..temporary import changed
from .voices import Voice, file_of

_STALLED_SECONDS = 120
_LAYOUTS = {"MONO": layout_of(1), "STEREO_LFE": ("L", "R", "LFE")} | {
    name: layout_of(count)
    for name, count in (("STEREO", 2), ("SURROUND4", 4), ("SURROUND5", 5), ("SURROUND51", 6), ("SURROUND71", 8))
}


def hear(scene: bpy.types.Scene, voices: list[Voice], fps: float) -> Steps[tuple[list[Heard], Measurement]]:
    """Each voice, and the mix."""
    rows = []
    with scratch() as folder:
        sources: dict[Any, Source] = {}
        for done, voice in enumerate(voices):
            row: Heard = {"name": voice.name, "file": voice.sound.name_full, "silenced": voice.silenced}
            if not voice.silenced:
                row["is_switched"] = voice.muted_frames > 0
                measuring = _measure_voice(voice, sources, folder, fps)
                sound = yield from portion(measuring, 0.5 * done / len(voices), 0.5 * (done + 1) / len(voices))
                row |= {"first_frame": None if voice.start is None else voice.frames.start, "sound": sound}
            rows.append(row)
        mix = yield from portion(_measure_mix(scene, folder / "mix.wav", fps), 0.5, 1)
    return rows, mix


def _measure_voice(voice: Voice, sources: dict[Any, Source], folder: Path, fps: float) -> Steps[Measurement]:
    try:
        if voice.sound not in sources:
            sources[voice.sound] = yield from open_source(file_of(voice.sound, folder), folder, decode)
    except Unreadable as fault:
        return Measurement(voice.name, fault.result, fault.detail)
    source = sources[voice.sound]
    if voice.start is None:
        blocks = with_gain(source.blocks(), source.rate, [0], [max(voice.gains, default=1)])
    else:
        start, end = max(voice.start, 0), voice.start + len(voice.frames) / fps
        seconds = np.arange(len(voice.gains)) / fps + voice.start - start
        blocks = source.blocks(round(start * source.rate), round(end * source.rate))
        blocks = with_gain(blocks, source.rate, seconds, voice.gains)
    return (yield from measure_blocks(voice.name, source, blocks))


def _measure_mix(scene: bpy.types.Scene, path: Path, fps: float) -> Steps[Measurement]:
    yield Progress("Mixing the sound")
    output = scene.render.ffmpeg
    layout = _LAYOUTS[output.audio_channels]
    samples = int((scene.frame_end - scene.frame_start + 1) / fps * output.audio_mixrate)
    gain = yield from _mix_down(scene, path, 4 * len(layout) * samples)
    if scene.render.image_settings.file_format == "FFMPEG" and output.audio_codec != "NONE":
        gain *= output.audio_volume
    blocks = (block * np.float32(gain) for block in _first(samples, written_blocks(path, len(layout))))
    return (yield from measure_blocks(MIX, Source(path, output.audio_mixrate, layout, samples), blocks))


def _mix_down(scene: bpy.types.Scene, path: Path, size: int) -> Steps[float]:
    """Render the mix, of `size` bytes, and return the gain that gives it its true level.

    Blender clips a mixdown at full scale, but not a movie's sound. So the mix is made quietly, unless the scene's own
    volume is animated and will not stay down.
    """
    output, quiet = scene.render.ffmpeg, scene.audio_volume / HEADROOM
    with only(scene, _heard(scene)), changed([scene], "audio_volume", quiet):
        scene.frame_set(scene.frame_start)
        gain = HEADROOM if scene.audio_volume == quiet else 1
        bpy.ops.sound.mixdown(
            filepath=str(path),
            relative_path=False,
            container="WAV",
            codec="PCM",
            format="F32",
            channels=output.audio_channels,
            mixrate=output.audio_mixrate,
        )
        yield from until_written(path, size)
    return gain


def _heard(scene: bpy.types.Scene) -> set[Any]:
    """The objects that the mix can depend on. Before a mixdown, Blender plays every frame."""
    ends = [each for each in objects_of(scene) if each.type in ("SPEAKER", "CAMERA") or each.instance_collection]
    ends += [scene.camera, *(marker.camera for marker in scene.timeline_markers)]
    read = Dependencies(scene).inputs(filter(None, ends))
    is_driven = scene.animation_data and scene.animation_data.drivers
    return set(scene.objects) if is_driven or runs_python(read) else read


def until_written(path: Path, size: int) -> Steps[None]:
    """Some builds of 5.2 report a mixdown as finished when its thread has only begun."""
    written, grew_at = 0, time.monotonic()
    while (now := path.stat().st_size if path.exists() else 0) < size or not _is_closed(path):
        if now > written:
            written, grew_at = now, time.monotonic()
        elif time.monotonic() - grew_at > _STALLED_SECONDS:
            raise Failure(f"Blender stopped mixing the scene's sound after {written:,} of {size:,} bytes.")
        yield Progress("Mixing the sound", holds_scene=True)
        time.sleep(0.01)


def _is_closed(path: Path) -> bool:
    """The writer's last act is to put the file's length in its header, if the length fits there."""
    with path.open("rb") as file:
        declared = int.from_bytes(file.read(8)[4:], "little") + 8
    return declared == path.stat().st_size or path.stat().st_size >= 2**32


def _first(samples: int, blocks: Iterable[Singles]) -> Iterator[Singles]:
    """Blender pads a mixdown to a whole buffer."""
    for block in blocks:
        if samples > 0:
            yield block[:samples]
        samples -= len(block)
