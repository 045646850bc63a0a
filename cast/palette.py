"""The few main colours of a drawing, and its ink."""

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, lab
from ..core.arrays import Floats, Ints, Mask

ALIKE = 14.0  # ΔE76 within which two shades count as one colour.
INK_WIDTH = 0.016  # Of the height: a dark stroke that is wider is a patch of colour.
INK_CONTRAST = 8.0  # In L*.
_MOST_COLOURS = 24


def main_colours(colours: Floats) -> tuple[Floats, Ints]:
    """The commonest of `(pixels, 3)` Lab colours, most common first, and the one that each pixel is nearest to."""
    _, first, counts = np.unique((colours // 4).astype(int) @ [10_000, 100, 1], return_index=True, return_counts=True)
    shades = colours[first]
    found: list[Floats] = []
    while counts.any() and len(found) < _MOST_COLOURS:
        found.append(shades[counts.argmax()])
        counts[np.linalg.norm(shades - found[-1], axis=1) < ALIKE] = 0
    return np.array(found), np.argmin([np.square(colours - each).sum(axis=1) for each in found], axis=0)


def ink(picture: Picture, width: float = INK_WIDTH) -> Mask:
    """The strokes of a cut-out: what is thin, and darker than both its sides. The background counts as white."""
    inside = picture[..., 3] >= 0.5
    size = 2 * max(1, round(width * len(picture) / 2)) + 1
    light = np.pad(np.where(inside, lab(picture[..., :3])[..., 0], 100), size, constant_values=100)
    darker = ndimage.black_tophat(light, size)[size:-size, size:-size]
    return np.asarray(inside & (darker > INK_CONTRAST))
