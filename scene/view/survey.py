"""Look through the live camera on many frames: a glance at each, then a close look at the worst."""

import bisect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import bpy

from ...checks.view.sightings import Sighting, ViewFacts, WholeView
from ...core.progress import Steps, portion
from .frustum import Frustum
from .looking import CLOSE, GLANCE, Detail, look
from .rendering import visit_frames
from .snapshot import Snapshot, Snapshots
from .subjects import Subject
from .tracing import Tracer

_CLOSE_LOOKS = 3
_SUBJECT_FAULTS: tuple[Callable[[Any], float], ...] = (
    lambda sighting: sighting.blocked,
    lambda sighting: 100 - sighting.framed,
    lambda sighting: 1 / sighting.size if sighting.size else 0,
)
_VIEW_FAULTS: tuple[Callable[[Any], float], ...] = (
    lambda view: view.covered,
    lambda view: view.covered * bool(view.subjects_due),
    lambda view: view.fill * (not view.subjects_seen),
    lambda view: view.is_shut_in,
)


def live_cameras(scene: bpy.types.Scene) -> Callable[[int], Any]:
    """The camera of each frame: that of the last marker so far, or of the first one, or else the scene's."""
    bound = [marker for marker in scene.timeline_markers if marker.camera and not marker.camera.hide_render]
    cuts = {marker.frame: marker.camera for marker in reversed(bound)}
    starts, fallback = sorted(cuts), scene.camera
    return lambda frame: cuts[starts[max(bisect.bisect_right(starts, frame) - 1, 0)]] if starts else fallback


def unmeasurable(camera: Any) -> str:
    """Why this camera's view cannot be measured, if it cannot."""
    if camera is None:
        return "the scene has no camera"
    if camera.type != "CAMERA":
        return f"{camera.name_full}, which the scene looks through, is no camera"
    return "" if camera.data.type in ("PERSP", "ORTHO") else f"{camera.name_full} is not a flat projection"


def survey(scene: bpy.types.Scene, frames: Sequence[int], subjects: Sequence[Subject]) -> Steps[ViewFacts]:
    camera_at = live_cameras(scene)
    reasons = {frame: unmeasurable(camera_at(frame)) for frame in frames}
    surveyor = _Surveyor(scene, subjects, camera_at)
    glances = [frame for frame in frames if not reasons[frame]]
    yield from portion(visit_frames(scene, glances, surveyor.visit, "Looking at frame"), 0, 0.95)
    surveyor.detail = CLOSE
    yield from portion(visit_frames(scene, surveyor.worst_frames(), surveyor.visit, "Looking again at frame"), 0.95, 1)
    return {
        "subjects": list(dict.fromkeys(subject.name for subject in subjects)),
        "sightings": [sighting for sightings in surveyor.sightings.values() for sighting in sightings],
        "views": list(surveyor.views.values()),
        "unmeasurable": {reason: frame for frame, reason in reversed(reasons.items()) if reason},
        "unseen": sorted(surveyor.unseen),
    }


class _Surveyor:
    def __init__(self, scene: bpy.types.Scene, subjects: Sequence[Subject], camera_at: Callable[[int], Any]) -> None:
        self.detail: Detail = GLANCE
        self.sightings: dict[int, list[Sighting]] = {}
        self.views: dict[int, WholeView] = {}
        self.unseen: set[str] = set()
        self._subjects, self._camera_at = subjects, camera_at
        self._metres = scene.unit_settings.scale_length
        self._snapshots = Snapshots(scene.render.engine)
        self._last: tuple[Snapshot, Any, list[Subject], int] | None = None

    def visit(self, frame: int, depsgraph: Any, is_new: bool) -> None:
        camera = self._camera_at(frame)
        due = list({each.name: each for each in self._subjects if each.is_due(frame, camera.name_full)}.values())
        snapshot = self._snapshots.take(depsgraph, is_new)
        if self._last and self._last[0] is snapshot and self._last[1:3] == (camera, due):
            view, sightings = self.views[self._last[3]], self.sightings[self._last[3]]
            self.views[frame] = replace(view, frame=frame)
            self.sightings[frame] = [replace(sighting, frame=frame) for sighting in sightings]
            return
        tracer = Tracer(snapshot, Frustum.of(camera, depsgraph))
        seen = look(tracer, frame, camera.name_full, due, self._metres, self.detail)
        self.views[frame], self.sightings[frame] = seen.view, seen.sightings
        self.unseen |= snapshot.unseen
        self._last = (snapshot, camera, due, frame)

    def worst_frames(self) -> list[int]:
        """For every subject and camera, the frames on which each of its figures is worst."""
        groups: dict[tuple[Any, str], list[Any]] = {}
        for frame, view in self.views.items():
            groups.setdefault((_VIEW_FAULTS, view.camera), []).append(view)
            for sighting in self.sightings[frame]:
                groups.setdefault((_SUBJECT_FAULTS, sighting.subject), []).append(sighting)
        frames = set()
        for (faults, _), rows in groups.items():
            for fault in faults:
                worst, *next_worst = sorted(rows, key=fault, reverse=True)[:_CLOSE_LOOKS]
                frames |= {worst.frame, *(row.frame for row in next_worst if fault(row))}
        return sorted(frames)
