"""What can move a simulation from outside, and how fast that and the scene's forces can make it go."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ..core.arrays import Array, Floats
from ..core.recording import Timeline
from .dependencies import Dependencies
from .frame_batches import Arrays
from .shapes import box_corners, matrix_of, read, transformed
from .simulations import Cache

_EARTH = 9.81  # nodes have a gravity of their own
LEVER = 3.0  # what is hit, swung or whipped goes up to so many times as fast as what moves it


@dataclass(frozen=True)
class Mover:
    """Reads a few points that move as an object does: its deforming bones, or else the corners of its box.

    A simulated object's own box is the simulation's doing, so it has a `rest` box instead.
    """

    owner: Any
    rest: Array | None = field(default=None, compare=False)
    is_own: bool = False  # since `rest` is not compared

    def __call__(self, depsgraph: Any) -> Arrays:
        evaluated = self.owner.evaluated_get(depsgraph)
        if self.rest is not None:
            return self.rest, matrix_of(evaluated)
        if self.owner.type == "ARMATURE" and evaluated.pose.bones:
            bones = evaluated.pose.bones
            return np.vstack([read(bones, "head", 3), read(bones, "tail", 3)]), matrix_of(evaluated)
        return _box(self.owner), matrix_of(evaluated)


def marks(local: Array, matrix: Array) -> Array:
    """`(..., points, 3)` in the world, from what a `Mover` read."""
    return box_corners(local, matrix) if local.shape[-2] == 8 else transformed(local, matrix)


def movers_of(cache: Cache, dependencies: Dependencies, simulated: set[Any]) -> list[Mover]:
    """The objects that it reads, however indirectly, and last its own. Other `simulated` ones excuse nothing."""
    objects = (each for each in dependencies.inputs([cache.owner]) if isinstance(each, bpy.types.Object))
    others = sorted((each for each in objects if each != cache.owner and each not in simulated), key=_root_first)
    is_deformed = not cache.is_particle_system
    return [
        *map(Mover, others),
        Mover(cache.owner, _box(cache.owner), is_own=True) if is_deformed else Mover(cache.owner),
    ]


def _root_first(owner: Any) -> tuple[bool, bool, str]:
    """So that a rig is blamed before the body that it deforms."""
    return owner.type != "ARMATURE", owner.parent is not None, owner.name_full


def _box(owner: Any) -> Array:
    box = np.empty((8, 3), np.float32)
    owner.bound_box.foreach_get(box.ravel())
    return box


def pull_of(fields: list[Any]) -> float:
    """The most force that these objects' fields can exert together, on the current frame."""
    return sum(abs(each.field.strength) + each.field.noise for each in fields if each.field)


class Allowance:
    """The speed that can be explained so far: by a fall across all the room that was used, and by what pushes."""

    def __init__(self, scene: bpy.types.Scene, timeline: Timeline) -> None:
        self._gravity, self._timeline = max(scene.gravity.length, _EARTH), timeline
        self._low, self._high, self._pushed = np.full(3, np.inf), np.full(3, -np.inf), 0.0

    def excess(self, steps: Array, places: Array, pushes: Array | float, pull: float = 0.0) -> Floats:
        """`(frames,)` in m/s. `steps` and `pushes`, `(frames,)` in units a frame, are the longest of a simulation and
        of its movers. `places` is `(frames, points, 3)`, and `pull` an acceleration besides gravity.
        """
        by_axis = np.ascontiguousarray(places.transpose(0, 2, 1))
        low = np.fmin(np.fmin.accumulate(by_axis.min(axis=2, initial=np.inf)), self._low)
        high = np.fmax(np.fmax.accumulate(by_axis.max(axis=2, initial=-np.inf)), self._high)
        pushed = np.fmax(np.fmax.accumulate(np.broadcast_to(pushes, len(steps))), self._pushed)
        self._low, self._high, self._pushed = low[-1], high[-1], pushed[-1]
        with np.errstate(all="ignore"):
            fallen = np.sqrt(2 * (self._gravity + pull) * np.linalg.norm(np.maximum(high - low, 0), axis=1))
            unexplained = (steps - LEVER * pushed) * self._timeline.fps - fallen
        return np.maximum(unexplained, 0) * self._timeline.mm_per_unit / 1000


def lengths(vectors: Array) -> Array:
    """`(...)` from `(..., 3)`."""
    with np.errstate(all="ignore"):  # a place that is not a number is for the checks to report
        return np.sqrt(np.einsum("...i,...i", vectors, vectors))
