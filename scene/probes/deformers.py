"""Whether each Surface Deform and Mesh Deform that should follow a simulation does anything in a render.

Blender tells Python nothing of a binding that no longer fits. So the stack is evaluated with and without the modifier.
"""

import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.render_deformer import Deformer
from ...core.progress import Steps
from ...core.recording import Timeline
from ..dependencies import Dependencies
from ..render.geometry import shape_of
from ..render.inputs import stack_until
from ..simulations import caches_of, objects_of
from ..view.rendering import visit_frames
from . import Probe

IN_RENDER = True

_TARGETS = {"SURFACE_DEFORM": "target", "MESH_DEFORM": "object"}


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[list[Deformer]] | None:
    found = [it for each in objects_of(scene) for it in each.modifiers if it.type in _TARGETS and it.show_render]
    owners = [each.owner for each in caches_of(scene) if each.can_play] if found else []
    moved = Dependencies(scene).dependents(owners) if owners else set()
    if not (modifiers := [each for each in found if _target(each) in moved]):
        return None
    return Probe(partial(_tried, scene, timeline.show, modifiers))


def _target(modifier: Any) -> Any:
    return getattr(modifier, _TARGETS[modifier.type])


def _tried(scene: bpy.types.Scene, show: range, modifiers: list[Any]) -> Steps[list[Deformer]]:
    """One frame on which it moves a point proves that it works. Only the others are tried on every frame."""
    working: set[Any] = set()
    poses: dict[Any, set[int]] = {}  # of the targets of those that were asked to work

    def visit(frame: float, depsgraph: Any, is_new: bool) -> None:
        for modifier, (before, after) in twins.items():
            owner = modifier.id_data.evaluated_get(depsgraph)
            if (
                modifier not in working
                and owner.is_evaluated
                and getattr(owner.modifiers[modifier.name], "strength", 1)
            ):
                target = shape_of(_target(modifier), depsgraph).points
                poses.setdefault(modifier, set()).add(zlib.crc32(target.tobytes()))
                if not np.array_equal(shape_of(before, depsgraph).points, shape_of(after, depsgraph).points):
                    working.add(modifier)

    with ExitStack() as stack:
        twins = {}
        for modifier in modifiers:
            place = modifier.id_data.modifiers.find(modifier.name)
            twins[modifier] = [stack.enter_context(stack_until(scene, modifier.id_data, place + n)) for n in (0, 1)]
            for twin in twins[modifier]:
                twin.hide_render, twin.hide_viewport = False, True
        yield from visit_frames(scene, show[-1:], visit, "Trying the deformers on frame")
        if len(working) < len(modifiers):
            yield from visit_frames(scene, show[:-1], visit, "Trying the deformers on frame")
    return [
        Deformer(each.id_data.name_full, each.name, _target(each).name_full, each.is_bound, each in working)
        for each in modifiers
        if each in working or len(poses.get(each, ())) > each.is_bound  # a still target gives it nothing to do
    ]
