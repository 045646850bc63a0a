"""The camera catalogue: what fills each camera's view, and which cameras are a poor choice for a subject."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.view.choice import CameraEntry
from ...core.progress import Progress, Steps, portion
from ..temporary import changed
from .frustum import Frustum
from .looking import CLOSE, Look, look, shares
from .rendering import camera_alone, rendered_layer, visit_frames
from .snapshot import Snapshots
from .subjects import Subject
from .survey import unmeasurable
from .tracing import Tracer

THUMBNAIL_PIXELS = 320
_THUMBNAIL_SAMPLES, _THUMBNAIL_SECONDS = 12, 10.0
_GROUND_SHARE_OF_HEIGHT = 0.05


def catalogue(
    scene: bpy.types.Scene, frame: int, subjects: Sequence[Subject], thumbnails: Path | None
) -> Steps[list[CameraEntry]]:
    """One entry for each camera of the scene. Thumbnails are rendered into the folder `thumbnails`, if one is given."""
    cameras = sorted((each for each in scene.objects if each.type == "CAMERA"), key=lambda each: each.name_full)
    entries = [CameraEntry(camera.name_full, unmeasurable(camera)) for camera in cameras]
    snapshots = Snapshots(scene.render.engine)

    def visit(frame: int, depsgraph: Any, is_new: bool) -> None:
        snapshot = snapshots.take(depsgraph, is_new)
        for camera, entry in zip(cameras, entries, strict=True):
            if not entry.unmeasurable:
                tracer = Tracer(snapshot, Frustum.of(camera, depsgraph))
                seen = look(tracer, frame, camera.name_full, subjects, scene.unit_settings.scale_length, CLOSE)
                entry.view, entry.sightings = seen.view, seen.sightings
                entry.shares = shares(tracer, seen.whole.pieces, CLOSE.view)
                entry.in_front = {each.name: _in_front(tracer, seen, each) for each in subjects}
                entry.others = {each.name: _others(tracer, seen, each) for each in subjects}

    yield from portion(visit_frames(scene, [frame] if cameras else [], visit, "Looking at frame"), 0, 0.1)
    for number, (camera, entry) in enumerate(zip(cameras, entries, strict=True) if thumbnails else ()):
        yield Progress(f"Rendering through {camera.name}", 0.1 + 0.9 * number / len(cameras))
        entry.thumbnail = f"{number + 1:02}_{bpy.path.clean_name(camera.name)}.png"
        _render_thumbnail(scene, camera, frame, Path(thumbnails or "", entry.thumbnail))
    return entries


def _others(tracer: Tracer, seen: Look, subject: Subject) -> dict[str, float]:
    hits = seen.whole.met()
    return shares(tracer, hits.pieces[~subject.among(tracer.snapshot.pieces)[hits.pieces]], CLOSE.view)


def _in_front(tracer: Tracer, seen: Look, subject: Subject) -> dict[str, float]:
    """The share of the view that each object takes between the lens and the subject. The ground does not count."""
    if subject.name not in seen.distances:
        return {}
    own, hits = subject.among(tracer.snapshot.pieces), seen.whole.met()
    heights = tracer.snapshot.boxes[:, own, 2]
    origins, steps = tracer.frustum.rays(hits.points)
    above_ground = origins[:, 2] + hits.depths * steps[:, 2] > heights.min() + _GROUND_SHARE_OF_HEIGHT * np.ptp(heights)
    nearer = ~own[hits.pieces] & (hits.depths < seen.distances[subject.name]) & above_ground
    return shares(tracer, hits.pieces[nearer], CLOSE.view)


def _render_thumbnail(scene: bpy.types.Scene, camera: Any, frame: int, path: Path) -> None:
    """With Cycles on the processor, which needs no display. Only for a worker: it changes the output format."""
    render, layer = scene.render, rendered_layer(scene)
    scale = THUMBNAIL_PIXELS / max(render.resolution_x, render.resolution_y)
    size = {name: max(round(getattr(render, name) * scale), 4) for name in ("resolution_x", "resolution_y")}
    settings: tuple[tuple[Any, Mapping[str, object]], ...] = (
        (render, {"engine": "CYCLES", "resolution_percentage": 100, "use_motion_blur": False, **size}),
        (scene.cycles, {"device": "CPU", "samples": _THUMBNAIL_SAMPLES, "time_limit": _THUMBNAIL_SECONDS}),
        (layer, {"use_grease_pencil": False, "use": True}),
        *((other, {"use": False}) for other in scene.view_layers if other != layer),
        *((marker, {"camera": None}) for marker in scene.timeline_markers),
        (scene, {"camera": camera, "frame_current": frame}),
    )
    with camera_alone(scene), ExitStack() as stack:
        for owner, values in settings:
            for name, value in values.items():
                stack.enter_context(changed([owner], name, value))
        bpy.ops.render.render(scene=scene.name)
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.image_settings.color_depth = "PNG", "8"
    result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
    result.save_render(str(path), scene=scene)
