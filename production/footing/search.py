"""Solvers propose, Blender decides: each proposal goes on the real rig, and is played and judged."""

import time
from dataclasses import dataclass, replace
from typing import Self

from ...checks.footing.judge import judge
from ...checks.footing.performance import Performance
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
from .briefing import out_of_risers, problem_for, within_defaults
from .evidence import Evidence
from .lessons import learn
from .request import Request

_DEFAULTS = Limits()
_MOST_PROPOSALS = 8


@dataclass(frozen=True)
class Attempt:
    proposal: str
    findings: tuple[Finding, ...]
    row: Row
    result: Performance | None = None

    @property
    def passed(self) -> bool:
        return not Report(self.findings).refusals

    @property
    def sound(self) -> bool:
        """It keeps every limit, with no need of a waiver."""
        return "frames" in self.row and self.row["frames_passed"] == self.row["frames"]


@dataclass(frozen=True)
class Search:
    reading: Reading
    poses: Poses
    problem: Problem

    @classmethod
    def measure_source(cls, reading: Reading, request: Request, in_force: Limits = _DEFAULTS) -> Steps[Self]:
        poses = Poses(reading.character)
        source = yield from record_performance(reading, "Measuring the source", poses.note)
        return cls(reading, poses, problem_for(request, reading, out_of_risers(source, reading.shot), in_force))

    def run(self, method: str, evidence: Evidence, digest: str) -> Steps[Attempt]:
        """The method's best attempt. If it passes, its layer is left on the rig.

        It plans within the default limits first, so that a looser limit cannot lose an answer that those find.
        """
        attempts: list[Attempt] = []
        for problem in filter(None, (within_defaults(self.problem), self.problem)):
            lesson, most = Lesson.none(problem), len(attempts) + _MOST_PROPOSALS
            while len(attempts) < most and not (attempts and attempts[-1].sound):
                name, started = evidence.new_proposal(method), time.process_time()
                done = 1 - 0.3 ** len(attempts)
                steps = self._attempt(method, problem, lesson, evidence, name)
                attempt, learnt = yield from portion(steps, done, 0.7 + 0.3 * done)
                record = {"method": method, "protocol_sha256": digest, "cpu_seconds": time.process_time() - started}
                findings = [each.to_json() for each in attempt.findings]
                evidence.write(name, {**record, **attempt.row, "findings": findings})
                attempts.append(attempt)
                if not learnt:
                    break
                lesson = learnt
        best = max(attempts, key=lambda attempt: (attempt.passed, attempt.row.get("frames_passed", -1)))
        if best.passed and best is not attempts[-1]:  # it passed by a waiver, and the later ones did no better
            self._put_on(evidence.layer(best.proposal))
        return best

    def replay(self, correction: Correction) -> Steps[Performance]:
        return self._play(self.poses.channels(self.problem, correction))

    def _put_on(self, channels: list[Channel]) -> None:
        add_layer(self.reading.shot.scene.objects[self.reading.character.rig], channels, self.problem.brief.jumps)

    def _play(self, channels: list[Channel]) -> Steps[Performance]:
        self._put_on(channels)
        return (yield from record_performance(self.reading, "Judging through the rig"))

    def _attempt(
        self, method: str, problem: Problem, lesson: Lesson, evidence: Evidence, name: str
    ) -> Steps[tuple[Attempt, Lesson | None]]:
        try:
            correction = yield from portion(propose(method, problem, lesson), 0, 0.3)
        except NoAnswerError as error:
            return Attempt(name, (self._no_answer(error),), {"proposal": name}), None
        channels = self.poses.channels(problem, correction)
        evidence.keep_layer(name, correction, channels)
        result = yield from portion(self._play(channels), 0.3, 1)
        result.save(evidence.playback(name))
        verdict = judge(self.problem.brief, problem.source, result, "live")
        attempt = Attempt(name, verdict.findings, {"proposal": name, **verdict.row}, result)
        yield Progress("Judged", 1.0)
        learns = method == "coordinated" and not attempt.sound
        return attempt, learn(problem, lesson, correction, result, verdict.figures) if learns else None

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
