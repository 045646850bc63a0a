"""Cut a painting out along its alpha, as a piece of card. It needs no transparency, so rays and renders agree on it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from mathutils.geometry import delaunay_2d_cdt

from ...core.arrays import Floats
from ...core.errors import BadInput
from ..art.brush import Pixels
from .materials import painted
from .objects import mesh

MOST_POINTS = 20_000
_TRACED_PIXELS = 1000
_TOLERANCE_PIXELS = 0.6
_SPECK_PIXELS = 12


@dataclass(frozen=True)
class Cutout:
    """`outlines` are `(n, 2)` x and z in metres. The mesh is centred on `centre`, as a rigid box must be."""

    mesh: Any
    centre: complex
    outlines: list[Floats]


def cut_out(
    name: str, pixels: Pixels, corners: tuple[complex, complex], thickness: float = 0.004, lamp: str = "wash"
) -> Cutout:
    """`corners` are where the painting's lower left and upper right corners lie."""
    stride = -(-max(pixels.shape) // _TRACED_PIXELS)
    loops = [loop * stride for loop in _trace(pixels[::stride, ::stride, 3] > 0.5)]
    if not loops:
        raise BadInput(f"The painting of {name} is wholly transparent.")
    if sum(map(len, loops)) > MOST_POINTS:
        raise BadInput(f"The outline of {name} has over {MOST_POINTS:,} corners. Clean the specks out of its alpha.")
    flat, triangles, edges = _triangulated(loops)
    low, high = np.floor(flat.min(axis=0)).astype(int), np.ceil(flat.max(axis=0)).astype(int)
    material = painted(name, pixels[low[1] : high[1], low[0] : high[0]], lamp)
    origin, extent = (np.array([each.real, each.imag]) for each in (corners[0], corners[1] - corners[0]))
    points, *outlines = (origin + each / pixels.shape[1::-1] * extent for each in (flat, *loops))
    centre, back = (points.min(axis=0) + points.max(axis=0)) / 2, len(points)
    card = np.vstack([np.insert(points - centre, 1, y, axis=1) for y in (-thickness / 2, thickness / 2)])
    faces = [*triangles, *([c + back, b + back, a + back] for a, b, c in triangles)]
    faces += [[a, a + back, b + back, b] for a, b in edges]
    uv = np.tile((flat - low) / (high - low), (2, 1))
    return Cutout(mesh(name, card, faces, material, uv), complex(*centre), outlines)


def _triangulated(loops: list[Floats]) -> tuple[Floats, list[list[int]], list[tuple[int, int]]]:
    """`(n, 2)` points, the triangles that fill the outlines, and the edges round them.

    Blender's `tessellate_polygon` fills holes and the space between islands when their edges line up.
    """
    starts = np.cumsum([0, *map(len, loops)])
    following = np.concatenate([np.roll(np.arange(first, last), -1) for first, last in pairwise(starts)])
    corners = np.vstack(loops)
    points, _, triangles, *_ = delaunay_2d_cdt(corners.tolist(), list(enumerate(following.tolist())), [], 0, 1e-4)
    flat, step = np.array(points), corners[following] - corners

    def is_painted(triangle: list[int]) -> bool:
        x, y = flat[triangle].mean(axis=0)
        level = np.flatnonzero((corners[:, 1] <= y) != (corners[following, 1] <= y))
        crossings = corners[level, 0] + step[level, 0] * (y - corners[level, 1]) / step[level, 1]
        return bool(np.count_nonzero(crossings < x) % 2)

    triangles = list(filter(is_painted, triangles))
    sides = {side for a, b, c in triangles for side in ((a, b), (b, c), (c, a))}
    return flat, triangles, sorted(side for side in sides if side[::-1] not in sides)


def _trace(solid: Any) -> list[Floats]:
    """The outlines of a `(rows, columns)` mask, in pixels, with the paint on their left."""
    padded = np.pad(solid, 1)
    edges: set[tuple[complex, complex]] = set()  # start and heading
    for corner, heading, outside in (
        (0, 1, padded[:-2, 1:-1]),
        (1, 1j, padded[1:-1, 2:]),
        (1 + 1j, -1, padded[2:, 1:-1]),
        (1j, -1j, padded[1:-1, :-2]),
    ):
        rows, columns = np.nonzero(solid & ~outside)
        edges.update((start, heading) for start in (columns + 1j * rows + corner).tolist())
    loops = []
    for edge in sorted(edges, key=lambda each: (each[0].imag, each[0].real, each[1].real, each[1].imag)):
        ring = []
        while edge in edges:
            edges.remove(edge)
            start, heading = edge
            ring.append(start + heading / 2)
            onward = ((start + heading, heading * turn) for turn in (1j, 1, -1j))
            edge = next((each for each in onward if each in edges), edge)
        if len(ring) > _SPECK_PIXELS and len(kept := _simplified(np.array(ring))) > 2:
            loops.append(np.column_stack([kept.real, kept.imag]))
    return loops


def _simplified(ring: Any) -> Any:
    """Douglas and Peucker's thinning of a closed ring of complex points."""
    ring = np.r_[ring, ring[0]]
    far = int(np.abs(ring - ring[0]).argmax())
    kept, spans = {0, far}, [(0, far), (far, len(ring) - 1)]
    while spans:
        first, last = spans.pop()
        chord = ring[last] - ring[first]
        offsets = np.abs(((ring[first:last] - ring[first]) / chord).imag * abs(chord))
        if offsets.max() > _TOLERANCE_PIXELS:
            middle = first + int(offsets.argmax())
            kept.add(middle)
            spans += [(first, middle), (middle, last)]
    return ring[sorted(kept)]
