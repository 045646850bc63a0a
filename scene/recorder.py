"""Play the frames once, for every probe."""

import importlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..checks.findings import Stage
from ..checks.progress import Progress, Steps
from ..checks.recording import Recording, RecordingWriter, Timeline
from .probes import Probe


def timeline_of(scene: bpy.types.Scene) -> Timeline:
    """The show, and before it the frames on which its simulations start."""
    starts = [scene.frame_start]
    if scene.rigidbody_world and scene.rigidbody_world.enabled:
        starts.append(scene.rigidbody_world.point_cache.frame_start)
    return Timeline(
        first=min(starts),
        show_start=scene.frame_start,
        last=scene.frame_end,
        fps=scene.render.fps / scene.render.fps_base,
        mm_per_unit=scene.unit_settings.scale_length * 1000,
    )


@contextmanager
def frame_restored(scene: bpy.types.Scene) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def record(scene: bpy.types.Scene, tracks: Iterable[str], folder: Path, stage: Stage = "live") -> Steps[Recording]:
    timeline = timeline_of(scene)
    writer = RecordingWriter(folder, stage, timeline)
    with frame_restored(scene):
        scene.frame_set(timeline.first)
        probes = {track: probe for track in tracks if (probe := _attach(track, scene, timeline, folder))}
        for done, frame in enumerate(timeline.frames):
            scene.frame_set(frame)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for track, probe in probes.items():
                if probe.sample:
                    writer.append(track, probe.sample(depsgraph))
            yield Progress(f"Playing frame {frame}", done / len(timeline.frames))
    return writer.close({track: probe.facts for track, probe in probes.items()})


def _attach(track: str, scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe | None:
    return importlib.import_module(f".probes.{track}", __package__).attach(scene, timeline, folder)
