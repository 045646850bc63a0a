"""What one sound file is held to: the user's target, or else its project's limits; and its project's waivers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ...checks.sound.targets import LIMITS, Target, target_within
from ...core.findings import Finding
from ...core.limits import Limits
from ...core.project_file import project_limits


@dataclass(frozen=True)
class Brief:
    """`limits` holds only what concerns this file."""

    target: Target | None
    limits: Limits

    def waived(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        """Whichever name the findings give the file: a draft or an attempt has another."""
        findings = tuple(findings)
        waivers = (replace(each, subject=finding.subject) for each in self.limits.waivers for finding in findings)
        return replace(self.limits, waivers=tuple(waivers)).waived(findings, part_of="loudness")


def brief_for(path: Path, target: Target | None, *, use_project: bool = True) -> Brief:
    """In `stagecheck.toml`, a sound's subject is its file name, without folders."""
    project = project_limits(path.parent.resolve() / path.name) if use_project else Limits()
    values = project.values_for(path.name)
    waivers = project.waivers_for(path.name)
    own = Limits(subjects={} if target else {path.name: values}).only({limit.id for limit in LIMITS})
    return Brief(target_within(own, target, path.name), replace(own, waivers=waivers, severity=project.severity))
