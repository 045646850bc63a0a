"""The job that searches for the least change that holds a joint. Every guess is baked and measured."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ...cache_io import baking
from ...cache_io.save_as import open_at, save
from ...checks.catalogue import judge
from ...checks.joint_gap import GAP
from ...core.errors import BadInput
from ...core.findings import Finding
from ...core.limits import Limits
from ...core.progress import Steps, portion
from ...scene.as_rendered import as_rendered, muted
from ...scene.dependencies import Dependencies
from ...scene.recorder import record
from ...scene.retiming import keyed_movers, keys_around
from ...scene.settings import register_settings
from ...scene.settings.gate import limits_in_force
from ...scene.simulations import simulations_of
from ..workers.job import Job
from . import changes
from .changes import Change
from .kinds import Kind

_DOUBLINGS = 5
_MOST_STEPS = 1000  # Blender's own bound on iterations
_SLOWEST = 8  # times the move's own length


@dataclass(frozen=True)
class Found:
    change: Change
    description: str


@dataclass(frozen=True)
class Search(Job[Found], function=".searches:search"):
    kind: Kind
    blend: Path  # a scratch copy of `working`
    working: Path
    joint: str
    work: Path
    scripts: bool


def search(job: Search) -> Steps[Found]:
    """Leave the change in the scratch copy, with the bakes that it outdates dropped."""
    register_settings()
    path, joint, scripts = job.blend, job.joint, job.scripts
    scene = open_at(path, path, scripts=scripts)
    bench = _Bench(scene, joint, replace(limits_in_force(scene, job.working), waivers=(), severity={}), job.work)
    if (start := (yield from bench.measure("As it is"))).status == "passed":
        raise BadInput(f"{joint} holds when it is baked afresh, at {start.measured:.3f} mm. Rebake its cache instead.")
    change = yield from (_lowest_steps(bench) if job.kind == "substeps" else _mildest_slow_down(bench, start))

    scene = open_at(path, path, scripts=scripts)
    description = changes.described(scene, change)
    changes.make(scene, change)
    baking.empty(scene, changes.outdated_by(scene, change))
    save(path)
    return Found(change, description)


@dataclass
class _Bench:
    scene: bpy.types.Scene
    joint: str
    limits: Limits
    work: Path
    tries: int = 0
    least_mm: float = math.inf

    def measure(self, label: str) -> Steps[Finding]:
        """Bake the rigid bodies, with only the other simulations that they read, and judge the joint."""
        read = Dependencies(self.scene).inputs([self.scene])
        simulations = simulations_of(self.scene)
        needed = [each for each in simulations if each.owner in read and (not each.modifier or not each.is_baked)]
        if not needed:
            raise BadInput("The scene has no rigid bodies any more. Validate it again.")
        # The number of tries is not known beforehand: each takes a share of what is left.
        start, end = 1 - 0.8**self.tries, 1 - 0.8 ** (self.tries + 1)
        self.tries += 1
        with muted(each for each in simulations if each.owner not in read), as_rendered(self.scene):
            yield from portion(baking.bake(self.scene, needed), start, (start + end) / 2, f"{label}: ")
            playing = record(self.scene, ["joints"], self.work / "search")
            recording = yield from portion(playing, (start + end) / 2, end, f"{label}: ")
        finding = next((each for each in judge(recording, self.limits, [GAP.id]) if each.subject == self.joint), None)
        if finding is None or finding.measured is None:
            raise BadInput(f"{self.joint} is no longer a joint that can be measured. Validate the scene again.")
        self.least_mm = min(self.least_mm, finding.measured)
        return finding

    def hopeless(self, effort: str) -> BadInput:
        return BadInput(f"{effort} does not hold {self.joint}: its least gap was {self.least_mm:.3f} mm.")


def _lowest_steps(bench: _Bench) -> Steps[Change]:
    """Double both until the joint holds. Then bring the iterations down again, and then the substeps."""
    world = bench.scene.rigidbody_world
    substeps, iterations = first = world.substeps_per_frame, world.solver_iterations

    def holds(substeps: int, iterations: int) -> Steps[bool]:
        changes.make(bench.scene, {"substeps": substeps, "iterations": iterations})
        return (yield from bench.measure(f"{substeps} substeps, {iterations} iterations")).status == "passed"

    for _ in range(_DOUBLINGS):
        substeps, iterations = max(min(2 * substeps, _MOST_STEPS), substeps), min(2 * iterations, _MOST_STEPS)
        if (yield from holds(substeps, iterations)):
            break
    else:
        raise bench.hopeless(f"Going up to {substeps} substeps and {iterations} iterations")
    if (yield from holds(substeps, first[1])):
        iterations = first[1]
    else:
        iterations = yield from _lowest(lambda guess: holds(substeps, guess), first[1], iterations)
    substeps = yield from _lowest(lambda guess: holds(guess, iterations), first[0] - 1, substeps)
    return {"substeps": substeps, "iterations": iterations}


def _mildest_slow_down(bench: _Bench, start: Finding) -> Steps[Change]:
    control = next((each for each in bpy.data.objects if each.name_full == start.details.get("control")), None)
    if not control or not (movers := keyed_movers(bench.scene, control)):
        raise BadInput(f"No keys that can be edited move the control of {bench.joint}. Slow it down by hand.")
    first, last = keys_around(movers, *_frames_over(start))
    if first >= last:
        raise BadInput(f"{control.name_full} has no keys around the frames where {bench.joint} opens.")
    move: Change = {"movers": [each.name_full for each in movers], "first": first, "last": last}

    def holds(extra: int) -> Steps[bool]:
        changes.make(bench.scene, {**move, "extra": extra})
        finding = yield from bench.measure(f"{extra} more frames")
        changes.make(bench.scene, {**move, "last": last + extra, "extra": -extra})
        return finding.status == "passed"

    fails, extra, most = 0, 1, math.ceil((_SLOWEST - 1) * (last - first))
    while not (yield from holds(extra)):
        if extra >= most:
            raise bench.hopeless(f"Making the move {_SLOWEST} times slower")
        fails, extra = extra, min(2 * extra, most)
    return {**move, "extra": (yield from _lowest(holds, fails, extra))}


def _lowest(holds: Callable[[int], Steps[bool]], fails: int, passes: int) -> Steps[int]:
    """Bisect. The answer was measured to hold."""
    while passes - fails > 1:
        middle = (fails + passes) // 2
        fails, passes = (fails, middle) if (yield from holds(middle)) else (middle, passes)
    return passes


def _frames_over(finding: Finding) -> tuple[int, int]:
    """From the frame before the gap first passes its limit, to the last frame on which it does."""
    plot = finding.details["plot"]
    over = [index for index, value in enumerate(plot["values"]) if value is not None and value >= finding.limit]
    if not over:
        raise BadInput(f"{finding.subject} has no gap that a slower move would close.")
    return plot["first"] + over[0] * plot["step"] - 1, plot["first"] + (over[-1] + 1) * plot["step"] - 1
