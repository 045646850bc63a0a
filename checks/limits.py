"""Limits: declared by checks, and set by users for a scene or for one subject."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from .errors import BadInput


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


@dataclass(frozen=True)
class Limits:
    """The values in force. A subject's own value wins over the scene's, and that over the default."""

    scene: Mapping[str, float] = field(default_factory=dict)
    subjects: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for values in (self.scene, *self.subjects.values()):
            for name, value in values.items():
                if not math.isfinite(value):
                    raise BadInput(f"The limit {name} is {value}; give it a finite number.")

    def of(self, limit: Limit, subject: str = "") -> float:
        return self.subjects.get(subject, {}).get(limit.id, self.scene.get(limit.id, limit.default))

    def to_json(self) -> dict[str, Any]:
        return {"scene": dict(self.scene), "subjects": {name: dict(own) for name, own in self.subjects.items()}}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(data["scene"], data["subjects"])
