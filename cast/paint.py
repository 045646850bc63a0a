"""Colour a surface from views, and invent the views that a single drawing lacks."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, bounds
from ..core.arrays import Floats, Mask
from . import back, figure, palette, shells
from .landmarks import Landmarks
from .sheet import TURNS_DEG, Aspect
from .shells import Shell

TURNED_ROWS = 320
ATLAS_MARGIN_PX = 8
RIM = 0.016  # Of the height: the band inside the outline that is stretched over a model's flank.


def five_views(front: Picture, marks: Landmarks) -> list[Picture]:
    """The drawing, its inflated shape turned three times, and a back."""
    behind = back.of(front, marks)
    points, colours = [], []
    for shell in shells.body([Aspect(front, 0), Aspect(behind, 180)], marks, TURNED_ROWS, carve=False):
        points.append(own := shell.surface.points)
        ahead, astern = (_colours(replace(view, picture=without_outline(view.picture)), own) for view in shell.views)
        colours.append(np.where((own[:, 1] < shell.middle)[:, None], ahead, astern))
    return [front, *(_turned(np.vstack(points), np.vstack(colours), turn) for turn in TURNS_DEG[5][1:-1]), behind]


def without_outline(picture: Picture) -> Picture:
    """The figure's colours carried over the ink near its edge, which would otherwise smear over a model's flank."""
    inside = figure.silhouette(picture)
    depth, rim = figure.depth_inside(inside), RIM * len(picture)
    strokes = palette.ink(picture)
    # However thick the outline is, it is all the ink that can be reached from the edge within the rim.
    outline = ndimage.binary_propagation(strokes & (depth < 2.5), figure.TOUCHING, strokes & (depth < rim))
    blend = max(1, round(0.003 * len(picture)))
    known = (depth > blend) & ~ndimage.binary_dilation(outline, figure.TOUCHING, blend)
    # A strand that is all ink keeps its colour.
    known |= inside & (ndimage.distance_transform_edt(~known) > 1.5 * rim) if known.any() else inside
    return figure.spread(picture, known)


def _colours(view: Aspect, points: Floats) -> Picture:
    rows, columns = np.clip(view.pixels(points).round().astype(int), 0, np.subtract(view.picture.shape[:2], 1)).T
    return np.asarray(view.picture[rows, columns, :3])


def _turned(points: Floats, colours: Picture, turn_deg: float) -> Picture:
    """Dense surface points drawn back to front."""
    width = 2 * int(np.hypot(points[:, 0], points[:, 1]).max() * TURNED_ROWS) + 6
    view = Aspect(np.zeros((TURNED_ROWS, width, 4), dtype=np.float32), turn_deg)
    order = np.argsort(points @ view.facing)
    dabs = view.pixels(points[order])[:, None] + np.array([[0.25, 0], [0.25, 1], [0.75, 0], [0.75, 1]])
    rows, columns = np.clip(dabs.reshape(-1, 2).astype(int), 0, [TURNED_ROWS - 1, width - 1]).T
    view.picture[rows, columns] = np.repeat(np.column_stack([colours[order], np.ones(len(order))]), 4, axis=0)
    mask = figure.silhouette(view.picture)
    return figure.spread(view.picture, mask)[bounds(mask)]


def texture(parts: list[Shell]) -> tuple[Picture, Floats]:
    """An atlas of the shells' views, and the `(faces, 4, 2)` UVs that project it on them, one shell after another."""
    tiles, places, left = [], [], 0
    for shell in parts:
        points, quads = shell.surface.points, shell.surface.quads
        corners = points[quads]
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        if len(shell.views) > 2:
            choice = np.where(_flank(corners.mean(axis=1), normals), 2, normals[:, 1] > 0)
        else:
            choice = (points[:, 1] - shell.middle)[quads].mean(axis=1) > 0
        places.append(np.zeros((len(corners), 4, 2)))
        for index in np.unique(choice).astype(int):
            picture = without_outline(figure.resized(shell.views[index].picture, len(shell.views[0].picture)))
            pixels = replace(shell.views[index], picture=picture).pixels(corners[choice == index])
            pixels = np.clip(pixels, 0, np.subtract(picture.shape[:2], 1))
            low, high = (
                pixels.min(axis=(0, 1)).astype(int),
                pixels.max(axis=(0, 1)).astype(int) + 2 * ATLAS_MARGIN_PX + 2,
            )
            padded = np.pad(picture, [(ATLAS_MARGIN_PX,) * 2] * 2 + [(0, 0)], mode="edge")
            tiles.append(padded[low[0] : high[0], low[1] : high[1]])
            places[-1][choice == index] = pixels - low + np.array([0, left]) + ATLAS_MARGIN_PX + 0.5
            left += tiles[-1].shape[1]
    rows = max(map(len, tiles))
    atlas, uvs = (
        np.hstack([np.pad(tile, [(0, rows - len(tile)), (0, 0), (0, 0)], mode="edge") for tile in tiles]),
        np.vstack(places),
    )
    atlas[..., 3] = 1
    return atlas, np.stack([uvs[..., 1] / atlas.shape[1], 1 - uvs[..., 0] / rows], axis=-1)


def _flank(centres: Floats, normals: Floats) -> Mask:
    """The faces that look sideways with nothing in front of them, so that the profile shows them and not an arm."""
    outward = centres[:, 0] * np.sign(normals[:, 0])
    cells = np.column_stack([(centres[:, 1:] // 0.01), normals[:, 0] > 0])
    cell = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    outermost = np.full(cell.max() + 1, -np.inf)
    np.maximum.at(outermost, cell, outward)
    return np.asarray((np.abs(normals[:, 0]) > 1.5 * np.abs(normals[:, 1])) & (outward > outermost[cell] - 0.02))
