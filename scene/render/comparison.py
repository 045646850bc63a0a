"""Compare three playbacks of all that simulations move.

1. The render by jumps, with the shutter's subframes. It comes first, while nothing has been played in this process.
2. The viewport in order. A shape is kept in full only where it is not the very same as in the first playback.
3. The render in order, which is compared with both.
"""

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import bpy
import numpy as np

from ...checks.render_settings import NEGLIGIBLE, Difference, Jump, Smear
from ...core.arrays import Array
from ...core.progress import Steps
from ..temporary import changed
from ..view.rendering import visit_frames
from .blur import is_blurred, shutter_of, smears
from .distance import Distance, Surface, size_of
from .drawn import Drawn, drawn_in
from .geometry import Part, Shape, Solids
from .sketches import Shelf, Sketch, sketch


@dataclass
class _Worst:
    """For each subject, its largest figure and the frame of that."""

    values: Array
    frames: Array

    def note(self, frame: int, values: Array, counts: Callable[[int], bool]) -> list[int]:
        rows = [row for row in np.flatnonzero(values > self.values).tolist() if counts(row)]
        self.values[rows], self.frames[rows] = values[rows], frame
        return rows


class Comparison:
    """`inputs` are stand-ins for what simulations are fed. They render only in the first playback."""

    def __init__(
        self, scene: bpy.types.Scene, show: range, parts: list[Part], solids: Solids, inputs: list[Part], shelf: Shelf
    ) -> None:
        self._scene, self._show, self._shelf = scene, show, shelf
        self.parts, self._solids, self._inputs = parts, solids, inputs
        self._subjects: list[Drawn] = [(each.owner, each.system) for each in parts]
        self._subjects += [(each, None) for each in solids.objects]
        self._names = [each.name for each in parts] + [each.name_full for each in solids.objects]
        self.shutter = shutter_of(scene)
        count = len(self._subjects)
        self._sizes = np.zeros(count)
        self._sums: dict[float, list[int]] = {}  # of the first playback
        self._apart, self._jumps = (_Worst(np.zeros(count), np.full(count, show.start)) for _ in range(2))
        self._distances: dict[int, Distance] = {}
        self._drawn: set[Drawn] = set()
        self.fed: dict[str, Difference] = {}

    def jump(self) -> Steps[None]:
        """Backwards, so that no frame follows the one before it."""

        def visit(moment: float, depsgraph: Any, is_new: bool) -> None:
            shapes, corners, self._sums[moment] = self._read(depsgraph)
            self._shelf.put(("jump", moment), _sketched(shapes, corners))
            if self._inputs and moment in self._show:
                self._shelf.put(("fed", moment), [each.shape_in(depsgraph).points for each in self._inputs])

        moments = [frame + offset for frame in reversed(self._show) for offset in (0, *self.shutter)]
        with changed([each.owner for each in self._inputs], "hide_render", False):
            yield from visit_frames(self._scene, moments, visit, "Jumping to the render of frame")

    def see_viewport(self, depsgraph: Any) -> None:
        if (frame := self._scene.frame_current) not in self._show:
            return
        shapes, corners, sums = self._read(depsgraph)
        if sums != self._sums[frame]:
            self._shelf.put(("viewport", frame), _sketched(shapes, corners))
            solids = slice(len(shapes), None)
            self._sizes[solids] = np.fmax(self._sizes[solids], np.linalg.norm(np.ptp(corners, axis=1), axis=1))
            for row, shape in enumerate(shapes):
                if sums[row] != self._sums[frame][row]:
                    self._shelf.put((row, frame), [shape.points, shape.triangles()])
                    self._sizes[row] = max(self._sizes[row], size_of(shape.points))
        for part, rendered in zip(self._inputs, self._shelf.get(("fed", frame)) if self._inputs else (), strict=True):
            self._compare_input(part.name, frame, part.shape_in(depsgraph).points, rendered)

    def see_render(self, frame: int, depsgraph: Any) -> None:
        shapes, corners, sums = self._read(depsgraph)
        drawn = cache(lambda: set(drawn_in(depsgraph)))

        def is_drawn(row: int) -> bool:
            return self._subjects[row] in drawn()

        if self.shutter and frame in (self._show.start, self._show[-1]):
            self._drawn |= drawn()
        if sums == self._sums[frame] and ("viewport", frame) not in self._shelf:
            return
        rendered, seen, jumped = _sketched(shapes, corners), self._seen(frame), self._jumped(frame)
        self._jumps.note(
            frame, np.where(rendered.has_other_points(jumped), np.inf, rendered.distances(jumped)), is_drawn
        )
        apart = rendered.distances(seen)
        apart[: len(shapes)] = 0
        for row, shape in enumerate(shapes):
            if (row, frame) in self._shelf:
                apart[row] = self._distance(row, self._shelf.get((row, frame)), shape, partial(is_drawn, row))
        self._apart.note(frame, apart, is_drawn)

    def has_points(self, frame: int) -> set[Drawn]:
        """The parts of which the viewport shows anything on this frame."""
        rows = np.flatnonzero(~np.isnan(self._seen(frame).parts).all(axis=(1, 2)))
        return {self._subjects[row] for row in rows}

    def differences(self) -> Iterator[tuple[Drawn, Difference]]:
        if not (rows := np.flatnonzero(self._apart.values * self._sizes).tolist()):
            return
        travels = np.column_stack([self._travel(self._seen), self._travel(self._jumped)]).tolist()
        for row in rows:
            frame, apart, size = int(self._apart.frames[row]), float(self._apart.values[row]), float(self._sizes[row])
            yield self._subjects[row], Difference(self._names[row], frame, apart, size, travels=tuple(travels[row]))

    def jumps(self) -> list[Jump]:
        values, frames = self._jumps.values, self._jumps.frames
        return [
            Jump(self._names[row], int(frames[row]), float(values[row]) if values[row] < math.inf else None)
            for row in np.flatnonzero(values)
        ]

    def smears(self) -> list[Smear]:
        worst, found = _Worst(*np.zeros((2, len(self._names)))), {}

        def counts(row: int) -> bool:
            return self._subjects[row] in self._drawn and is_blurred(self._scene, self._subjects[row][0])

        for frame, offset, moves, excess in smears(self._show, self.shutter, self._jumped) if self.shutter else ():
            for row in worst.note(frame, excess, counts):
                found[row] = Smear(self._names[row], frame, offset, float(moves[row]), float(excess[row]))
        return list(found.values())

    def _read(self, depsgraph: Any) -> tuple[list[Shape], Array, list[int]]:
        """The parts, the solids' corners, and checksums of both, which spare any sums on frames that are the same."""
        shapes, corners = [each.shape_in(depsgraph) for each in self.parts], self._solids.corners(depsgraph)
        return shapes, corners, [zlib.crc32(each.tobytes()) for each in (*(it.points for it in shapes), corners)]

    def _jumped(self, moment: float) -> Sketch:
        return Sketch(*self._shelf.get(("jump", moment)))

    def _seen(self, frame: int) -> Sketch:
        key = "viewport", frame
        return Sketch(*self._shelf.get(key)) if key in self._shelf else self._jumped(frame)

    def _travel(self, playback: Callable[[int], Sketch]) -> Array:
        """`(subjects,)`: how far each gets from where it starts. Gaining or losing points counts as its whole size."""
        first, farthest = playback(self._show.start), np.zeros(len(self._sizes))
        for now in map(playback, self._show):
            farthest = np.fmax(farthest, np.where(now.has_other_points(first), self._sizes, now.distances(first)))
        return farthest

    def _distance(self, row: int, seen: list[Array], rendered: Shape, is_drawn: Callable[[], bool]) -> float:
        """The distance if it is the largest so far, or else 0. What is missing altogether is absent, not far away."""
        surfaces = [_surface(seen[0], lambda: seen[1]), _surface(rendered.points, rendered.triangles)]
        if not all(len(each.points) for each in surfaces):
            return 0.0
        distance = self._distances.setdefault(row, Distance(NEGLIGIBLE * self._sizes[row]))
        before = distance.worst
        if distance.grows(*surfaces) and is_drawn():
            return distance.worst
        distance.worst = before
        return 0.0

    def _compare_input(self, name: str, frame: int, seen: Array, rendered: Array) -> None:
        counts, before = (len(seen), len(rendered)), self.fed.get(name)
        if before and before.counts[0] != before.counts[1]:
            return
        apart = float(np.linalg.norm(seen - rendered, axis=1).max(initial=0)) if len(seen) == len(rendered) else 0.0
        if len(seen) != len(rendered) or apart > (before.apart if before else 0):
            self.fed[name] = Difference(name, frame, apart, size_of(seen), counts)


def _sketched(shapes: list[Shape], corners: Array) -> Sketch:
    return sketch([each.points for each in shapes], corners)


def _surface(points: Array, triangles: Callable[[], Array]) -> Surface:
    """Without the points that are nowhere, such as unborn particles."""
    if np.isfinite(points).all():
        return Surface(points, triangles)
    return Surface(points[np.isfinite(points).all(axis=1)], lambda: np.empty((0, 3), np.int32))
