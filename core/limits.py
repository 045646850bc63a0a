"""Limits: declared by checks, and set by users for a scene or for subjects. Severities and waivers say what refuses."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, Self, get_args

from .errors import BadInput
from .findings import Finding, Status

EDITION = 3  # of the checks. It rises with each release that adds a check, or makes one stricter.

Severity = Literal["off", "warning", "refused"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)

# In place of a subject's name, each of these is followed by the name of a collection, or of a body in an assembly.
COLLECTION, ASSEMBLY = "collection:", "assembly:"


@dataclass(frozen=True)
class Limit:
    """A bound on one figure. Its id is its check's, unless the check has several."""

    id: str
    title: str
    default: float
    unit: str
    ceiling: bool = True  # False where the figure must reach the limit rather than stay under it

    def is_looser(self, value: float, than: float) -> bool:
        return value > than if self.ceiling else value < than

    def finding(
        self, subject: str, measured: float, bound: float, *, past: Status = "refused", **fields: Any
    ) -> Finding:
        """Passed if the figure is within the bound, which NaN never is. Only past it are `fix` and `repair` kept."""
        is_within = measured <= bound if self.ceiling else measured >= bound
        fields = {"check": self.id, **fields, **({"fix": "", "repair": None} if is_within else {})}
        status = "passed" if is_within else past
        return Finding(status=status, subject=subject, measured=measured, limit=bound, unit=self.unit, **fields)

    def not_measured(self, subject: str, bound: float, **fields: Any) -> Finding:
        fields = {"check": self.id, **fields}
        return Finding(status="not_measured", subject=subject, limit=bound, unit=self.unit, **fields)


@dataclass(frozen=True)
class Waiver:
    """Turns one check's refusal of its subjects into a warning. With `up_to`, a worse figure is refused again."""

    check: str
    subject: str
    reason: str
    up_to: float | None = None

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise BadInput(f"The waiver of {self.check} for {self.subject} has no reason. Give it one, or remove it.")
        if self.up_to is not None and not math.isfinite(self.up_to):
            raise BadInput(f"The waiver of {self.check} for {self.subject} goes up to {self.up_to}; give it a number.")

    def covers(self, finding: Finding) -> bool:
        """Whatever its subject: only the limits in force know which subjects a name stands for."""
        if (finding.status, finding.check) != ("refused", self.check):
            return False
        if self.up_to is None:
            return True
        if finding.measured is None or finding.limit is None:
            return False
        return min(finding.limit, self.up_to) <= finding.measured <= max(finding.limit, self.up_to)

    def excuse(self, finding: Finding) -> Finding:
        cause = f"{finding.cause} Waived: {self.reason}"
        return replace(finding, status="warning", cause=cause, details={**finding.details, "waiver": self.reason})

    def __str__(self) -> str:
        bound = "" if self.up_to is None else f", up to {self.up_to:g}"
        return f"{self.check} of {self.subject}{bound}: {self.reason}"


@dataclass(frozen=True)
class Limits:
    """The values in force. A subject's own value wins over the scene's, and that over the default.

    A key of `subjects`, or a waiver's subject, may stand for many: it is a pattern, or one of the `groups`, whose
    members were looked up in the scene. A version keeps the `edition` of the checks that accepted it, so that later
    ones do not judge it again.
    """

    scene: Mapping[str, float] = field(default_factory=dict)
    subjects: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
    edition: int = EDITION
    severity: Mapping[str, Severity] = field(default_factory=dict)  # by check
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for values in (self.scene, *self.subjects.values()):
            for name, value in values.items():
                if not math.isfinite(value):
                    raise BadInput(f"The limit {name} is {value}; give it a finite number.")
        for check, severity in self.severity.items():
            if severity not in SEVERITIES:
                raise BadInput(f"The severity of {check} is {severity}; choose from {', '.join(SEVERITIES)}.")

    def of(self, limit: Limit, subject: str = "") -> float:
        return self.values_for(subject).get(limit.id, limit.default)

    def values_for(self, subject: str) -> dict[str, float]:
        """Its own name wins, and then the last pattern or group that has it."""
        shared = (name for name in self._shared if subject and self.selects(name, subject))
        scopes = (self.scene, *(self.subjects[name] for name in shared), self.subjects.get(subject, {}))
        return {name: value for values in scopes for name, value in values.items()}

    def selects(self, name: str, subject: str) -> bool:
        """Brackets are plain letters, as in `Curtain [set.blend]`. The first edition had no patterns."""
        if name == subject or subject in self._members.get(name, ()):
            return True
        is_open = self.edition > 1 and name not in self.groups and is_pattern(name)
        return is_open and fnmatchcase(subject, name.replace("[", "[[]"))

    def waivers_for(self, subject: str) -> tuple[Waiver, ...]:
        return tuple(each for each in self.waivers if self.selects(each.subject, subject))

    def is_off(self, check: str) -> bool:
        return self.severity.get(check) == "off"

    def over(self, project: "Limits") -> "Limits":
        """These values, and the project's wherever these are silent. The waivers of both hold."""
        names = [*(name for name in project.subjects if name not in self.subjects), *self.subjects]
        return Limits(
            {**project.scene, **self.scene},
            {name: {**project.subjects.get(name, {}), **self.subjects.get(name, {})} for name in names},
            tuple(dict.fromkeys(self.waivers + project.waivers)),
            severity={**project.severity, **self.severity},
            groups={**project.groups, **self.groups},
        )

    def only(self, ids: Collection[str]) -> "Limits":
        """The values, waivers and severities of these limits and checks."""

        def kept(values: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in values.items() if name in ids}

        subjects = {name: own for name, values in self.subjects.items() if (own := kept(values))}
        waivers = tuple(each for each in self.waivers if each.check in ids)
        return replace(self, scene=kept(self.scene), subjects=subjects, waivers=waivers, severity=kept(self.severity))

    def waived(self, findings: Iterable[Finding], part_of: str = "") -> tuple[Finding, ...]:
        """Every flow passes its findings through here. Each gets its check's severity, or else that of the check
        which it is `part_of`. A refusal that is then waived becomes a warning that gives the reason.
        """
        graded = (_graded(each, self.severity.get(each.check) or self.severity.get(part_of)) for each in findings)
        return tuple(map(self._excused, graded))

    def to_json(self) -> dict[str, Any]:
        if_any = {"severity": dict(self.severity), "groups": {name: list(own) for name, own in self.groups.items()}}
        return {
            "scene": dict(self.scene),
            "subjects": {name: dict(own) for name, own in self.subjects.items()},
            "waivers": [asdict(waiver) for waiver in self.waivers],
            "edition": self.edition,
            **{key: value for key, value in if_any.items() if value},
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        waivers = tuple(Waiver(**each) for each in data.get("waivers", ()))
        groups = {name: tuple(own) for name, own in data.get("groups", {}).items()}
        return cls(data["scene"], data["subjects"], waivers, data.get("edition", 1), data.get("severity", {}), groups)

    def _excused(self, finding: Finding) -> Finding:
        covering = (each for each in self.waivers if each.covers(finding))
        return next((each.excuse(finding) for each in covering if self.selects(each.subject, finding.subject)), finding)

    @cached_property
    def _shared(self) -> list[str]:
        return [name for name in self.subjects if name in self.groups or is_pattern(name)]

    @cached_property
    def _members(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(own) for name, own in self.groups.items()}


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def switched_off(finding: Finding) -> Finding:
    """What stands in its place when its check is off: no figure, and no pass."""
    cause = f"The check {finding.check} is switched off, so {finding.subject} was not judged by it."
    kept = {key: value for key, value in finding.details.items() if key not in ("plot", "bad_frames", "pixels")}
    blank = Finding(finding.check, "not_measured", finding.subject, cause=cause, stage=finding.stage)
    return replace(blank, owner=finding.owner, details={**kept, "severity": "off"})


def _graded(finding: Finding, severity: Severity | None) -> Finding:
    if severity == "off":
        return switched_off(finding)
    is_fault = finding.status in ("refused", "warning") and "waiver" not in finding.details
    if not is_fault or severity is None or severity == finding.status:
        return finding
    cause = f"{finding.cause} This check is set to {'refuse' if severity == 'refused' else 'warn only'}."
    return replace(finding, status=severity, cause=cause, details={**finding.details, "severity": severity})
