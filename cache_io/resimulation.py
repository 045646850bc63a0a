"""Simulate a bake again, and measure how far the new playback is from the baked one.

It destroys the bakes that it compares, so the open file must be a scratch copy.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

import bpy
import numpy as np

from ..checks.replay import Difference, widest_distance
from ..core.arrays import Array
from ..core.progress import Progress, Steps
from ..scene.as_rendered import as_rendered
from ..scene.probes.points import evenly
from ..scene.simulations import Cache, Simulation
from . import baking
from .kinds.file_cache import FolderBake

_POINTS = 4096  # compared on each frame
_SAMPLE_FRAMES = 24
_SAMPLE_POINT_FRAMES = 50_000  # a small simulation gets a longer sample, often all of it


def frames_of_bakes(scene: bpy.types.Scene, bakes: Sequence[Cache]) -> range:
    """From the first frame of any of them to the last that the show plays."""
    spans = [each.frames(scene) for each in bakes]
    first = min(span.start for span in spans)
    return range(first, max(min(max(span.stop for span in spans), scene.frame_end + 1), first + 1))


def sample_of(scene: bpy.types.Scene, bakes: Sequence[Cache]) -> range:
    with as_rendered(scene):
        points = sum(each.effort() for each in bakes)
    frames = frames_of_bakes(scene, bakes)
    return frames[: max(-frames.start, 0) + max(_SAMPLE_FRAMES, _SAMPLE_POINT_FRAMES // max(points, 1))]


class Playback:
    """The points of some simulations through a run of frames, kept on disk."""

    def __init__(self, scene: bpy.types.Scene, bakes: Sequence[Cache], frames: range, folder: Path) -> None:
        self._scene, self._bakes, self.frames = scene, bakes, frames
        folder.mkdir(parents=True)
        self._places: list[Array] = [
            np.memmap(folder / str(row), np.float32, "w+", shape=(len(frames), _size(each), 3))
            for row, each in enumerate(bakes)
        ]

    def record(self) -> Steps[None]:
        """Keep what the bakes play."""
        with as_rendered(self._scene):
            for done, frame in enumerate(self.frames):
                self._scene.frame_set(frame)
                for bake, places in zip(self._bakes, self._places, strict=True):
                    places[done] = evenly(_points(bake), places.shape[1])
                yield Progress(f"Playing the bake of {self._bakes[0].subject}", done / len(self.frames))

    def simulate(self, limits_mm: Mapping[str, float], at_least: int) -> Steps[dict[str, Difference]]:
        """Simulate from nothing, compare with what is kept, and keep that instead.

        After `at_least` frames it stops as soon as every one is past its limit.
        """
        scene, worst = self._scene, {each.subject: Difference(0.0, self.frames.start) for each in self._bakes}
        for cache in (each for each in self._bakes if isinstance(each, FolderBake)):
            cache.empty()
        simulations = [each for each in self._bakes if isinstance(each, Simulation)]
        with closing(baking.simulate(scene, simulations, self.frames)) as frames:
            for done, frame in enumerate(frames):
                for bake, places in zip(self._bakes, self._places, strict=True):
                    now = evenly(_points(bake), places.shape[1])
                    mm = (
                        float(widest_distance(now[None], places[done][None])[0])
                        * scene.unit_settings.scale_length
                        * 1000
                    )
                    places[done] = now

                    if mm > worst[bake.subject].mm and bake.stores(frame):
                        worst[bake.subject] = Difference(mm, frame)
                if done >= at_least and all(worst[name].mm > limits_mm[name] for name in worst):
                    self.frames = self.frames[: done + 1]
                    break
                yield Progress(f"Simulating {self._bakes[0].subject} again", done / len(self.frames))
        return worst


def _points(bake: Cache) -> Array:
    return bake.points(bpy.context.evaluated_depsgraph_get())


def _size(bake: Cache) -> int:
    if bake.gains_points:
        return _POINTS // 4
    with as_rendered(bpy.context.scene):
        return max(min(len(_points(bake)), _POINTS), 1)
