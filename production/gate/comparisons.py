"""What simulating a scene's bakes again has shown, kept in a folder of the user's own.

A refused, cancelled or mere validating run makes no version to keep it in, and none may write to the working file.
"""

import os
from contextlib import suppress
from pathlib import Path

from ...cache_io import bake_record
from ...cache_io.bake_record import Record, Records
from ...core.errors import BadInput
from ...core.files import read_json, write_json
from .own_folder import key_of, own_folder

_SCENES_KEPT = 1000


def file_for(working: Path) -> Path:
    return own_folder("comparisons") / f"{key_of(working)}.json"


def recall(file: Path) -> dict[str, Record]:
    """Records that cannot be read count as none."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, BadInput):
        return bake_record.from_json(read_json(file))
    return {}


def remember(file: Path, records: Records) -> None:
    """It only saves work: a folder that cannot be written must not fail a commit."""
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        write_json(file, bake_record.to_json({**recall(file), **records}))
        for old in sorted(file.parent.glob("*.json"), key=os.path.getmtime)[:-_SCENES_KEPT]:
            old.unlink()
