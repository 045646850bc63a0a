"""Distances and diffusion that stay inside a silhouette."""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from ..core.arrays import Floats, Ints, Mask

SIDES = ((0, 1), (1, 0))
DIAGONALS = ((1, 1), (1, -1))


class Grid:
    """The pixels of a mask as a graph. Values on it are flat arrays, in the order of `image[mask]`."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self.pixels = np.argwhere(mask)
        self._numbers = np.full(np.add(mask.shape, 2), -1)
        self._numbers[1:-1, 1:-1][mask] = np.arange(len(self.pixels))

    def links(self, steps: tuple[tuple[int, int], ...] = SIDES + DIAGONALS) -> sparse.csr_matrix:
        """The symmetric matrix of distances between neighbours."""
        count = len(self.pixels)
        matrix = sparse.csr_matrix((count, count))
        for step in steps:
            neighbour = self._numbers[tuple((self.pixels + 1 + step).T)]
            own = np.flatnonzero(neighbour >= 0)
            matrix += sparse.csr_matrix((np.full(len(own), np.hypot(*step)), (own, neighbour[own])), (count, count))
        return matrix + matrix.T

    def laplacian(self, *, open_edge: bool) -> sparse.csc_matrix:
        """Minus the Laplacian. Values fall to zero beyond an open edge; nothing flows through a closed one."""
        links = self.links(SIDES)
        degree = np.full(len(self.pixels), 4.0) if open_edge else np.ravel(links.sum(axis=1))
        return sparse.csc_matrix(sparse.diags(degree) - links)

    def nearest(self, pixel: Floats) -> int:
        """The number of the mask's pixel closest to a row and column."""
        return int(np.square(self.pixels - pixel).sum(axis=1).argmin())

    def along(self, start: Floats, end: Floats) -> Ints:
        """The numbers of the mask's pixels on a line, or the one nearest its middle if it misses the mask."""
        line = np.linspace(start, end, int(np.linalg.norm(end - start)) + 2).round().astype(int) + 1
        numbers = self._numbers[tuple(np.clip(line, 0, np.subtract(self._numbers.shape, 1)).T)]
        return np.unique(numbers[numbers >= 0]) if (numbers >= 0).any() else np.array([self.nearest((start + end) / 2)])

    def distances(self, sources: Ints) -> tuple[Floats, Ints]:
        """Each pixel's walking distance from the nearest source, and that source. Unreachable: infinity and -1."""
        distance, _, source = csgraph.dijkstra(self.links(), indices=sources, min_only=True, return_predecessors=True)
        return distance, np.maximum(source, -1)

    def nearest_flesh(self, limbs: list[Floats], depth: Floats) -> Ints:
        """For each pixel, which of the `(bones, 2, 2)` limbs has its flesh the shortest walk away.

        `depth` is an image of the distance from the background, which at a bone is its flesh's thickness.
        """
        walks = []
        for bones in limbs:
            walk, source = self.distances(np.concatenate([self.along(*ends) for ends in bones]))
            adrift = self.mask.size + np.min([distance_to_segment(self.pixels, *ends) for ends in bones], axis=0)
            walks.append(np.where(source >= 0, walk - depth[self.mask][source], adrift))
        return np.asarray(np.argmin(walks, axis=0))

    def middle_path(self, start: int, end: int, depth: Floats) -> Floats:
        """`(points, 2)` pixels from `start` to `end`, keeping to where `depth` is greatest."""
        costs = self.links() @ sparse.diags(1 / depth)
        _, before = csgraph.dijkstra(costs, indices=start, return_predecessors=True)
        path = [end]
        while before[path[-1]] >= 0:
            path.append(before[path[-1]])
        return np.asarray(self.pixels[path[::-1]], dtype=float)

    def image(self, values: Floats) -> Floats:
        """Flat values as an image that is zero outside the mask."""
        image = np.zeros(self.mask.shape + values.shape[1:])
        image[self.mask] = values
        return image


def distance_to_segment(pixels: Ints, start: Floats, end: Floats) -> Floats:
    line = end - start
    share = np.clip((pixels - start) @ line / max(line @ line, 1e-9), 0, 1)
    return np.asarray(np.linalg.norm(pixels - start - share[:, None] * line, axis=1))


def piece_at(mask: Mask, pixel: Floats) -> Mask:
    """The connected piece of a mask nearest to a row and column."""
    if not mask.any():
        return mask
    pieces, _ = ndimage.label(mask, np.ones((3, 3)))
    return np.asarray(pieces == pieces[mask][Grid(mask).nearest(pixel)])
