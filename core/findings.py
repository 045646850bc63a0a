"""Findings and reports: the one language in which every part of Stagecheck answers."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self

from .errors import BadInput

REPORT_FORMAT = 1

Status = Literal["passed", "refused", "warning", "not_measured", "open"]
Stage = Literal["plan", "live", "reopened"]

# Most urgent first.
STATUSES: tuple[Status, ...] = ("refused", "warning", "not_measured", "open", "passed")


@dataclass(frozen=True)
class Finding:
    """What one check measured on one subject, at its worst frame."""

    check: str
    status: Status
    subject: str
    frame: int | None = None
    measured: float | None = None
    limit: float | None = None
    unit: str | None = None
    cause: str = ""
    fix: str = ""
    stage: Stage = "live"
    owner: str | None = None
    repair: str | None = None  # the repair that may cure it, such as "hold" or "rebake"
    details: Mapping[str, Any] = field(default_factory=dict)  # further figures, as JSON values

    def to_json(self) -> dict[str, Any]:
        return plain(asdict(self))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{each.name: data[each.name] for each in fields(cls) if each.name in data})


@dataclass(frozen=True)
class Report:
    """Every finding of one run. `details` are a command's own fields, and stand beside the others in JSON."""

    findings: tuple[Finding, ...] = ()
    version: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    attachments: Mapping[str, bytes] = field(default_factory=dict, compare=False, repr=False)  # pictures; not in JSON

    @property
    def refusals(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.status == "refused")

    @property
    def status(self) -> Literal["passed", "refused"]:
        return "refused" if self.refusals else "passed"

    @property
    def exit_status(self) -> int:
        return 1 if self.refusals else 0

    def to_json(self) -> dict[str, Any]:
        return {
            "format": REPORT_FORMAT,
            "status": self.status,
            "version": self.version,
            **plain(self.details),
            "findings": [finding.to_json() for finding in self.findings],
        }

    def dumps(self) -> str:
        return json.dumps(self.to_json(), indent=1, allow_nan=False)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        if data["format"] > REPORT_FORMAT:
            raise BadInput(f"This report has format {data['format']}; update Stagecheck to read it.")
        details = {key: data[key] for key in data if key not in ("format", "status", "version", "findings")}
        return cls(tuple(map(Finding.from_json, data["findings"])), data["version"], details)


def within(measured: float, limit: float) -> Status:
    """The status of a figure under a ceiling. NaN is never within a limit."""
    return "passed" if measured <= limit else "refused"


def plain(value: Any) -> Any:
    """The same value in strict JSON: NumPy's types become Python's, paths become text, NaN and infinity null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if hasattr(value, "__fspath__") else value
