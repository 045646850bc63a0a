"""The changes that a search can propose. The same code makes them on trial and in the open scene."""

from typing import TypedDict

import bpy

from ...scene.dependencies import Dependencies
from ...scene.retiming import stretch
from ...scene.simulations import Simulation, simulations_of


class Change(TypedDict, total=False):
    """Either the first two keys, or the other four. `movers` are objects' names, and the rest are frames."""

    substeps: int
    iterations: int
    movers: list[str]
    first: float
    last: float
    extra: int


def make(scene: bpy.types.Scene, change: Change) -> None:
    if "substeps" in change:
        world = scene.rigidbody_world
        world.substeps_per_frame, world.solver_iterations = change["substeps"], change["iterations"]
    else:
        stretch(_movers(change), change["first"], change["last"], change["extra"])


def outdated_by(scene: bpy.types.Scene, change: Change) -> list[Simulation]:
    affected = Dependencies(scene).dependents([scene, *_movers(change)])
    return [each for each in simulations_of(scene) if each.owner in affected and not each.is_linked]


def described(scene: bpy.types.Scene, change: Change) -> str:
    """Call it before the change is made."""
    if "substeps" in change:
        world = scene.rigidbody_world
        return (
            f"Substeps go from {world.substeps_per_frame} to {change['substeps']}, "
            f"and iterations from {world.solver_iterations} to {change['iterations']}."
        )
    first, last, extra = change["first"], change["last"], change["extra"]
    text = (
        f"The move of {', '.join(change['movers'])} on frames {first:g}-{last:g} ends at {last + extra:g} instead. "
        f"Its later keys come {extra} frame{'s' * (extra != 1)} later; no other key moves."
    )
    return f"{text} The show ends before the move does." if last + extra > scene.frame_end else text


def _movers(change: Change) -> list[bpy.types.Object]:
    return [each for each in bpy.data.objects if each.name_full in change.get("movers", ())]
