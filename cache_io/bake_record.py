"""A bake's record binds the fingerprint of its inputs to a hash of its frames. No Blender here."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

RECORDS_FORMAT = 3


@dataclass(frozen=True)
class Comparison:
    """What simulating a bake again showed, on every point of the frames that were compared."""

    mm: float | None  # None where the two have different points
    frame: int
    last: int  # of the frames compared, which begin with the bake's first
    changed: tuple[str, ...] = ()  # inputs that differed from those it was baked with
    is_other_blender: bool = False
    unrepeatable: str | None = None  # why the difference may be Blender's own
    first_wrong: int | None = None  # the first frame that differs


@dataclass(frozen=True)
class Record:
    """It vouches for a bake that Stagecheck made, or else as far as its `comparison` goes."""

    inputs: Mapping[str, str]
    outcome: str
    blender: str
    is_reusable: bool = False
    is_own: bool = False
    comparison: Comparison | None = None
    poses: str = ""  # for a bake in memory, whose `outcome` is of a few frames: a hash of them all
    played_inputs: str = ""  # where `inputs` are incomplete: a hash of what it read on every frame
    frame_inputs: str = ""  # a `Chain`, as far as its frames are known to be those of a whole bake

    def has_outcome(self, outcome: str) -> bool:
        """A record of rigid bodies may be without the second word, their order."""
        return self.outcome in (outcome, outcome.partition(" ")[0])


Records = Mapping[str, Record]  # by subject


def to_json(records: Records) -> dict[str, Any]:
    return {"format": RECORDS_FORMAT, "records": {subject: asdict(record) for subject, record in records.items()}}


def from_json(data: Mapping[str, Any]) -> dict[str, Record]:
    if "records" not in data or data["format"] > RECORDS_FORMAT:
        return {}
    return {subject: _record(**fields) for subject, fields in data["records"].items()}


def _record(comparison: Mapping[str, Any] | None = None, compared: int | None = None, **fields: Any) -> Record:
    """Format 1 has `compared` for a bake that was not our own. That may have been a sample, so it proves nothing."""
    found = Comparison(**{**comparison, "changed": tuple(comparison["changed"])}) if comparison else None
    return Record(**{"is_own": compared is None, **fields}, comparison=found)
