"""Simulate a bake again, and measure how far the new playback is from the baked one.

It destroys the bakes that it compares, so the open file must be a scratch copy.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import bpy
import numpy as np

from ..checks.replay import Difference, widest_distance
from ..core.arrays import Array
from ..core.progress import Progress, Steps
from ..scene.as_rendered import as_rendered
from ..scene.simulations import Cache, Simulation
from .kinds.file_cache import FolderBake
from .resuming import Start, simulate_from

_QUICK_FRAMES = 24
_QUICK_POINT_FRAMES = 50_000  # a small simulation gets more frames, often all of them
_FRAMES_PAST_REFUSAL = 24  # so that the figure is of the fault, and not of its onset


def frames_of_bakes(scene: bpy.types.Scene, bakes: Sequence[Cache]) -> range:
    """From the first frame of any of them to the last that the show plays."""
    spans = [each.frames(scene) for each in bakes]
    first = min(span.start for span in spans)
    return range(first, max(min(max(span.stop for span in spans), scene.frame_end + 1), first + 1))


def quick_frames(scene: bpy.types.Scene, bakes: Sequence[Cache]) -> range:
    with as_rendered(scene):
        points = sum(each.effort() for each in bakes)
    frames = frames_of_bakes(scene, bakes)
    return frames[: max(-frames.start, 0) + max(_QUICK_FRAMES, _QUICK_POINT_FRAMES // max(points, 1))]


class Playback:
    """Every point of some simulations through a run of frames. It is on disk, and only one frame is in memory."""

    def __init__(
        self, scene: bpy.types.Scene, bakes: Sequence[Cache], frames: range, folder: Path, start: Start | None = None
    ) -> None:
        """The frames up to the reach of `start` are known to be right, and are left out."""
        self._scene, self._bakes, self._first, self._start = scene, bakes, frames.start, start
        self.frames = range(start.reach + 1, frames.stop) if start else frames
        self.first_wrong: dict[str, int] = {}  # by subject
        self._kept = folder / "points"
        self._stored: Mapping[str, set[int]] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def record(self) -> Steps[None]:
        """Keep what the bakes play."""
        self._stored = {each.subject: set(filter(each.stores, self.frames)) for each in self._bakes}
        with as_rendered(self._scene), self._kept.open("wb") as file:
            for done, frame in enumerate(self.frames):
                self._scene.frame_set(frame)
                for bake in self._bakes:
                    _write(file, _points(bake))
                yield Progress(f"Playing the bake of {self._bakes[0].subject}", done / len(self.frames))

    def simulate(self, is_refused: Callable[[str, float], bool]) -> Steps[dict[str, Difference]]:
        """Simulate, compare with what is kept, and keep that instead.

        Soon after every subject `is_refused` for its distance in millimetres, it stops, and shortens `frames`.
        """
        scene, worst = self._scene, {each.subject: Difference(0.0, self.frames.start) for each in self._bakes}
        mm_per_unit, new, last = scene.unit_settings.scale_length * 1000, self._kept.with_suffix(".new"), math.inf
        for cache in (each for each in self._bakes if isinstance(each, FolderBake)):
            cache.restart(self.frames[-1])
        simulations = [each for each in self._bakes if isinstance(each, Simulation)]
        label = f"Simulating {self._bakes[0].subject} again"
        starts = [self._start] if self._start else []
        played = simulate_from(scene, simulations, range(self._first, self.frames.stop), starts, alone=False)
        with (
            closing(played) as frames,
            self._kept.open("rb") as kept,
            new.open("wb") as file,
        ):
            for frame in frames:
                yield Progress(label, (frame - self._first) / (self.frames.stop - self._first))
                if frame not in self.frames:
                    continue
                for bake in self._bakes:
                    now, then = _points(bake), _read(kept)
                    _write(file, now)
                    mm = float(widest_distance(now[None], then[None])[0]) * mm_per_unit
                    if mm > worst[bake.subject].mm and frame in self._stored[bake.subject]:
                        worst[bake.subject] = Difference(mm, frame)
                        if mm > bake.scatter * mm_per_unit:
                            self.first_wrong.setdefault(bake.subject, frame)
                if last == math.inf and all(is_refused(name, each.mm) for name, each in worst.items()):
                    last = frame + _FRAMES_PAST_REFUSAL
                if frame == last:
                    self.frames = range(self.frames.start, frame + 1)
                    break
        new.replace(self._kept)
        return worst


def _points(bake: Cache) -> Array:
    return np.ascontiguousarray(bake.audited_points(bpy.context.evaluated_depsgraph_get()), np.float32)


def _write(file: BinaryIO, points: Array) -> None:
    file.write(points.nbytes.to_bytes(8))
    file.write(points.tobytes())


def _read(file: BinaryIO) -> Array:
    return np.frombuffer(file.read(int.from_bytes(file.read(8))), np.float32).reshape(-1, 3)
