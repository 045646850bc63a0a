"""Find the eyes in a drawn face."""

from itertools import permutations

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, bounds, lab
from ..core.arrays import Floats, Ints, Mask
from . import figure

HEAD_ROWS = 96
CONTRAST = 12.0  # ΔE76 between an eye and what surrounds it.


def find(front: Picture, head: Mask) -> tuple[Floats, bool]:
    """`(2, 2)` rows and columns of the left and right eye, and whether they were seen or placed by proportion.

    Eyes are the strongest level pair of like spots that lie either side of the middle of the head.
    """
    box = bounds(head)
    face = figure.resized(np.dstack([front[box][..., :3], head[box]]), HEAD_ROWS)
    depth = figure.depth_inside(figure.silhouette(face))
    radius = depth.max()
    centre = np.argwhere(depth > 0.9 * radius).mean(axis=0)
    colours = lab(face[..., :3])
    surround = np.dstack([ndimage.median_filter(colours[..., band], round(0.55 * radius) | 1) for band in range(3)])
    contrast = ndimage.gaussian_filter(np.linalg.norm(colours - surround, axis=-1), 0.07 * radius)
    peaks = contrast == ndimage.maximum_filter(contrast, 5)
    spots = np.argwhere(peaks & (contrast > CONTRAST) & (depth > 0.3 * radius))

    def likelihood(pair: tuple[Ints, ...]) -> float:
        left, right = pair
        tilt, apart = (left - right) / radius
        drop, aside = ((left + right) / 2 - centre) / radius
        errors = np.array([tilt / 0.15, (apart - 0.85) / 0.45, aside / 0.25, (drop - 0.1) / 0.8])
        return float(min(contrast[tuple(left)], contrast[tuple(right)]) * np.exp(-errors @ errors) * (apart > 0.3))

    best = max(permutations(spots, 2), key=likelihood, default=None)
    seen = best is not None and likelihood(best) > CONTRAST / 2
    eyes = np.array(best) if seen else centre + radius * np.array([[0.1, 0.4], [0.1, -0.4]])
    return (eyes + 0.5) * head[box].shape[0] / HEAD_ROWS - 0.5 + [box[0].start, box[1].start], seen
