"""Render the source and the methods' answers through the shot's camera, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import bpy
import numpy as np

from ...checks.footing.brief import Brief
from ...core.files import sha256
from ...core.progress import Progress, Steps
from ...scene.footing.character import Channel
from ...scene.footing.layer import add_layer
from .evidence import Evidence
from .messages import Rendered

WIDTH, HEIGHT = 640, 360
PANES = ("source", "per-frame", "coordinated")
_SAMPLES = 4


def render_comparison(
    scene: bpy.types.Scene, brief: Brief, layers: Mapping[str, Sequence[Channel]], evidence: Evidence
) -> Steps[Rendered]:
    """Changes the scene's render settings: it is for a worker's own copy. A method with no answer gets no pane."""
    folder = evidence.folder / "render"
    panes = [pane for pane in PANES if pane == "source" or pane in layers]
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    _prepare(scene)
    for index, pane in enumerate(panes):
        if pane in layers:
            add_layer(scene.objects[brief.rig], layers[pane], brief.jumps)
        scene.render.stamp_note_text = pane
        for done, frame in enumerate(frames):
            yield Progress(f"Rendering {pane}, frame {frame}", (index + done / len(frames)) / len(panes))
            scene.frame_set(frame)
            bpy.ops.render.render()
            bpy.data.images["Render Result"].save_render(str(folder / pane / f"{frame:04}.png"))
    (folder / "side-by-side").mkdir()
    for frame in frames:
        _join([folder / pane / f"{frame:04}.png" for pane in panes], folder / "side-by-side" / f"{frame:04}.png")
    hashes = {path.relative_to(folder).as_posix(): sha256(path) for path in sorted(folder.glob("*/*.png"))}
    evidence.write("render/frames", {"size": (WIDTH, HEIGHT), "panes": panes, "sha256": hashes})
    return Rendered(folder / "side-by-side", panes)


def _prepare(scene: bpy.types.Scene) -> None:
    """Quick Cycles frames on the CPU, which needs no display, with a sun if the scene has no light."""
    render = scene.render
    render.engine, scene.cycles.device = "CYCLES", "CPU"
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = _SAMPLES, 1, False
    render.resolution_x, render.resolution_y, render.resolution_percentage = WIDTH, HEIGHT, 100
    render.use_persistent_data = True
    render.use_compositing = render.use_sequencer = render.use_border = render.use_motion_blur = False
    render.use_multiview = render.film_transparent = False
    if hasattr(render.image_settings, "media_type"):  # 5.0 and later
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.image_settings.color_depth = "PNG", "8"
    # No date or render time goes into a file, so that the same picture has the same hash.
    for name in dir(render):
        if name.startswith("use_stamp"):
            setattr(render, name, name in ("use_stamp", "use_stamp_frame", "use_stamp_note"))
    render.stamp_font_size = 16
    if not any(each.type == "LIGHT" for each in scene.objects):
        sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 3.0, (0.7, 0.3, 0.5)
        scene.collection.objects.link(sun)
    if not scene.world:
        scene.world = bpy.data.worlds.new("World")


def _join(panes: Sequence[Path], path: Path) -> None:
    pixels = np.empty((len(panes), HEIGHT, WIDTH, 4), np.float32)
    for pane, own in zip(panes, pixels, strict=True):
        image = bpy.data.images.load(str(pane))
        image.pixels.foreach_get(own.ravel())
        bpy.data.images.remove(image)
    joined = bpy.data.images.new("Side by side", WIDTH * len(panes), HEIGHT)
    joined.pixels.foreach_set(np.hstack(list(pixels)).ravel())
    joined.save(filepath=str(path))
    bpy.data.images.remove(joined)
