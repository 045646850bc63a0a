"""What the live camera gets of a play in the render: each line on each of its frames, and puppets seen edge-on."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.edge_on import is_edge_on
from ...checks.lines import LIT_SHARE, AudienceFacts, Fault, Glimpse, Showing
from ...core.arrays import Floats
from ...core.recording import Timeline
from ..compat import fcurves, strip_frames
from ..playbill import Playbill, Projection, packed_hash, playbill_of
from ..shapes import matrix_of, transformed
from ..sound.voices import voices_of
from ..view.frustum import Frustum
from ..view.sight import Sight
from ..view.survey import live_cameras, unmeasurable
from . import Probe

IN_RENDER = True

# Shares of a line's box, across and up, at which the view is traced.
_GRID = np.array([(across, up) for across in np.linspace(0, 1, 13) for up in (0, 0.5, 1)])
_SLACK = 0.002


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[AudienceFacts] | None:
    if not (playbill := playbill_of(scene)):
        return None
    camera_at, sight, unheard = live_cameras(scene), Sight(scene), _unheard(scene, playbill, timeline)
    showings = [Showing(line, [], unheard) for line, _ in playbill.lines]
    bodies = {name: body for name, body in playbill.bodies.items() if body in scene.objects}
    facts: AudienceFacts = {"lines": showings, "edge_on": {name: [] for name in bodies}}

    def rendered(frame: int, depsgraph: Any) -> None:
        if unmeasurable(camera := camera_at(frame)):
            return
        frustum = Frustum.of(camera, depsgraph)
        for showing, (line, projection) in zip(showings, playbill.lines, strict=True):
            if projection and line.first <= frame < line.end:
                fault, size = _glimpse(scene, projection, frustum, sight, frame, depsgraph)
                showing.glimpses.append(Glimpse(frame, camera.name, fault, size))
        for name, body in bodies.items():
            _, normal, _, place = matrix_of(scene.objects[body].evaluated_get(depsgraph))[:3].T
            if is_edge_on(normal, place - frustum.position):
                own = [each.name for each in scene.objects if each.name.startswith(f"{name}.")]
                if sight.sees(frame, depsgraph, place[None], through=own)[0]:
                    facts["edge_on"][name].append(frame)

    return Probe(facts, rendered=rendered)


def _glimpse(
    scene: Any, projection: Projection, frustum: Frustum, sight: Sight, frame: int, depsgraph: Any
) -> tuple[Fault, float]:
    """A line is its slide's shadow: the box round the slide's real outlines is thrown from the lamp to the screen."""
    found = [scene.objects.get(name) for name in (projection.slide, projection.projector, projection.screen)]
    drawn = [each.evaluated_get(depsgraph) for each in found if each and not each.hide_render]
    if [each.type for each in drawn if each.is_evaluated] != ["FONT", "LIGHT", "MESH"]:
        return "missing", 0
    slide, projector, screen = drawn
    low, high = np.min(slide.bound_box, axis=0), np.max(slide.bound_box, axis=0)
    if not (high > low)[:2].all() or not slide.visible_shadow or not screen.visible_camera:
        return "missing", 0
    if projector.data.energy < LIT_SHARE * projection.watts:
        return "dark", 0
    middle, em = (low + high) / 2, slide.data.size
    on_slide = np.vstack([low + (high - low) * np.pad(_GRID, ((0, 0), (0, 1))), middle, middle + np.eye(2, 3) * em])
    to_screen = np.linalg.pinv(matrix_of(screen))
    lamp, lens = transformed(np.array([matrix_of(projector)[:3, 3], frustum.position]), to_screen)
    thrown = _thrown(lamp, transformed(on_slide, to_screen @ matrix_of(slide)), np.array(screen.bound_box))
    if thrown is None:
        return "cut", 0
    points, axis = transformed(thrown, matrix_of(screen)), np.ptp(screen.bound_box, axis=0).argmin()
    x, y, w, depths = frustum.to_screen @ np.vstack([points.T, np.ones(len(points))])
    is_framed = (np.abs(x) <= w) & (np.abs(y) <= w) & (frustum.near <= depths) & (depths <= frustum.far)
    if not is_framed[: len(_GRID)].all() or (lens - thrown[0])[axis] * (lamp - thrown[0])[axis] <= 0:
        return "unframed", 0
    grid = points[: len(_GRID)]
    if _may_hide(depsgraph, frustum.position, grid) and not sight.sees(frame, depsgraph, grid, _SLACK).all():
        return "hidden", 0
    render = scene.render
    sides = np.array([render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y])
    shares = (np.column_stack([x, y]) / w[:, None])[-3:] * sides / (2 * sides.min())
    return "", 100 * float(np.linalg.norm(shares[1:] - shares[0], axis=1).min())


def _may_hide(depsgraph: Any, lens: Floats, points: Floats) -> bool:
    """Whether anything comes into the box round the lines of sight. Tracing them takes far longer."""
    ends = np.vstack([lens, points + _SLACK * (lens - points) / np.linalg.norm(lens - points, axis=1, keepdims=True)])
    boxes, matrices = [], []
    for instance in depsgraph.object_instances:
        if (drawn := instance.object).type == "MESH" and drawn.visible_camera:
            boxes.append([value for corner in drawn.bound_box for value in corner[:]])
            matrices.append([value for row in instance.matrix_world for value in row[:]])
    corners = transformed(np.reshape(boxes, (-1, 8, 3)), np.reshape(matrices, (-1, 4, 4)))
    return bool(
        ((corners.min(axis=1) <= ends.max(axis=0)) & (ends.min(axis=0) <= corners.max(axis=1))).all(axis=1).any()
    )


def _thrown(lamp: Floats, points: Floats, corners: Floats) -> Floats | None:
    """The shadows of `(n, 3)` points on a flat screen, all in its own space. None if the line's box misses it."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    axis, rays = (high - low).argmin(), points - lamp
    with np.errstate(all="ignore"):
        reach = (np.clip(lamp, low, high) - lamp)[axis] / rays[:, axis]
        shadows = lamp + rays * reach[:, None]
    box = shadows[: len(_GRID)]
    return shadows if (reach > 1).all() and ((low - 1e-4 <= box) & (box <= high + 1e-4)).all() else None


def _unheard(scene: Any, playbill: Playbill, timeline: Timeline) -> str:
    """The voices were measured in the mix. That holds while the scene plays that very sound, whole and alone."""
    if not any(line.is_spoken for line, _ in playbill.lines):
        return ""
    voices = [voice for voice in voices_of(scene, timeline.show) if not any(each.mute for each in voice.switches)]
    mix = next((voice for voice in voices if voice.switches and packed_hash(voice.sound) == playbill.mix), None)
    if not mix or not mix.control.volume or not scene.audio_volume:
        return "the scene no longer plays the mix that was made for it"
    if mix.frames != timeline.show or strip_frames(mix.control)[0] != 1:
        return "the mix has been moved or trimmed"
    if any(curve.data_path.startswith(("sequence_editor", "audio_volume")) for curve in fcurves(scene)):
        return "the scene's sound is animated"
    return "the scene has other sounds, which may cover it" if len(voices) > 1 else ""
