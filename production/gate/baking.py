"""Bake a scene's simulations: in order where they depend on each other, side by side where they do not."""

import shutil
from collections.abc import Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import bpy

from ...cache_io import baking
from ...cache_io.kinds.file_cache import FolderBake
from ...cache_io.save_as import open_at, save_as
from ...core.progress import Steps, portion
from ...scene.dependencies import Dependencies
from ...scene.simulations import Cache, Simulation, simulations_of
from ..workers.shares import beside, most_shares, place, run_share
from .messages import Baked, BakeOrder, BakeShare
from .resumed_bakes import bake_here


def bake_all(scene: bpy.types.Scene, bakes: Sequence[Cache], work: Path, order: BakeOrder) -> Steps[Baked]:
    """Bake these into the open file's cache folder. Nodes and fluids that read a point cache wait for it."""
    simulations = [each for each in bakes if isinstance(each, Simulation)]
    others = [each for each in bakes if isinstance(each, FolderBake)]
    waiting = Dependencies(scene).dependents(each.owner for each in simulations) if others else set()
    yield from portion(baking.bake_folders(scene, [each for each in others if each.owner not in waiting]), 0, 0.05)
    baked = (yield from portion(_bake_points(scene, simulations, work, order), 0.05, 0.95)) if simulations else Baked()
    yield from portion(baking.bake_folders(scene, [each for each in others if each.owner in waiting]), 0.95, 1)
    return baked


def _bake_points(
    scene: bpy.types.Scene, simulations: Sequence[Simulation], work: Path, order: BakeOrder
) -> Steps[Baked]:
    for simulation in simulations:
        baking.free(simulation)
    dependencies = Dependencies(scene)
    # Cloth often hangs from rigid bodies, and they are quick: if so, bake them first, with whatever they read.
    read_by_world = dependencies.inputs(each.owner for each in simulations if each.is_world)
    rest = [each for each in simulations if each.owner not in read_by_world]
    with_world = [each for each in simulations if each not in rest]
    if is_awaited := not dependencies.inputs(each.owner for each in rest).isdisjoint(each.owner for each in with_world):
        yield from portion(baking.bake(scene, with_world, alone=not order.scripts), 0, 0.2)
    own, *others = _shares(dependencies.independent_groups(rest), most_shares()) or [[]]
    own += [] if is_awaited else with_world  # rigid bodies have no files for another process to hand over
    return (yield from portion(_side_by_side(scene, own, others, work, order), 0.2 if is_awaited else 0, 1))


def bake_share(job: BakeShare) -> Steps[tuple[Baked, list[Path]]]:
    scene = open_at(job.blend, job.blend, scripts=job.order.scripts)
    share = [each for each in simulations_of(scene) if each.subject in job.subjects]
    baked = yield from bake_here(scene, share, job.order)
    return baked, [path for simulation in share for path in simulation.frame_files().values()]


def _shares(groups: list[list[Simulation]], processes: int) -> list[list[Simulation]]:
    """Deal independent groups out to the processes, the largest first, each to the one with the least to do."""
    shares: list[list[Simulation]] = [[] for _ in range(min(processes, len(groups)))]
    for group in sorted(groups, key=_effort, reverse=True):
        min(shares, key=_effort).extend(group)
    return shares


def _effort(simulations: list[Simulation]) -> int:
    return sum(
        (len(getattr(each.owner.data, "vertices", ())) + 1) * (each.cache.frame_end - each.cache.frame_start + 1)
        for each in simulations
    )


def _side_by_side(
    scene: bpy.types.Scene, own: list[Simulation], others: list[list[Simulation]], work: Path, order: BakeOrder
) -> Steps[Baked]:
    """This process bakes its own share, and adopts the others."""
    adopted = [simulation for share in others for simulation in share]
    baking.empty(scene, adopted)
    jobs: list[Steps[Any]] = []
    for number, share in enumerate(others, start=1):
        copy = place(work, f"bake-{number}") / Path(bpy.data.filepath).name
        save_as(copy, copy=True, linking=True)
        job = BakeShare(copy, [each.subject for each in share], order)
        jobs.append(run_share(job, copy, work / "logs", f"bake-{number}"))
    baked, *answers = yield from beside(bake_here(scene, own, order), jobs)

    def bring_frames() -> None:
        folder = adopted[0].folder
        folder.mkdir(exist_ok=True)
        for path in (path for _, frames in answers for path in frames):
            shutil.move(path, folder / path.name)  # perhaps from another file system

    if adopted:
        baking.adopt(scene, adopted, bring_frames)
    return reduce(or_, (theirs for theirs, _ in answers), baked)
