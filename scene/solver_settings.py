"""Read and change the settings that decide how exactly a cloth or the rigid bodies are simulated."""

from collections.abc import Iterable

import bpy
import numpy as np

from ..core.solver_settings import CLOTH, RIGID_BODIES, Setting, Solver
from .as_rendered import as_rendered, fabric_bare
from .dependencies import Dependencies
from .shapes import world_vertices
from .simulations import Simulation, cloths_of, objects_of, simulations_of
from .temporary import frame_restored


def solvers_of(scene: bpy.types.Scene) -> list[Solver]:
    """Those that can be baked here: the rigid bodies first, since cloth often hangs from them."""
    objects, dependencies = objects_of(scene), Dependencies(scene)
    worlds = [each for each in simulations_of(scene) if each.is_world]
    with frame_restored(scene), as_rendered(scene), fabric_bare(scene):
        return [
            Solver(
                each.subject,
                {path: each.settings.path_resolve(path) for path in (RIGID_BODIES if each.is_world else CLOTH)},
                own=sorted(each.subjects(objects)),
                followers=sorted(one.name_full for one in dependencies.dependents([each.owner]) & {*objects}),
                short_edge=None if each.is_world else _short_edge(scene, each),
            )
            for each in (*worlds, *cloths_of(scene))
            if each.can_bake and each.is_evaluated
        ]


def set_all(scene: bpy.types.Scene, settings: Iterable[Setting]) -> None:
    simulations = {each.subject: each for each in simulations_of(scene)}
    for setting in settings:
        holder, (group, _, name) = simulations[setting.subject].settings, setting.path.rpartition(".")
        setattr(holder.path_resolve(group) if group else holder, name, setting.after)


def _short_edge(scene: bpy.types.Scene, cloth: Simulation) -> float | None:
    """A tenth of its edges are shorter, on its first frame."""
    scene.frame_set(cloth.frames(scene).start)
    evaluated = cloth.owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    edges = np.empty((len(evaluated.data.edges), 2), np.int32)
    evaluated.data.edges.foreach_get("vertices", edges.ravel())
    ends = world_vertices(evaluated)[edges]
    return float(np.percentile(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1), 10)) if len(edges) else None
