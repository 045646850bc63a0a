"""Solvers propose, Blender decides: each proposal goes on the real rig, and is played and judged."""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...checks.footing import limits
from ...checks.footing.judge import Verdict, beyond, judge
from ...checks.footing.performance import REGIONS, Performance
from ...checks.footing.phases import spell
from ...checks.footing.row import Row
from ...core.findings import Finding, Report
from ...core.limits import Limits
from ...core.progress import Progress, Steps, portion
from ...scene.footing.channels import Poses
from ...scene.footing.character import Channel
from ...scene.footing.layer import add_layer
from ...scene.footing.playback import record_performance
from ...scene.footing.shot import Reading
from ...solvers.footing.methods import propose
from ...solvers.footing.problem import Correction, Lesson, NoAnswerError, Problem
from .briefing import problem_for
from .evidence import Evidence
from .request import Request

_DEFAULTS = Limits()
_MOST_PROPOSALS = 4
_NEAR_MISS = 3  # times the limit; the plan only guesses heights, but it cannot have overlooked more than this


@dataclass(frozen=True)
class Attempt:
    proposal: str
    findings: tuple[Finding, ...]
    row: Row
    result: Performance | None = None

    @property
    def passed(self) -> bool:
        return not Report(self.findings).refusals


@dataclass(frozen=True)
class Search:
    reading: Reading
    poses: Poses
    problem: Problem

    @classmethod
    def measure_source(cls, reading: Reading, request: Request, in_force: Limits = _DEFAULTS) -> Steps[Self]:
        poses = Poses(reading.character)
        source = yield from record_performance(reading, "Measuring the source", poses.note)
        return cls(reading, poses, problem_for(request, reading, source, in_force))

    def run(self, method: str, evidence: Evidence, digest: str) -> Steps[Attempt]:
        """The method's best attempt. If it passes, its layer is left on the rig."""
        attempts: list[Attempt] = []
        lesson: Lesson | None = Lesson.none(self.problem)
        while lesson and len(attempts) < _MOST_PROPOSALS:
            name, started = evidence.new_proposal(method), time.process_time()
            done = 1 - 0.3 ** len(attempts)
            attempt, lesson = yield from portion(self._attempt(method, lesson, evidence, name), done, 0.7 + 0.3 * done)
            record = {"method": method, "protocol_sha256": digest, "cpu_seconds": time.process_time() - started}
            evidence.write(name, {**record, **attempt.row, "findings": [each.to_json() for each in attempt.findings]})
            attempts.append(attempt)
        best = max(attempts, key=lambda attempt: (attempt.passed, attempt.row.get("frames_passed", -1)))
        if best.passed and best is not attempts[-1]:  # it passed by a waiver, and the later ones did no better
            self._put_on(evidence.layer(best.proposal))
        return best

    def replay(self, correction: Correction) -> Steps[Performance]:
        return self._play(self.poses.channels(self.problem.source, correction))

    def _put_on(self, channels: list[Channel]) -> None:
        add_layer(self.reading.shot.scene.objects[self.reading.character.rig], channels, self.problem.brief.cuts)

    def _play(self, channels: list[Channel]) -> Steps[Performance]:
        self._put_on(channels)
        return (yield from record_performance(self.reading, "Judging through the rig"))

    def _attempt(
        self, method: str, lesson: Lesson, evidence: Evidence, name: str
    ) -> Steps[tuple[Attempt, Lesson | None]]:
        problem = self.problem
        try:
            correction = yield from portion(propose(method, problem, lesson), 0, 0.3)
        except NoAnswerError as error:
            return Attempt(name, (self._no_answer(error),), {"proposal": name}), None
        channels = self.poses.channels(problem.source, correction)
        evidence.keep_layer(name, correction, channels)
        result = yield from portion(self._play(channels), 0.3, 1)
        result.save(evidence.playback(name))
        verdict = judge(problem.brief, problem.source, result, "live")
        attempt = Attempt(name, verdict.findings, {"proposal": name, **verdict.row}, result)
        yield Progress("Judged", 1.0)
        return attempt, _learn(problem, lesson, correction, result, verdict) if method == "coordinated" else None

    def _no_answer(self, error: NoAnswerError) -> Finding:
        foot, frames = self.problem.brief.feet[error.foot], self.problem.source.frames[error.rows]
        finding = Finding(error.check, "refused", foot, frame=int(frames[0]), stage="plan", details={"frames": frames})
        if error.shortfall is None:
            cause = f"There is no terrain under {foot} at the new place, on {spell(frames)}."
            return replace(finding, cause=cause, fix="Name more terrain, choose a smaller offset, or allow more depth.")
        short_mm = 1000 * error.shortfall
        cause = (
            f"{foot} cannot reach its ground on {spell(frames)}: "
            f"with the other feet down, the leg is {short_mm:.0f} mm too short."
        )
        fix = "Choose an offset with more even ground, or allow more depth."
        return replace(finding, measured=short_mm, limit=0.0, unit="mm", cause=cause, fix=fix)


def _learn(
    problem: Problem, lesson: Lesson, correction: Correction, result: Performance, verdict: Verdict
) -> Lesson | None:
    """What the rig showed that the plan did not foresee; None if there is nothing to learn."""
    brief, source = problem.brief, problem.source
    soles = source.soles + correction.feet
    rows = np.repeat(np.arange(len(soles)), soles.shape[1])
    planned = soles[..., 2] - problem.ground(rows, soles.reshape(-1, 3)).reshape(source.clearance.shape)
    off = beyond(verdict.figures[limits.SUPPORT], brief)
    sole_error = np.where(off, np.nan_to_num(result.clearance - planned), lesson.sole_error)

    blocked = lesson.blocked.copy()
    depth = (correction.body - brief.move)[:, :2] @ brief.depth_axis
    for row in np.flatnonzero(beyond(verdict.figures[limits.OCCLUSION], brief).any(axis=1)).tolist():
        foreseen = problem.sight(row, source.samples[row] + correction.body[row])[0] - source.hidden[row]
        if (100 * foreseen <= _NEAR_MISS * brief.bounds(limits.OCCLUSION, REGIONS)).all():
            blocked[row, np.abs(problem.depths - depth[row]).argmin()] = True

    same = np.allclose(sole_error, lesson.sole_error, atol=1e-3) and (blocked == lesson.blocked).all()
    return None if same else Lesson(sole_error, blocked)
