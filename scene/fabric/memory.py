"""A fabric's figures from earlier runs, each under the hash of all that it was measured from."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import bpy

from ...core.arrays import Array
from ...core.files import read_json, write_json

_FORMAT = 1
_RUNS_KEPT = 2  # so that going back to the take before costs nothing


class Figures(NamedTuple):
    """Of one frame: the depth in colliders and in fabric, and the growth of the worst and of the mean edge."""

    in_colliders: float
    in_fabric: float
    worst: float
    mean: float


def digest(*parts: bytes | Array) -> bytes:
    hashed = hashlib.sha256()
    for content in (part if isinstance(part, bytes) else part.tobytes() for part in parts):
        hashed.update(len(content).to_bytes(8))
        hashed.update(content)
    return hashed.digest()


class Memory:
    """It only saves work, so a file that cannot be read or written counts as none.

    Every key starts from `seed`, so no figure outlives the code or the Blender that measured it.
    """

    def __init__(self, file: Path | None) -> None:
        code = [each.read_bytes() for each in sorted(Path(__file__).parent.glob("*.py"))]
        self.seed = digest(bpy.app.version_string.encode(), *code)
        self._file = file
        self._earlier: dict[str, Figures] = {}
        self._used: dict[str, Figures] = {}
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if file and (stored := read_json(file))["format"] == _FORMAT:
                self._earlier = {key: Figures(*map(float, each)) for key, each in stored["figures"].items()}

    def recall(self, key: bytes) -> Figures | None:
        return self._earlier.get(key.hex())

    def keep(self, key: bytes, figures: Figures) -> None:
        self._used[key.hex()] = figures

    def save(self) -> None:
        if self._file and self._used.keys() - self._earlier.keys():
            entries = [*(each for each in self._earlier.items() if each[0] not in self._used), *self._used.items()]
            with suppress(OSError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                write_json(self._file, {"format": _FORMAT, "figures": dict(entries[-_RUNS_KEPT * len(self._used) :])})
