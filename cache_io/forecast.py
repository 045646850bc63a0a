"""What a scene's bakes will take, known early: their longest names, their time and their disk."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import bpy

from ..core.clock import duration
from ..core.path_limit import is_limited, require_short
from ..core.reserves import require_disk
from ..scene.simulations import Simulation, file_caches_of, simulations_of
from .baking import safe_name
from .names import FrameName, cache_folder

_SAMPLE_SECONDS = 1.0  # of baking, before each forecast
_LONG_SECONDS = 10.0  # a bake with less to go is not worth a first forecast


class Forecast:
    """It goes by the frames that have been simulated so far."""

    def __init__(self, simulations: Sequence[Simulation], frames: range) -> None:
        self._simulations, self._frames = simulations, frames
        self._began: tuple[int, float] | None = None
        self._next_look = 0.0
        self.words = ""  # such as " of 240 (2 min and 41 MB to go)"

    def mark(self, frame: int) -> None:
        """Call it after each frame. It fails as soon as the rest is sure not to fit on the disk."""
        now = time.monotonic()
        if not self._began:
            self._began, self._next_look = (frame, now), now + _SAMPLE_SECONDS
        if now < self._next_look or frame <= self._began[0]:
            return
        self._next_look = now + _SAMPLE_SECONDS
        seconds = (now - self._began[1]) / (frame - self._began[0]) * (self._frames[-1] - frame)
        if self.words or seconds >= _LONG_SECONDS:
            megabytes = {each: _megabytes_after(each, frame) for each in self._simulations if each.is_on_disk}
            if certain := [each for each in megabytes if each.keeps_points]:
                require_disk(certain[0].folder, sum(megabytes[each] for each in certain), 0)
            disk = f" and {max(sum(megabytes.values()), 1):,.0f} MB" if megabytes else ""
            self.words = f" of {self._frames[-1]} ({duration(seconds)}{disk} to go)"


def _megabytes_after(simulation: Simulation, frame: int) -> float:
    with suppress(FileNotFoundError):
        size = (simulation.folder / simulation.frame_name.of(frame)).stat().st_size
        return size * max(simulation.span[1] - frame, 0) / 1e6
    return 0.0


def require_short_bakes(scene: bpy.types.Scene, *blends: Path) -> None:
    """Refuse a scene whose bakes could not be written in the cache folder of each of these files."""
    if is_limited():
        require_short(cache_folder(blend) / name for name in longest_names(scene) for blend in blends)


def longest_names(scene: bpy.types.Scene) -> Iterator[str]:
    """For each cache, from the cache folder. Six digits hold the number of any frame up to the limit of frames."""
    for simulation in (each for each in simulations_of(scene) if not each.is_linked):
        # Rigid bodies pass through the disk under their key.
        yield (safe_name(simulation) if simulation.modifier else FrameName(simulation.key, 0)).of(1)
    yield from filter(None, (each.longest_name(scene) for each in file_caches_of(scene) if not each.is_linked))
