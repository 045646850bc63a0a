"""Skin weights, by heat diffusion inside the mesh's front silhouette.

Blender's own bone heat gives up on meshes with holes or several shells, which generated meshes often are. In the
silhouette neither matters, and heat cannot jump the gap between a hand and a thigh.
"""

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import splu

from ..core.arrays import Floats, Ints, Mask
from . import figure, landmarks
from .grid import Grid, distance_to_segment
from .skeleton import Bone

ROWS = 448  # Fewer would close the slit between two legs.
INFLUENCES = 4  # What glTF viewers and game engines read.
BLEND = 0.55  # The width of a joint's blend, as a share of the flesh's thickness there.
SKIRT, FEET = 0.6, 0.25  # The least thickness there, as a share of the width.


def surface_samples(points: Floats, triangles: Ints) -> Floats:
    """`(samples, 3)` points that cover the triangles closely enough to draw them without holes."""
    corners = points[triangles]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    divisions = np.ceil(longest * ROWS * 1.2).astype(int).clip(1, ROWS)
    samples = []
    for count in np.unique(divisions):
        first, second = np.tril_indices(count + 1)
        mix = np.column_stack([count - first, first - second, second]) / count
        samples.append((mix @ corners[divisions == count]).reshape(-1, 3))
    return np.concatenate(samples)


def skin(points: Floats, samples: Floats, bones: list[Bone]) -> Floats:
    """`(vertices, bones)` weights that sum to one, for points and surface samples in figure units."""
    shape = (ROWS, 2 * int(np.abs(samples[:, 0]).max() * ROWS) + 4)

    def pixels(places: Floats) -> Floats:
        return np.clip(figure.to_pixels(places[..., ::2], shape), 0, np.subtract(shape, 1))

    mask = np.zeros(shape, dtype=bool)
    mask[tuple(pixels(samples).round().astype(int).T)] = True
    grid = Grid(mask)
    ends = pixels(np.array([[bone.head, bone.tail] for bone in bones]))
    distances = np.column_stack([distance_to_segment(grid.pixels, *pair) for pair in ends])
    depth = figure.depth_inside(mask)[mask]
    owner = _owners(grid, bones, ends, distances, depth)
    thickness = distances[np.arange(len(owner)), owner] + depth
    # A skirt's hem, or feet drawn together, is thin but wide, and must follow both legs.
    sharing = np.array([(SKIRT if bone.name.endswith("Leg") else FEET) * bone.limb.endswith("leg") for bone in bones])
    thickness = np.maximum(thickness, sharing[owner] * _run_widths(mask))
    heat = 1 / np.square(BLEND * thickness + 1)
    system = splu(sparse.csc_matrix(grid.laplacian(open_edge=False) + sparse.diags(heat)))
    spread = system.solve(np.eye(len(bones))[owner] * heat[:, None])
    rows, columns = ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
    at = pixels(points).T
    return _strongest(
        np.column_stack([ndimage.map_coordinates(grid.image(flat)[rows, columns], at, order=1) for flat in spread.T])
    )


def _strongest(weights: Floats) -> Floats:
    """Keep each vertex's four largest weights. Taking the fifth from all of them keeps the result continuous."""
    fifth = np.sort(weights, axis=1)[:, -INFLUENCES - 1, None]
    kept = np.maximum(weights - np.maximum(0.999 * fifth, 0.002), 0)
    np.put_along_axis(kept, np.argsort(kept, axis=1)[:, :-INFLUENCES], 0, axis=1)
    return np.asarray(kept / np.maximum(kept.sum(axis=1, keepdims=True), 1e-12))


def _owners(grid: Grid, bones: list[Bone], ends: Floats, distances: Floats, depth: Floats) -> Ints:
    """Each pixel's bone: first the limb whose flesh is the shortest walk away, then that limb's nearest bone."""
    limbs = np.array([bone.limb for bone in bones])
    names = np.unique(limbs)
    limb = names[grid.nearest_flesh([ends[limbs == name] for name in names], grid.image(depth))]
    owner = np.where(limbs == limb[:, None], distances, np.inf).argmin(axis=1)
    for head in (index for index, bone in enumerate(bones) if bone.name == "Head"):
        owner[landmarks.head_of(grid.mask, ends[head, 0])[grid.mask]] = head
    return np.asarray(owner)


def _run_widths(mask: Mask) -> Ints:
    """For each pixel of the mask, the width of the unbroken stretch of its row that it lies in."""
    runs = ndimage.label(mask, [[0, 0, 0], [1, 1, 1], [0, 0, 0]])[0][mask]
    return np.asarray(np.bincount(runs)[runs])
