"""The worker's side of `stagecheck probe`: find a puppet's limits by playing it."""

import itertools
import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...core.progress import Progress, Steps, portion
from ...solvers.planner import GapModel, margin_mm, rounded_up, under_prediction_mm
from .. import layout
from ..plan.blocking import Blocking, block
from ..plan.gaps import JOINT_GAP_MM, predicted_mm
from ..puppets.probe import Probed, ProbePuppet
from ..puppets.profile import Profile, read_profile
from ..puppets.trials import (
    LEAD_OUT,
    WHO,
    Cues,
    random_movements,
    random_paths,
    random_whirls,
    straight_walk,
    trial_book,
)
from .bench import Bench, Playback

SPEED_STEP = 0.05
FASTEST_TRIED = 3.2
SETTLED_MM = 0.5
LEAST_HOLD = 0.25
_BLOWN_APART_MM = 1000.0
_FIT_SEED, _CHECK_SEED = 1, 2

Trials = list[tuple[Blocking, Playback]]


def probe(job: ProbePuppet) -> Steps[Probed]:
    """Fit the gap model on some movements, measure its error on as many others, and then find each rule's figure."""
    profile, bench = read_profile(job.profile, measured=False), Bench()

    def play(cues: Cues) -> Playback:
        return bench.play(block(trial_book(profile, cues)))

    models = _fit((yield from portion(_trials(bench, profile, _FIT_SEED, job.movements), 0, 0.45)))
    profile = replace(profile, limits=replace(profile.limits, gaps=models))
    unseen = yield from portion(_trials(bench, profile, _CHECK_SEED, job.movements), 0.45, 0.9)
    peaks = np.array([(peak_mm(blocking), playback.worst_mm) for blocking, playback in unseen])
    errors = under_prediction_mm(peaks[:, 0], np.nan_to_num(peaks[:, 1], nan=_BLOWN_APART_MM), JOINT_GAP_MM)
    margin = margin_mm(errors)
    yield Progress("Finding the fastest walk", 0.9)
    ramp, holding, opening = profile.limits.ramp, 0, round(FASTEST_TRIED / SPEED_STEP) + 1
    while opening - holding > 1:
        middle = (holding + opening) // 2
        holds = play([straight_walk(middle * SPEED_STEP, ramp)]).worst_mm <= JOINT_GAP_MM - margin
        holding, opening = (middle, opening) if holds else (holding, middle)
    speed = round(max(holding, 1) * SPEED_STEP, 2)
    reach = {"do": "arm", "to": [round(0.9 * profile.arms["right"].span[1], 3), 0], "duration": 1.5}
    reaching_walk_mm = play([straight_walk(speed, ramp), {**reach, "at": ramp}]).worst_mm
    limits = replace(
        profile.limits,
        walk_speed=speed,
        arm_during_walk=reaching_walk_mm <= JOINT_GAP_MM - margin,
        hold=rounded_up(LEAST_HOLD + _settling(play([reach]))),
        margin_mm=margin,
    )
    walk_mm = play([straight_walk(speed, ramp)]).worst_mm
    return Probed(limits, walk_mm, reaching_walk_mm, len(errors), float(np.max(errors, initial=0)))


def peak_mm(blocking: Blocking) -> float:
    """A trial's widest predicted gap."""
    return float(np.max(list(predicted_mm(blocking.figures[WHO], blocking.times).values())))


def _trials(bench: Bench, profile: Profile, seed: int, count: int) -> Steps[Trials]:
    trials = []
    mixed = (cues for _, cues in random_movements(profile, seed))
    paths = (cues for _, cues in random_paths(profile, seed))
    shares = ((mixed, count - 2 * (count // 3)), (random_whirls(seed), count // 3), (paths, count // 3))
    movements = [cues for source, share in shares for cues in itertools.islice(source, share)]
    for done, cues in enumerate(movements):
        blocking = block(trial_book(profile, cues))
        trials.append((blocking, bench.play(blocking)))
        yield Progress(f"Playing movement {done + 1} of {count}", done / count)
    return trials


def _fit(trials: Trials) -> dict[str, GapModel]:
    by_joint = defaultdict(list)
    for blocking, playback in trials:
        for joint, exerted in blocking.figures[WHO].exertions(blocking.times).items():
            by_joint[joint].append((exerted, np.nan_to_num(playback.gaps_mm[joint], nan=_BLOWN_APART_MM)))
    return {joint: GapModel.fitted(each, JOINT_GAP_MM) for joint, each in by_joint.items()}


def _settling(playback: Playback) -> float:
    """Seconds from the end of a trial's movement until its fingertips stay where they were planned."""
    rest = playback.fingertip_off_mm[-math.floor(LEAD_OUT * layout.FPS) :]
    return float(np.flatnonzero(np.r_[True, rest > SETTLED_MM])[-1]) / layout.FPS
