"""How much faster particles and the points of nodes go than can be explained. See `checks/readings.py`."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.readings import Readings
from ...checks.runaway import SPEED, SWARMS
from ...core.arrays import Array
from ...core.recording import Timeline
from ..dependencies import Dependencies
from ..forces import fields_among
from ..gauges import NO_FACES, Gauge, Spot, readings
from ..movers import Allowance, Mover, lengths, marks, movers_of, pull_of
from ..shapes import read
from ..simulations import Cache, objects_of
from ..soft_things import is_soft, playing
from . import Probe

_SURGE = 4  # frames in a row on which a swarm spreads faster than on the one before
_LOST = 1e6  # units; so far out, Blender cannot tell places apart that are a sixteenth of a unit from each other


class _Swarm:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline, cache: Cache, movers: list[Mover]) -> None:
        self.gauge = Gauge(cache.subject, SPEED, timeline.show)
        self._cache, self._movers, self._fps = cache, movers, timeline.fps
        self._fields, self._allowance = fields_among(objects_of(scene)), Allowance(scene, timeline)
        self._marks: Array | None = None
        self._before = np.empty((0, 3))
        self._box: Array | None = None  # round every place so far
        self._first_spread = self._last_spread = 0.0  # of the present surge
        self._surge = 0
        self._launch = self._pull = 0.0

    def excess(self, frame: int, depsgraph: Any) -> float:
        places = self._cache.points(depsgraph)
        now = np.vstack([marks(*mover(depsgraph)) for mover in self._movers])
        push = 0.0 if self._marks is None else lengths(now - self._marks).max()
        step = self._fastest(depsgraph) if self._cache.has_particles else self._spread(places)
        step = step if np.isfinite(places).all() else np.inf
        excess = self._allowance.excess(np.array([step]), places[None], push, self._pull)
        seen = self._before if len(self._before) else places
        self._marks, self._before = now, places
        return self.gauge.note(
            frame, excess, lambda _: Spot(seen, np.full(len(seen), step), [self._cache.owner], NO_FACES)
        )[0]

    def _fastest(self, depsgraph: Any) -> float:
        """The longest step of a living particle, less what its settings launch it with."""
        system = self._cache.owner.evaluated_get(depsgraph).particle_systems[self._cache.settings.name]
        particles, own, frame = system.particles, system.settings, depsgraph.scene_eval.frame_current_final
        is_alive = (read(particles, "birth_time") < frame) & (frame < read(particles, "die_time"))
        launch = (
            abs(own.normal_factor) + abs(own.tangent_factor) + own.object_align_factor.length + 2 * own.factor_random
        )
        self._launch = max(self._launch, launch, own.boids.air_speed_max if own.physics_type == "BOIDS" else 0)
        self._pull = max(self._pull, (pull_of(self._fields) + own.brownian_factor) / own.mass)
        return (lengths(read(particles, "velocity", 3)[is_alive]).max(initial=0) - self._launch) / self._fps

    def _spread(self, places: Array) -> float:
        """Points are born and die anywhere, so none can be followed. But only a blow-up spreads faster and faster."""
        if not len(places):
            return 0
        by_axis = np.ascontiguousarray(places.T, float)
        box = np.concatenate([-by_axis.min(axis=1), by_axis.max(axis=1)])
        before = box if self._box is None else self._box
        self._box = np.fmax(box, before)
        with np.errstate(all="ignore"):
            spread = float((self._box - before).max())
        self._surge = self._surge + 1 if spread > self._last_spread else 0
        self._first_spread, self._last_spread = self._first_spread if self._surge > 1 else spread, spread
        if spread > _LOST:
            return spread
        return spread - self._first_spread if self._surge >= _SURGE else 0


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[Readings] | None:
    caches = [each for each in playing(scene) if each.has_particles or (each.is_programmed and not is_soft(each))]
    if not caches:
        return None
    dependencies = Dependencies(scene)
    swarms = [_Swarm(scene, timeline, each, movers_of(each, dependencies, set())) for each in caches]

    def sample(depsgraph: bpy.types.Depsgraph) -> dict[str, float]:
        return {str(row): each.excess(scene.frame_current, depsgraph) for row, each in enumerate(swarms)}

    return Probe(partial(readings, scene, [each.gauge for each in swarms], folder, SWARMS.name), sample)
