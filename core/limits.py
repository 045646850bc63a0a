"""Limits: declared by checks, and set by users for a scene or for one subject. A waiver excuses one refusal."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from .errors import BadInput
from .findings import Finding, Status

EDITION = 2  # of the checks. It rises with each release that adds a check, or makes one stricter.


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
    """Turns one check's refusal of one subject into a warning. With `up_to`, a worse figure is refused again."""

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
        if (finding.status, finding.check, finding.subject) != ("refused", self.check, self.subject):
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

    A version keeps the `edition` of the checks that accepted it, so that later ones do not judge it again.
    """

    scene: Mapping[str, float] = field(default_factory=dict)
    subjects: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    waivers: tuple[Waiver, ...] = ()
    edition: int = EDITION

    def __post_init__(self) -> None:
        for values in (self.scene, *self.subjects.values()):
            for name, value in values.items():
                if not math.isfinite(value):
                    raise BadInput(f"The limit {name} is {value}; give it a finite number.")

    def of(self, limit: Limit, subject: str = "") -> float:
        return self.subjects.get(subject, {}).get(limit.id, self.scene.get(limit.id, limit.default))

    def over(self, project: "Limits") -> "Limits":
        """These values, and the project's wherever these are silent. The waivers of both hold."""
        names = {**project.subjects, **self.subjects}
        subjects = {name: {**project.subjects.get(name, {}), **self.subjects.get(name, {})} for name in names}
        return Limits({**project.scene, **self.scene}, subjects, tuple(dict.fromkeys(self.waivers + project.waivers)))

    def only(self, ids: Collection[str]) -> "Limits":
        """The values and waivers of these limits and checks."""

        def kept(values: Mapping[str, float]) -> dict[str, float]:
            return {name: value for name, value in values.items() if name in ids}

        subjects = {name: own for name, values in self.subjects.items() if (own := kept(values))}
        return Limits(kept(self.scene), subjects, tuple(each for each in self.waivers if each.check in ids))

    def waived(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        """Every flow passes its findings through here. A waived refusal becomes a warning that gives the reason."""
        return tuple(next((each.excuse(it) for each in self.waivers if each.covers(it)), it) for it in findings)

    def to_json(self) -> dict[str, Any]:
        return {
            "scene": dict(self.scene),
            "subjects": {name: dict(own) for name, own in self.subjects.items()},
            "waivers": [asdict(waiver) for waiver in self.waivers],
            "edition": self.edition,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        waivers = tuple(Waiver(**each) for each in data.get("waivers", ()))
        return cls(data["scene"], data["subjects"], waivers, data.get("edition", 1))
