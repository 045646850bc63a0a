"""Render stills of a judged file, in a worker. Nothing is written beside the file."""

from pathlib import Path
from typing import Any

import bpy

from ...core.progress import Progress, Steps
from ...scene.dependencies import Dependencies
from ...scene.focus import frames_to
from ...scene.temporary import changed
from ..movies.jobs import open_to_play
from .cameras import camera_on, clearest_side
from .faults import Painted
from .messages import Fault, RenderStills
from .studio import by_object_colours, shoot, size_within, studio

_FAULT_PIXELS = 640


def render_stills(job: RenderStills) -> Steps[None]:
    yield Progress("Opening the scene")
    scene = open_to_play(job.blend, job.scripts)
    sizes = {name: size_within(scene, side) for name, side in job.covers.items()}
    size, dependencies = size_within(scene, _FAULT_PIXELS), Dependencies(scene)
    with studio(scene, job.engine):
        _go_to(scene, (scene.frame_start + scene.frame_end) // 2)
        for name, own in sizes.items():
            shoot(scene, job.folder / name, own)
        by_object_colours(scene)
        for done, fault in enumerate(job.faults):
            yield Progress(f"Picturing frame {fault.frame}", done / len(job.faults))
            _go_to(scene, fault.frame)
            _picture(scene, fault, Painted(scene, fault, dependencies), job.folder, size)


def _picture(scene: Any, fault: Fault, painted: Painted, folder: Path, size: tuple[int, int]) -> None:
    with painted.marked_for(scene.camera.evaluated_get(bpy.context.evaluated_depsgraph_get())):
        shoot(scene, folder / f"{fault.name} shot.jpg", size)
    if focus := painted.focus():
        points, centre, radius = focus
        close = camera_on(scene, centre, radius, clearest_side(scene, points, centre, radius))
        # A marker would cut back to its own camera as the render begins.
        with (
            changed(scene.timeline_markers, "camera", None),
            changed([scene], "camera", close),
            painted.marked_for(close),
        ):
            shoot(scene, folder / f"{fault.name} close.jpg", size)


def _go_to(scene: Any, frame: int) -> None:
    for each in frames_to(scene, frame):
        scene.frame_set(each)
