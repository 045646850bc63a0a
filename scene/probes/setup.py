"""How the scene is set up, where that can spoil a simulated shot."""

from collections.abc import Iterator
from pathlib import Path

import bpy

from ...checks.render_settings import BlockedDriver, RenderDifference, SetupFacts
from ...core.recording import Timeline
from ..dependencies import Dependencies, needs_python
from ..simulations import Simulation, simulations_of
from . import Probe

# They move or weight vertices, and never add any.
_KEEP_POINTS = {
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE", "MESH_DEFORM", "SHRINKWRAP"),
    *("SIMPLE_DEFORM", "SMOOTH", "CORRECTIVE_SMOOTH", "LAPLACIANSMOOTH", "SURFACE_DEFORM", "WARP", "WAVE", "NODES"),
    *("VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY", "DATA_TRANSFER", "MESH_CACHE", "COLLISION"),
    *("UV_PROJECT", "UV_WARP", "NORMAL_EDIT", "WEIGHTED_NORMAL", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "TRIANGULATE"),
}


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[SetupFacts]:
    simulations = simulations_of(scene)
    return Probe(
        {
            "has_camera": bool(scene.camera or any(marker.camera for marker in scene.timeline_markers)),
            "blocked_drivers": _blocked_drivers(scene, simulations),
            "simulations": [each.subject for each in simulations if each.modifier],
            "render_differences": [
                found for each in simulations if each.modifier for found in _differences(scene, each)
            ],
        }
    )


def _blocked_drivers(scene: bpy.types.Scene, simulations: list[Simulation]) -> list[BlockedDriver]:
    """Blender marks a driver invalid when it may not, or cannot, run its expression. This frame has just tried all."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    blocked = [
        (block.original, curve.data_path)
        for block in depsgraph.ids
        for curve in (block.animation_data.drivers if getattr(block, "animation_data", None) else ())
        if not curve.mute and needs_python(curve.driver) and not curve.driver.is_valid
    ]
    read = Dependencies(scene).inputs(each.owner for each in simulations) if blocked else set()
    return [{"owner": block.name_full, "path": path, "feeds": block in read} for block, path in blocked]


def _differences(scene: bpy.types.Scene, simulation: Simulation) -> Iterator[RenderDifference]:
    """A bake is made from the viewport's mesh. A render that builds another mesh cannot use it."""
    stack, is_fabric = list(simulation.owner.modifiers), simulation.is_fabric
    if simulation.owner.hide_render:
        return
    if not simulation.modifier.show_render and is_fabric:
        yield {"subject": simulation.subject, "difference": "it is switched off for renders", "changes_points": False}
        return
    for modifier in stack[: stack.index(simulation.modifier)]:
        if difference := _difference(scene.render, modifier):
            changes_points = is_fabric and modifier.type not in _KEEP_POINTS
            yield {"subject": simulation.subject, "difference": difference, "changes_points": changes_points}


def _difference(render: bpy.types.RenderSettings, modifier: bpy.types.Modifier) -> str | None:
    if modifier.show_viewport != modifier.show_render:
        return f"{modifier.name} is on only in {'the viewport' if modifier.show_viewport else 'renders'}"
    if modifier.type in ("SUBSURF", "MULTIRES") and modifier.show_render:
        shown, rendered = modifier.levels, modifier.render_levels
        if render.use_simplify:
            shown, rendered = min(shown, render.simplify_subdivision), min(rendered, render.simplify_subdivision_render)
        if shown != rendered:
            return f"{modifier.name} has {shown} levels in the viewport and {rendered} in renders"
    return None
