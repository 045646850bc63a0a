"""Follow a figure through the show, keep the places where it is worst, and ask the camera about them afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..checks.readings import Reading, Readings
from ..core.arrays import Array, Singles
from ..core.limits import Limit
from ..core.progress import Progress, Steps
from .shapes import read, world_vertices
from .view.sight import Sight

_PARTS = 8  # of the show. The camera is asked about the worst frame of each, and about the first bad one.
_PLACES = 256  # on each of those frames
_NOTABLE = 0.1  # of the default limit
_SKIN = 0.05  # of a subject's size: what lies so close before a place is the subject's own render mesh

NO_FACES = np.empty(0, np.intp)  # a spot's rows, where its places are not the owner's vertices


class Spot(NamedTuple):
    """A fault on one frame: its `places` `(n, 3)`, its `lengths` `(n,)` there, and the objects that have it.

    `rows` are the faulty vertices of a single owner. Without them, the owners are faulty all over.
    """

    places: Array
    lengths: Array
    owners: Sequence[Any]
    rows: Array | None = None
    culprit: str = ""

    @classmethod
    def among(cls, places: Array, lengths: Array, owner: Any, least: float, culprit: str = "") -> "Spot":
        """Of all an owner's points, those whose fault is more than `least`."""
        rows = np.flatnonzero(~(lengths <= least))
        return cls(places[rows], lengths[rows], [owner], rows, culprit)


@dataclass
class Gauge:
    subject: str
    limit: Limit
    show: range
    culprit: str = ""
    kept: dict[int, tuple[float, int, Spot]] = field(default_factory=dict)  # a figure and its frame, by part

    def note(self, first: int, values: Array, spot_at: Callable[[int], Spot]) -> Array:
        """Take the figures of the frames from `first` on, in the limit's unit, and return them for the recording.

        `spot_at` gets an index of `values`.
        """
        values = np.where(np.isnan(values), np.inf, values).astype(float)
        for index in np.flatnonzero(values > _NOTABLE * self.limit.default).tolist():
            value, frame = values[index], first + index
            if frame not in self.show:
                continue
            part = (frame - self.show.start) * _PARTS // len(self.show)
            parts = [part] if part not in self.kept or value > self.kept[part][0] else []
            parts += [-1] if value > self.limit.default and -1 not in self.kept else []
            if parts:
                self.kept |= dict.fromkeys(parts, (value, frame, _thinned(spot_at(index))))
        return values


def readings(scene: bpy.types.Scene, gauges: Sequence[Gauge], folder: Path, track: str) -> Steps[Readings]:
    """The track's facts. A sound take has nothing notable, and so no frame is played again."""
    sight, found = Sight(scene), []
    for row, gauge in enumerate(gauges):
        reading = Reading(subject=gauge.subject, limit=gauge.limit.id, culprit=gauge.culprit, pixels=None, faces=None)
        found.append(reading)
        if not gauge.kept:
            continue
        yield Progress(f"Looking at {gauge.subject}", row / len(gauges), holds_scene=True)
        _, frame, spot = max(gauge.kept.values(), key=lambda each: (each[0], -each[1]))
        bad = {when: where for figure, when, where in gauge.kept.values() if figure > gauge.limit.default}
        reading["culprit"] = spot.culprit or gauge.culprit
        reading["pixels"] = max(_pixels(scene, sight, *each, bool(bad)) for each in (bad or {frame: spot}).items())
        scene.frame_set(frame)
        if len(triangles := np.concatenate([_triangles(owner, spot.rows) for owner in spot.owners])):
            reading["faces"] = file = f"{track}-{row}.npy"
            np.save(folder / file, triangles)
    return {"readings": found}


def _thinned(spot: Spot) -> Spot:
    step = len(spot.places) // _PLACES + 1
    return spot._replace(places=spot.places[::step].copy(), lengths=spot.lengths[::step].copy())


def _pixels(scene: bpy.types.Scene, sight: Sight, frame: int, spot: Spot, is_bad: bool) -> float:
    """What hides it takes long to find, so that is asked only if it `is_bad`."""
    scene.frame_set(frame)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    with np.errstate(all="ignore"):
        sizes = np.nan_to_num(sight.pixels_per_unit(frame, depsgraph, spot.places) * spot.lengths, posinf=np.inf)
    if is_bad and sizes.any():
        unrendered = (each for each in scene.objects if each.hide_render)
        clear = {each.name_full for each in (*unrendered, *spot.owners)}
        sizes[~sight.sees(frame, depsgraph, spot.places, _SKIN * max(spot.owners[0].dimensions), clear)] = 0
    widest = max(scene.render.resolution_x, scene.render.resolution_y) * scene.render.resolution_percentage / 100
    return round(min(float(sizes.max(initial=0)), widest), 2)


def _triangles(owner: Any, rows: Array | None) -> Singles:
    """`(triangles, 3, 3)`: those that touch these vertices, on the current frame."""
    evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if evaluated.type != "MESH" or (rows is not None and not len(rows)):
        return np.empty((0, 3, 3), np.float32)
    corners = read(evaluated.data.loop_triangles, "vertices", 3, dtype=np.int32)
    triangles = world_vertices(evaluated)[corners if rows is None else corners[np.isin(corners, rows).any(axis=1)]]
    return triangles[np.isfinite(triangles).all(axis=(1, 2))]
