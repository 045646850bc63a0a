"""How much each soft thing trembles, jumps and outruns its movers. See `checks/readings.py` for what is stored.

A frame's figures depend on its neighbours, so they are written some frames late.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.jitter import JITTER, MOVEMENT
from ...checks.pop import POP
from ...checks.readings import Readings
from ...checks.runaway import SPEED
from ...checks.series import NOT_MEASURED
from ...core.arrays import Array
from ...core.recording import Timeline
from ...solvers.unsteadiness import MARGIN, jumps, trembling
from ..cloth import pins_of
from ..dependencies import Dependencies
from ..frame_batches import Read, Run
from ..gauges import NO_FACES, Gauge, Spot, readings
from ..movers import Allowance, Mover, lengths, marks, movers_of
from ..simulations import Cache, Simulation
from ..soft_things import is_hair, places_in, read_of, soft_things
from ..view.survey import live_cameras
from . import Probe

_BATCH = 24  # frames that are measured together, at least
_FEW = 2, 50  # a hundredth of the points must tremble, within these numbers: a lone vertex is not seen to
_PASSED_ON = 2.0  # fabric may tremble so many times as far as its carrier
_BRIEFLY = 3  # reversals of a carrier are enough, since fabric trembles on after it
_BLAMED = 0.25  # a carrier caused a jump if its own is at least this share of it


class _Follower:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline, cache: Cache, movers: list[Mover]) -> None:
        self.read, self.movers = read_of(cache), movers
        self.gauges = [Gauge(cache.subject, limit, timeline.show) for limit in (JITTER, POP, SPEED)]
        self._cache, self._timeline, self._allowance = cache, timeline, Allowance(scene, timeline)
        self._camera_at: Callable[[int], Any] = live_cameras(scene)
        self._pins = _pins(cache)
        self._next = timeline.first  # the first frame that has no figures yet
        self._waiting: list[tuple[Array, Array]] = []  # places and marks, from MARGIN frames before that one
        self._mover_of_mark = np.empty(0, int)
        self._is_changed = False  # the number of its points, on the next frame

    def take(self, run: Run) -> Iterator[Array]:
        """Gives `(frames, 3)` for the frames that it completes."""
        places, own = places_in(run, self.read), [marks(*run.arrays[mover]) for mover in self.movers]
        if self._waiting and self._waiting[0][0].shape[1] != places.shape[1]:
            yield from self._finish()
            self._is_changed = True
        self._mover_of_mark = np.repeat(np.arange(len(own)), [each.shape[1] for each in own])
        new = places, np.hstack([*own, places[:, self._pins[self._pins < places.shape[1]]]])
        if not self._waiting:
            self._waiting.append(_held(new, 0))
        self._waiting.append(new)
        if run.frames[-1] == self._timeline.last:
            yield from self._finish()
        elif sum(len(each) for each, _ in self._waiting) >= _BATCH + 2 * MARGIN:
            yield self._measure()

    def _finish(self) -> Iterator[Array]:
        self._waiting.append(_held(self._waiting[-1], -1))
        yield self._measure()
        self._waiting = []

    def _measure(self) -> Array:
        places, carried = (np.concatenate(each) for each in zip(*self._waiting, strict=True))
        self._waiting = [(places[-2 * MARGIN :].copy(), carried[-2 * MARGIN :].copy())]
        figures = np.zeros((len(places) - 2 * MARGIN, 3))
        if places.size:
            with np.errstate(all="ignore"):  # a place that is not a number shows in the speed
                figures = np.column_stack([each(places, carried) for each in (self._jitter, self._pop, self._speed)])
        if self._is_changed and places.size:
            figures[0, :2] = NOT_MEASURED
        self._next, self._is_changed = self._next + len(figures), False
        return figures

    def _jitter(self, places: Array, carried: Array) -> Array:
        swings = _finite(trembling(places))
        few = min(int(np.clip(swings.shape[1] // 100, *_FEW)), swings.shape[1])
        swing = np.sort(swings, axis=1)[:, -few]
        if swing.any():
            swing = np.maximum(swing - _PASSED_ON * _finite(trembling(carried, _BRIEFLY)).max(axis=1), 0)
        mm = swing * self._timeline.mm_per_unit
        return self.gauges[0].note(self._next, mm, lambda row: self._spot(places, swings, row, swing[row] / 2))

    def _pop(self, places: Array, carried: Array) -> Array:
        sizes = _finite(jumps(places))
        size = sizes.max(axis=1)
        for row in np.flatnonzero(size).tolist():
            frame = self._next + row
            if frame == self._timeline.show_start or self._camera_at(frame) != self._camera_at(frame - 1):
                size[row] = 0  # nobody sees the frame before it

        def spot(row: int) -> Spot:
            return self._spot(places, sizes, row, size[row] / 2, self._blamed(carried, row, size[row]))

        return self.gauges[1].note(self._next, size * self._timeline.mm_per_unit, spot)

    def _speed(self, places: Array, carried: Array) -> Array:
        steps, pushes = (lengths(np.diff(each[MARGIN - 1 : -MARGIN], axis=0)) for each in (places, carried))
        longest = steps.max(axis=1)
        excess = self._allowance.excess(longest, places[MARGIN:-MARGIN], pushes.max(axis=1))
        # Where the points were, since they may be far out of frame by now.
        return self.gauges[2].note(
            self._next, excess, lambda row: self._spot(places[:-1], steps, row, longest[row] / 9)
        )

    def _spot(self, places: Array, sizes: Array, row: int, least: float, culprit: str = "") -> Spot:
        at = places[row + len(places) - len(sizes) - MARGIN]
        spot = Spot.among(at, sizes[row], self._cache.owner, least, culprit)
        return spot._replace(rows=NO_FACES) if is_hair(self._cache) else spot

    def _blamed(self, carried: Array, row: int, size: float) -> str:
        """Fabric may follow a frame late."""
        own = _finite(jumps(carried[max(row - 1, 0) : row + 2 * MARGIN + 1])).max(axis=0)
        if not len(jumping := np.flatnonzero(own >= _BLAMED * size)):
            return ""
        if jumping[0] >= len(self._mover_of_mark):
            return "what holds its pins"
        return self.movers[self._mover_of_mark[jumping[0]]].owner.name_full


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[Readings] | None:
    if not (caches := soft_things(scene)):
        return None
    dependencies, simulated = Dependencies(scene), {each.owner for each in caches if not each.has_strands}
    followers = [_Follower(scene, timeline, each, movers_of(each, dependencies, simulated)) for each in caches]
    gauges = [gauge for follower in followers for gauge in follower.gauges]

    def measure(run: Run) -> dict[str, Array]:
        rows: dict[str, Array] = {}
        for index, follower in enumerate(followers):
            if done := list(follower.take(run)):
                rows |= {str(3 * index + column): values for column, values in enumerate(np.concatenate(done).T)}
        return rows

    reads: list[Read] = [read for follower in followers for read in (follower.read, *follower.movers)]
    return Probe(partial(readings, scene, gauges, folder, MOVEMENT.name), reads=reads, measure=measure)


def _pins(cache: Cache) -> Array:
    """They go where their carrier does, though that be a shape key."""
    if not isinstance(cache, Simulation) or cache.pin_group is None or cache.owner.type != "MESH":
        return np.empty(0, np.intp)
    return pins_of(cache, cache.owner.evaluated_get(bpy.context.evaluated_depsgraph_get()).data)


def _held(rows: tuple[Array, Array], end: int) -> tuple[Array, Array]:
    """Context where there are no more frames: all stands as it does at that end."""
    return np.repeat(rows[0][[end]], MARGIN, axis=0), np.repeat(rows[1][[end]], MARGIN, axis=0)


def _finite(sizes: Array) -> Array:
    return np.where(np.isfinite(sizes), sizes, 0)
