"""Render a playblast's pictures, in workers."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import BadInput
from ...core.progress import Progress, Steps
from ...scene.simulations import unplayable_caches
from ..movies.jobs import open_to_play, shot_of
from ..pictures.studio import shoot, size_within, studio
from .messages import JoinPanes, Pane, RenderPane

_PIXELS = 960  # of the longer side, unless the scene's own picture is smaller
_LINES = 26  # of the stamp's letters in the picture's height


def render_pane(job: RenderPane) -> Steps[Pane]:
    yield Progress("Opening the scene")
    scene = open_to_play(job.blend, job.scripts)
    shot = shot_of(scene)
    if job.rate and not math.isclose(fps := shot.rate[0] / shot.rate[1], other := job.rate[0] / job.rate[1]):
        raise BadInput(f"The versions run at {other:.5g} and {fps:.5g} frames a second. Make a playblast of each.")
    size = job.size or size_within(scene, min(_PIXELS, max(shot.size)))
    frames, pictures = range(shot.first, shot.last + 1), []
    with studio(scene, job.engine):
        _stamp_a_note(scene, size)
        for done, frame in enumerate(frames[:: job.step]):
            yield Progress(f"Rendering frame {frame}", done * job.step / len(frames))
            scene.frame_set(frame)
            scene.render.stamp_note_text = f"{frame:04}  {job.label}"
            shoot(scene, picture := job.folder / f"{frame:07}.png", size)
            pictures += [picture] * job.step
    unplayed = [each.subject for each in unplayable_caches(scene)]
    return Pane(replace(shot, size=[*size]), pictures[: len(frames)], unplayed)


def join_panes(job: JoinPanes) -> Steps[list[Path]]:
    shots, pictures = [pane.shot for pane in job.panes], []
    frames, (width, height) = (
        range(min(each.first for each in shots), max(each.last for each in shots) + 1),
        shots[0].size,
    )
    joined = bpy.data.images.new("Side by side", width * len(shots), height)
    for done, frame in enumerate(frames):
        yield Progress(f"Joining frame {frame}", done / len(frames))
        pixels = np.full((len(shots), height, width, 4), (0, 0, 0, 1), np.float32)
        for pane, own in zip(job.panes, pixels, strict=True):
            if pane.shot.first <= frame <= pane.shot.last:
                image = bpy.data.images.load(str(pane.pictures[frame - pane.shot.first]))
                image.pixels.foreach_get(own.ravel())
                bpy.data.images.remove(image)
        joined.pixels.foreach_set(np.hstack(list(pixels)).ravel())
        pictures.append(job.folder / f"{frame:07}.png")
        joined.save(filepath=str(pictures[-1]))
    return pictures


def _stamp_a_note(scene: Any, size: tuple[int, int]) -> None:
    """It lies at the top. A player's controls would cover Blender's own frame number, at the bottom."""
    render = scene.render
    for name in dir(render):
        if name.startswith("use_stamp"):
            setattr(render, name, name in ("use_stamp", "use_stamp_note"))
    render.stamp_font_size = max(min(size) // _LINES, 8)
    render.stamp_foreground, render.stamp_background = (1, 1, 1, 1), (0, 0, 0, 0.6)
