"""The built-in ways to give pictures depth: inflate one silhouette, or carve the hull of several."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from ..core.arrays import Array, Floats, Ints, Singles
from . import figure
from .grid import Grid
from .sheet import Aspect, side_of

Box = tuple[float, float, float, float]  # Left, bottom, right, top, in figure units.
BODY_DEPTH, HEAD_DEPTH = 0.58, 0.85  # At 1 a disc becomes a ball; at 0.71 a strip becomes a round tube.
FOOT_HEIGHT, FOOT_REACH = 0.06, 0.04
THINNEST, DEEPEST = 0.3, 3.0  # The range of a carved part, on the same scale.


@dataclass(frozen=True)
class Surface:
    """`(vertices, 3)` points in figure units and `(faces, 4)` corners."""

    points: Floats
    quads: Ints


def joined(surfaces: list[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(each.points) for each in surfaces[:-1])])
    quads = [each.quads + first for each, first in zip(surfaces, firsts, strict=True)]
    return Surface(np.vstack([each.points for each in surfaces]), np.vstack(quads))


@dataclass(frozen=True)
class _Lattice:
    """Sample positions over a box of the front view."""

    x: Floats
    z: Floats
    step: float

    @classmethod
    def over(cls, box: Box, resolution: int) -> "_Lattice":
        left, bottom, right, top = box
        step = (top - bottom) / resolution
        return cls(np.arange(left + step / 2, right, step), np.arange(bottom + step / 2, top, step), step)

    def depths(self, reach: float) -> Floats:
        count = int(reach / self.step) + 2
        return np.arange(-count, count + 1) * self.step

    def inside(self, view: Aspect, y: Floats) -> Singles:
        """`(x, y, z)` distance inside the view's silhouette, negative outside."""
        mask = np.pad(figure.silhouette(view.picture), 2)
        signed = np.where(mask, figure.depth_inside(mask) - 0.5, 0.5 - figure.depth_inside(~mask)) / len(view.picture)
        rows, columns = view.picture.shape[:2]
        column = view.across(self.x[:, None], y) * rows + columns / 2 + 1.5
        slices = ndimage.map_coordinates(
            signed, np.meshgrid((1 - self.z) * rows + 1.5, np.arange(mask.shape[1])), order=1, mode="nearest"
        ).astype(np.float32)
        column = np.clip(column, 0, mask.shape[1] - 1.001)
        whole, part = column.astype(int), (column % 1).astype(np.float32)[..., None]
        return np.asarray(slices[whole] * (1 - part) + slices[whole + 1] * part)

    def roundness(self, outline: Singles) -> Floats:
        """`(x, z)` half depth of a membrane stretched over the outline and blown up (Poisson's equation)."""
        grid = Grid(outline > 0)
        pressure = spsolve(grid.laplacian(open_edge=True), np.full(len(grid.pixels), 4.0))
        return grid.image(np.sqrt(pressure) * self.step)

    def blurred(self, values: Array, distance: float) -> Floats:
        return np.asarray(ndimage.gaussian_filter(values, distance / self.step, mode="nearest"))

    def surface(self, field: Singles, y: Floats) -> Surface:
        points, quads = _surface_net(np.pad(field, 1, constant_values=-self.step / 2))
        return Surface((_smoothed(points, quads) - 1) * self.step + [self.x[0], y[0], self.z[0]], quads)


def inflate(front: Aspect, box: Box, resolution: int, neck: float) -> Surface:
    """A rounded figure with the front view's outline. Its head is rounder than its trunk; its feet point forward."""
    lattice = _Lattice.over(box, resolution)
    outline = lattice.inside(front, np.zeros(1))[:, 0]
    behind = lattice.roundness(outline) * np.interp(lattice.z, [neck, neck + 0.05], [BODY_DEPTH, HEAD_DEPTH])
    ahead = behind + np.minimum(1.6 * behind, FOOT_REACH) * np.interp(lattice.z, [FOOT_HEIGHT / 3, FOOT_HEIGHT], [1, 0])
    y = lattice.depths(ahead.max())
    ahead, behind = (np.where(outline > 0, depth, outline).astype(np.float32)[:, None] for depth in (ahead, behind))
    along = y.astype(np.float32)[:, None]
    return lattice.surface(np.minimum(ahead + along, behind - along), y)


def carve(views: list[Aspect], box: Box, resolution: int) -> Surface:
    """What lies inside every view's silhouette, rounded off."""
    lattice = _Lattice.over(box, resolution)
    profile = side_of(views).picture
    y = lattice.depths(profile.shape[1] / len(profile) / 2)
    outline = lattice.inside(views[0], np.zeros(1))
    hull = lattice.inside(views[1], y)
    for view in views[2:-1]:
        np.minimum(hull, lattice.inside(view, y), out=hull)
    filled = (hull > 0) & (outline > 0)
    # The hull of so few views is angular, and gives an arm the trunk's depth. So it is cut down to the inflated
    # shape, which at each height is made as deep as the hull and is centred in it.
    roundness = lattice.roundness(outline[:, 0])
    depth = filled.sum(axis=1) * lattice.step
    stretch = lattice.blurred(depth.max(axis=0) / 2, 0.01) / lattice.blurred(roundness.max(axis=0) + 1e-6, 0.01)
    weight = depth * roundness
    centres = (filled * y[:, None]).sum(axis=1) * lattice.step * roundness
    middle = lattice.blurred(centres, 0.02) / (lattice.blurred(weight, 0.02) + 1e-12)
    away = np.abs(y[:, None] - middle[:, None]).astype(np.float32)
    rounded = (roundness * stretch.clip(THINNEST, DEEPEST))[:, None] - away
    # Drawn views never agree exactly. Where they would carve a limb away, the front view wins.
    solid = np.maximum(np.minimum(lattice.blurred(hull, 0.01) + 0.005, rounded), THINNEST * roundness[:, None] - away)
    return lattice.surface(np.where(outline > 0, solid, outline - away), y)


def _surface_net(field: Singles) -> tuple[Floats, Ints]:
    """The boundary of where `field` is positive: a vertex in each cell it crosses, a quad round each edge it cuts."""
    solid = field > 0
    cells, crossings = [], []
    for axis in range(3):
        ahead, right, up = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        edges = np.argwhere(np.diff(solid, axis=axis))
        near, far = field[tuple(edges.T)], field[tuple((edges + ahead).T)]
        around = edges[:, None] - np.array([right + up, up, 0 * up, right])
        numbers = np.ravel_multi_index(tuple(np.moveaxis(around, -1, 0)), field.shape)
        cells.append(np.where(near[:, None] > 0, numbers, numbers[:, ::-1]))
        crossings.append(edges + ahead * (near / (near - far))[:, None])
    corners = np.unique(np.concatenate(cells).ravel(), return_inverse=True)[1]
    places = np.repeat(np.concatenate(crossings), 4, axis=0)
    points = np.column_stack([np.bincount(corners, places[:, axis]) for axis in range(3)])
    return points / np.bincount(corners)[:, None], corners.reshape(-1, 4)


def _smoothed(points: Floats, quads: Ints) -> Floats:
    """Taubin's smoothing, which takes out the lattice's steps without shrinking the shape."""
    links = sparse.csr_matrix((np.ones(quads.size), (quads.ravel(), np.roll(quads, 1, axis=1).ravel())))
    average = sparse.diags(1 / np.ravel(links.sum(axis=1))) @ links
    for pull in (0.6, -0.62) * 12:
        points = points + pull * (average @ points - points)
    return points
