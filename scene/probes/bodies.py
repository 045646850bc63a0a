"""How fast rigid bodies spring out of each other, and outrun what moves them. See `checks/readings.py`."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.readings import Readings
from ...checks.runaway import BODIES, SPEED, SPRING
from ...core.arrays import Array, Mask
from ...core.recording import Timeline
from ..forces import fields_among
from ..frame_batches import Arrays, Run
from ..gauges import Gauge, Spot, readings
from ..joints import is_control, is_simulated, working_joints
from ..movers import LEVER, Allowance, lengths, pull_of
from ..overlaps import Overlaps
from ..shapes import box_corners, matrices, read
from ..simulations import RIGID_WORLD, objects_of, scene_frames, simulations_of
from . import Probe

_EARLY = 2  # frames after its release, in which an overlap throws a body


class _World:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline, members: Any) -> None:
        self.gauges = [Gauge(RIGID_WORLD, limit, timeline.show) for limit in (SPRING, SPEED)]
        self._scene, self._timeline, self._members, self._bodies = scene, timeline, members, list(members)
        self._is_simulated = np.array([is_simulated(each) for each in members])
        self._controls = [row for row, each in enumerate(members) if is_control(each)]
        self._switching = [row for row in self._controls if self._is_simulated[row]]
        self._boxes, self._fields = read(members, "bound_box", 8, 3), fields_among(objects_of(scene))
        self._lightest = min(each.rigid_body.mass for each in members if is_simulated(each))
        self._allowance, self._pull, self._heaviest = Allowance(scene, timeline), 0.0, 0.0
        cache = scene.rigidbody_world.point_cache
        # Behind a hidden pre-roll, the first frame is unsimulated and the second is far on. Neither is a release.
        self._is_under_way = any(each.is_world and each.span[0] < cache.frame_start for each in simulations_of(scene))
        self._start = scene_frames(scene, cache.frame_start + self._is_under_way, cache.frame_end).start
        self._poses = np.repeat(matrices(members)[None], _EARLY, axis=0)  # of the last few frames
        self._ages = np.zeros(len(members), int)  # for how many frames each has been free
        self._fastest = np.zeros(_EARLY)  # the longest step of any body, on each of the last few frames
        self._pushes = np.zeros(_EARLY)  # and of any control
        self._kicks = np.zeros(len(members))  # in units a second
        self._partners: dict[int, str] = {}

    def read(self, depsgraph: bpy.types.Depsgraph) -> Arrays:
        is_free = self._is_simulated & (self._scene.frame_current > self._start)
        for row in self._switching:
            is_free[row] &= not self._bodies[row].rigid_body.kinematic
        return matrices(self._members), is_free, np.array([pull_of(self._fields)]), np.array([self._gravity()])

    def _gravity(self) -> float:
        """As it looks in the show, where the world may run fast."""
        world, render = self._scene.rigidbody_world, self._scene.render
        pace = world.time_scale * render.frame_map_old / render.frame_map_new
        return self._scene.gravity.length * abs(world.effector_weights.gravity) * pace**2

    def measure(self, run: Run) -> dict[str, Array]:
        new, is_free, pulls, gravities = run.arrays[self.read]
        poses = np.concatenate([self._poses, new])
        places = poses[_EARLY - 1 :, :, :3, 3]
        steps = lengths(np.diff(places, axis=0))
        corners = box_corners(self._boxes[self._controls], poses[_EARLY - 1 :, self._controls])
        swept = lengths(np.diff(corners, axis=0)).max(axis=2, initial=0)
        pushes = np.where(is_free[:, self._controls], 0, swept).max(axis=1, initial=0)
        self._pull = max(self._pull, pulls.max() / self._lightest)
        self._heaviest = max(self._heaviest, gravities.max())
        self._find_kicks(run.frames, poses, is_free, steps, pushes)
        self._poses, steps = poses[-_EARLY:], np.where(is_free, steps, 0)

        sprung = np.where(self._kicks > 0, np.fmin(self._kicks, steps * self._timeline.fps), 0)
        springs = sprung.max(axis=1) * self._timeline.mm_per_unit / 1000
        pull = self._pull + self._heaviest
        excess = self._allowance.excess(steps.max(axis=1), places[1:, self._is_simulated], pushes, pull)

        def spot(sizes: Array, row: int) -> Spot:
            worst, rows = int(sizes[row].argmax()), np.flatnonzero(~(sizes[row] < sizes[row].max() / 9))
            culprit = self._bodies[worst].name_full
            if sizes is sprung:
                culprit += f" starts in {self._partners[worst]}" + f", and {len(rows) - 1} more fly" * (len(rows) > 1)
            return Spot(places[row, rows], steps[row, rows], [self._bodies[each] for each in rows], None, culprit)

        return {
            "0": self.gauges[0].note(run.frames.start, springs, partial(spot, sprung)),
            "1": self.gauges[1].note(run.frames.start, excess, partial(spot, steps)),
        }

    def _find_kicks(self, frames: range, poses: Array, is_free: Mask, steps: Array, pushes: Array) -> None:
        """A kick is the speed just after a release that neither gravity nor anything that moved explains."""
        counted = np.arange(1, len(frames) + 1)[:, None]
        ages = counted - np.maximum.accumulate(np.where(is_free, -self._ages, counted))
        fastest, pushes = np.concatenate([self._fastest, steps.max(axis=1)]), np.concatenate([self._pushes, pushes])
        self._ages, self._fastest, self._pushes = ages[-1], fastest[-_EARLY:], pushes[-_EARLY:]
        fps, gravity = self._timeline.fps, self._heaviest
        for age in range(1, _EARLY + 1):
            for row in np.flatnonzero((ages == age).any(axis=1)).tolist():
                if self._is_under_way and frames[row] - age <= self._start:
                    continue
                release = row + _EARLY - age
                pushed = max(fastest[release], pushes[release : release + age + 1].max())
                kicks = np.where(ages[row] == age, (steps[row] - LEVER * pushed) * fps - gravity * age / fps, 0)
                if len(kicked := np.flatnonzero(kicks > np.maximum(self._kicks, gravity / fps / 4))):
                    joints = working_joints(self._scene)
                    is_unexplained = not (pushed or self._pull or joints)
                    overlaps = Overlaps(self._bodies, self._boxes, poses[release], joints)
                    for body in kicked.tolist():
                        if partner := overlaps.partner(body, by_boxes=is_unexplained):
                            self._kicks[body], self._partners[body] = kicks[body], partner.name_full


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[Readings] | None:
    world = scene.rigidbody_world
    members = world.collection.all_objects if world and world.enabled and world.collection else ()
    if not any(map(is_simulated, members)):
        return None
    bodies = _World(scene, timeline, members)
    facts = partial(readings, scene, bodies.gauges, folder, BODIES.name)
    return Probe(facts, reads=[bodies.read], measure=bodies.measure)
