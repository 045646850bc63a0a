"""What Blender does for an MP4, in workers. None of it writes into the version that it plays."""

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
from ..runner.toolbox import Figures
from .messages import DecodeFilm, EncodeFilm, MixDown, Shot

_RATE = 48_000
_THUMBNAIL = (64, 36)
_LUMA = (0.2126, 0.7152, 0.0722, 0)


def shot_of(scene: Any) -> Shot:
    render, strips = scene.render, scene.sequence_editor.strips_all if scene.sequence_editor else ()
    sounding = any(strip.type == "SOUND" and not strip.mute for strip in strips)
    sides = render.resolution_x, render.resolution_y
    size = [max(side * render.resolution_percentage // 200, 1) * 2 for side in sides]
    has_sound = sounding or any(each.type == "SPEAKER" for each in scene.objects)
    return Shot(scene.frame_start, scene.frame_end, scene.frame_step, (render.fps, render.fps_base), size, has_sound)


def mix_down(job: MixDown) -> Steps[None]:
    scene, output = open_to_play(job.blend, job.scripts), str(job.output)
    scene.frame_set(scene.frame_start)
    bpy.ops.sound.mixdown(filepath=output, container="WAV", codec="PCM", format="F32", channels="STEREO", mixrate=_RATE)
    seconds = (scene.frame_end - scene.frame_start + 1) * scene.render.fps_base / scene.render.fps
    yield from until_written(job.output, 2 * 4 * int(seconds * _RATE))


def encode(job: EncodeFilm) -> None:
    scene, strips = _cutting_room(job.size, job.rate, "FFMPEG")
    _lay_pictures(strips, job.pictures)
    video = scene.render.ffmpeg
    video.format, video.codec, video.constant_rate_factor, video.audio_codec = "MPEG4", "H264", "PERC_LOSSLESS", "NONE"
    if job.sound:
        strips.new_sound("Sound", str(job.sound), 2, 1)
        video.audio_codec, video.audio_bitrate, video.audio_channels, video.audio_mixrate = "AAC", 192, "STEREO", _RATE
    # Blender reads "#" and braces in an output path as templates, so it writes a plain name, which is then moved.
    draft = Path(bpy.app.tempdir) / "film.mp4"
    scene.frame_end, scene.render.filepath = len(job.pictures), str(draft)
    bpy.ops.render.render(animation=True)
    job.output.write_bytes(draft.read_bytes())


def decode(job: DecodeFilm) -> Steps[Figures]:
    """Decode a frame of every second, and the last, and hold each against the picture that it should show."""
    scene, strips = _cutting_room(_THUMBNAIL, job.rate, "PNG")
    try:
        movie = strips.new_movie("Film", str(job.film), 2, 1, fit_method="STRETCH")
        width, height = movie.elements[0].orig_width, movie.elements[0].orig_height
    except (RuntimeError, IndexError):
        width = height = 0
    if not width:
        raise BadInput("Blender finds no pictures in it")
    _lay_pictures(strips, job.pictures)
    movie.blend_type, worst = "REPLACE", 0.0
    frames = sorted({*range(1, len(job.pictures) + 1, round(job.rate[0] / job.rate[1]) or 1), len(job.pictures)})
    for done, frame in enumerate(frames):
        yield Progress(f"Decoding frame {frame}", done / len(frames))
        scene.frame_set(frame)
        seen = []
        for movie.mute in (False, True):
            seen.append(_brightness(still(scene, Path(bpy.app.tempdir) / "thumbnail.png")))
        worst = max(worst, float(np.abs(seen[0] - seen[1]).mean()) * 100)
    return {
        "frames": movie.frame_duration,
        "seconds": movie.frame_duration / (movie.fps or float("nan")),
        "width": width,
        "height": height,
        "picture_error_percent": worst,
    }


def open_to_play(blend: Path, scripts: bool) -> Any:
    scene = open_at(blend, blend, scripts=scripts)
    mute_own_outputs()
    # An unbaked cache writes each frame that is played. A version can have one in a scene that the gate did not play.
    if any(each.cache.use_disk_cache and not each.is_baked for one in bpy.data.scenes for each in simulations_of(one)):
        save_as(Path(bpy.app.tempdir) / blend.name)
    return scene


def _cutting_room(size: Sequence[int], rate: tuple[int, float], file_format: str) -> tuple[Any, Any]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    aim_output(scene, size, file_format)
    scene.render.fps, scene.render.fps_base = rate
    scene.view_settings.view_transform, scene.render.dither_intensity = "Standard", 0
    return scene, scene.sequence_editor_create().strips


def aim_output(scene: Any, size: Sequence[int], file_format: str) -> None:
    set_output_format(scene, file_format)
    scene.render.image_settings.color_mode, scene.render.image_settings.color_depth = "RGB", "8"
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *size, 100


def _lay_pictures(strips: Any, pictures: list[Path]) -> None:
    """A strip holds the pictures of one folder."""
    strip, folder = None, None
    for frame, path in enumerate(pictures, start=1):
        if strip and path.parent == folder:
            strip.elements.append(path.name)
        else:
            strip, folder = strips.new_image(path.name, str(path), 1, frame, fit_method="STRETCH"), path.parent


def still(scene: Any, path: Path) -> Path:
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(str(path), scene=scene)
    return path


def _brightness(path: Path) -> Any:
    """Colour is left out: a film keeps it at half the resolution, which a small one shows."""
    image = bpy.data.images.load(str(path))
    pixels = np.reshape(image.pixels[:], (-1, 4)) @ _LUMA
    bpy.data.images.remove(image)
    return pixels
