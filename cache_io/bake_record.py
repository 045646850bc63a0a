"""A bake's record binds the fingerprint of its inputs to a hash of its frames. No Blender here."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

RECORDS_FORMAT = 1


@dataclass(frozen=True)
class Record:
    """`compared` is None for a bake of our own, and else the number of frames that were simulated again."""

    inputs: Mapping[str, str]
    outcome: str
    blender: str
    compared: int | None = None
    is_reusable: bool = False

    def has_outcome(self, outcome: str) -> bool:
        """A record of rigid bodies may be without the second word, their order."""
        return self.outcome in (outcome, outcome.partition(" ")[0])


Records = Mapping[str, Record]  # by subject


def to_json(records: Records) -> dict[str, Any]:
    return {"format": RECORDS_FORMAT, "records": {subject: asdict(record) for subject, record in records.items()}}


def from_json(data: Mapping[str, Any]) -> dict[str, Record]:
    if "records" not in data or data["format"] > RECORDS_FORMAT:
        return {}
    return {subject: Record(**fields) for subject, fields in data["records"].items()}
