"""What Blender does for a film, in workers. None of it writes into the version that it films."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...cache_io.save_as import open_at, save_as
from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ...scene.compat import set_output_format
from ...scene.render_outputs import mute_own_outputs
from ...scene.simulations import simulations_of
from ...scene.sound.measure import until_written

_RATE = 48_000
_THUMBNAIL = (64, 36)
_LUMA = (0.2126, 0.7152, 0.0722, 0)


def survey(blend: str) -> dict[str, Any]:
    scene = open_at(Path(blend), Path(blend))
    if not scene.camera:
        raise BadInput(f"{Path(blend).name} has no camera to film with.")
    render, strips = scene.render, scene.sequence_editor.strips_all if scene.sequence_editor else ()
    sounding = any(strip.type == "SOUND" and not strip.mute for strip in strips)
    return {
        "first": scene.frame_start,
        "last": scene.frame_end,
        "step": scene.frame_step,
        "rate": [render.fps, render.fps_base],
        "size": [
            max(side * render.resolution_percentage // 200, 1) * 2
            for side in (render.resolution_x, render.resolution_y)
        ],
        "has_sound": sounding or any(each.type == "SPEAKER" for each in scene.objects),
    }


def render(
    blend: str, frames: list[int], size: list[int], samples: int | None, scripts: bool, folder: str
) -> Steps[None]:
    scene = _open_to_play(Path(blend), scripts)
    _aim_output(scene, size, "PNG")
    scene.render.use_persistent_data, scene.render.use_sequencer = True, False
    if samples:
        scene.cycles.samples = scene.eevee.taa_render_samples = samples
    for done, frame in enumerate(frames):
        yield Progress(f"Rendering frame {frame}", done / len(frames))
        scene.frame_set(frame)
        _still(scene, Path(folder) / f"{frame:06}.png")


def mix_down(blend: str, scripts: bool, output: str) -> Steps[None]:
    scene = _open_to_play(Path(blend), scripts)
    scene.frame_set(scene.frame_start)
    bpy.ops.sound.mixdown(filepath=output, container="WAV", codec="PCM", format="F32", channels="STEREO", mixrate=_RATE)
    seconds = (scene.frame_end - scene.frame_start + 1) * scene.render.fps_base / scene.render.fps
    yield from until_written(Path(output), 2 * 4 * int(seconds * _RATE))


def encode(pictures: list[str], sound: str | None, size: list[int], rate: list[float], output: str) -> None:
    """`pictures` has one file for each frame of the film."""
    scene, strips = _cutting_room(size, rate, "FFMPEG")
    _lay_pictures(strips, pictures)
    video = scene.render.ffmpeg
    video.format, video.codec, video.constant_rate_factor, video.audio_codec = "MPEG4", "H264", "PERC_LOSSLESS", "NONE"
    if sound:
        strips.new_sound("Sound", sound, 2, 1)
        video.audio_codec, video.audio_bitrate, video.audio_channels, video.audio_mixrate = "AAC", 192, "STEREO", _RATE
    # Blender reads "#" and braces in an output path as templates, so it writes a plain name, which is then moved.
    draft = Path(bpy.app.tempdir) / "film.mp4"
    scene.frame_end, scene.render.filepath = len(pictures), str(draft)
    bpy.ops.render.render(animation=True)
    Path(output).write_bytes(draft.read_bytes())


def decode(film: str, pictures: list[str], rate: list[float]) -> Steps[dict[str, float]]:
    """Decode a frame of every second, and the last, and hold each against the picture that it should show."""
    scene, strips = _cutting_room(_THUMBNAIL, rate, "PNG")
    try:
        movie = strips.new_movie("Film", film, 2, 1, fit_method="STRETCH")
        width, height = movie.elements[0].orig_width, movie.elements[0].orig_height
    except (RuntimeError, IndexError):
        width = height = 0
    if not width:
        raise BadInput("Blender finds no pictures in it")
    _lay_pictures(strips, pictures)
    movie.blend_type, worst = "REPLACE", 0.0
    frames = sorted({*range(1, len(pictures) + 1, round(rate[0] / rate[1]) or 1), len(pictures)})
    for done, frame in enumerate(frames):
        yield Progress(f"Decoding frame {frame}", done / len(frames))
        scene.frame_set(frame)
        seen = []
        for movie.mute in (False, True):
            seen.append(_brightness(_still(scene, Path(bpy.app.tempdir) / "thumbnail.png")))
        worst = max(worst, float(np.abs(seen[0] - seen[1]).mean()) * 100)
    return {
        "frames": movie.frame_duration,
        "seconds": movie.frame_duration / (movie.fps or float("nan")),
        "width": width,
        "height": height,
        "picture_error_percent": worst,
    }


def _open_to_play(blend: Path, scripts: bool) -> Any:
    scene = open_at(blend, blend, scripts=scripts)
    mute_own_outputs()
    # An unbaked cache writes each frame that is played. A version can have one in a scene that the gate did not play.
    if any(each.cache.use_disk_cache and not each.is_baked for one in bpy.data.scenes for each in simulations_of(one)):
        save_as(Path(bpy.app.tempdir) / blend.name)
    return scene


def _cutting_room(size: Sequence[int], rate: list[float], file_format: str) -> tuple[Any, Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    _aim_output(scene, size, file_format)
    scene.render.fps, scene.render.fps_base = rate
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    return scene, scene.sequence_editor_create().strips


def _aim_output(scene: Any, size: Sequence[int], file_format: str) -> None:
    set_output_format(scene, file_format)
    scene.render.image_settings.color_mode, scene.render.image_settings.color_depth = "RGB", "8"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *size, 100


def _lay_pictures(strips: Any, pictures: list[str]) -> None:
    """A strip holds the pictures of one folder."""
    strip, folder = None, None
    for frame, path in enumerate(map(Path, pictures), start=1):
        if strip and path.parent == folder:
            strip.elements.append(path.name)
        else:
            strip, folder = strips.new_image(path.name, str(path), 1, frame, fit_method="STRETCH"), path.parent


def _still(scene: Any, path: Path) -> Path:
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)
    return path


def _brightness(path: Path) -> Any:
    """Colour is left out: a film keeps it at half the resolution, which a small one shows."""
    image = bpy.data.images.load(str(path))
    pixels = np.reshape(image.pixels[:], (-1, 4)) @ _LUMA
    bpy.data.images.remove(image)
    return pixels
