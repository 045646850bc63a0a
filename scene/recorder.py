"""Play the frames once, for every probe."""

import importlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import bpy

from ..core.findings import Stage
from ..core.progress import Progress, Steps, portion
from ..core.recording import Recording, RecordingWriter, Timeline
from .as_rendered import fabric_bare, only
from .frame_batches import Gatherer
from .probes import Probe
from .set_dressing import dressing_of
from .simulations import scene_frames, simulations_of
from .temporary import frame_restored
from .view.rendering import visit_frames

_LONG_SHOT = 100  # frames; in fewer, taking the dressing out and putting it back costs more than it saves
_CLOSING = 0.05  # of a playback: the share of the progress bar for what a probe works out after it

Attach = Callable[[bpy.types.Scene, Timeline, Path], Probe[Any] | None]


def timeline_of(scene: bpy.types.Scene) -> Timeline:
    """The show, and before it the frames on which its simulations start."""
    caches = [each.cache for each in simulations_of(scene) if each.is_world or not each.is_baked]
    starts = [scene_frames(scene, cache.frame_start, cache.frame_end).start for cache in caches]
    return Timeline(
        first=min([scene.frame_start, *starts]),
        show_start=scene.frame_start,
        last=scene.frame_end,
        fps=scene.render.fps / scene.render.fps_base,
        mm_per_unit=scene.unit_settings.scale_length * 1000,
    )


def record(
    scene: bpy.types.Scene,
    tracks: Iterable[str],
    folder: Path,
    stage: Stage = "live",
    own_probes: Mapping[str, Attach] | None = None,
    *,
    is_scripted: bool = True,
    is_bare: bool = False,
) -> Steps[Recording]:
    """`own_probes` stand in for modules of `probes`, for tracks that only a higher layer can record.

    Unless the scene `is_scripted`, its still set dressing is evaluated only once, though read on every frame.
    If it `is_bare`, the viewport plays each cloth without the modifiers that follow it.
    """
    timeline = timeline_of(scene)
    writer = RecordingWriter(folder, stage, timeline)
    probes = {}
    with frame_restored(scene), ExitStack() as bare, ExitStack() as attached:
        if is_bare:
            bare.enter_context(fabric_bare(scene))
        scene.frame_set(timeline.first)
        for track in tracks:
            attach = (own_probes or {}).get(track) or _attach_of(track, stage)
            if probe := attach and attach(scene, timeline, folder):
                probes[track] = probe
                if probe.close:
                    attached.callback(probe.close)
        facts = {track: probe.facts for track, probe in probes.items()}
        later = [track for track in facts if callable(facts[track])]
        is_rendered = any(probe.rendered for probe in probes.values())
        preludes = [probe.prelude for probe in probes.values() if probe.prelude]
        ends = [*accumulate([1.0] * (len(preludes) + 1 + is_rendered) + [_CLOSING] * len(later), initial=0.0)]
        shares = pairwise(end / ends[-1] for end in ends)
        for prelude in preludes:
            bare.close()
            yield from portion(prelude(), *next(shares))
            if is_bare:
                bare.enter_context(fabric_bare(scene))
        dressing = set() if is_scripted or len(timeline.frames) < _LONG_SHOT else dressing_of(scene)
        with only(scene, set(scene.objects) - dressing):
            yield from portion(_play(scene, timeline.frames, probes, writer), *next(shares))
        if is_rendered:
            yield from portion(_render(scene, timeline, probes, writer), *next(shares))
        for track in later:
            facts[track] = yield from portion(facts[track](), *next(shares))
    return writer.close(facts)


def _attach_of(track: str, stage: Stage) -> Attach | None:
    module = importlib.import_module(f".probes.{track}", __package__)
    return None if getattr(module, "IN_RENDER", False) and stage != "reopened" else module.attach


def _render(
    scene: bpy.types.Scene, timeline: Timeline, probes: Mapping[str, Probe[Any]], writer: RecordingWriter
) -> Steps[None]:
    def visit(frame: int, depsgraph: bpy.types.Depsgraph, is_new: bool) -> None:
        for track, probe in probes.items():
            if row := probe.rendered and probe.rendered(frame, depsgraph):
                for _ in range(timeline.first if frame == timeline.show_start else frame, frame + 1):
                    writer.append(track, row)

    return visit_frames(scene, timeline.show, visit, "Evaluating the render of frame")


def _play(
    scene: bpy.types.Scene, frames: range, probes: Mapping[str, Probe[Any]], writer: RecordingWriter
) -> Steps[None]:
    samplers = {track: probe.sample for track, probe in probes.items() if probe.sample}
    measurers = {track: probe.measure for track, probe in probes.items() if probe.measure}
    gatherer = Gatherer((read for probe in probes.values() for read in probe.reads), frames)
    for done, frame in enumerate(frames):
        scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for track, sample in samplers.items():
            if row := sample(depsgraph):
                writer.append(track, row)
        for run in gatherer.take(depsgraph):
            for track, measure in measurers.items():
                writer.extend(track, measure(run))
        yield Progress(f"Playing frame {frame}", done / len(frames), holds_scene=True)
