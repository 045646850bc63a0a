"""Colour a surface from views, and invent the views that a single drawing lacks."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, bounds
from ..core.arrays import Floats, Mask
from . import figure, landmarks, volume
from .sheet import TURNS_DEG, Aspect, side_of

TURNED_ROWS = 320
ATLAS_MARGIN_PX = 8


def five_views(front: Picture, neck: Floats) -> list[Picture]:
    """The drawing, its inflated shape turned three times, and a back. `neck` is in figure units."""
    head = landmarks.head_of(figure.silhouette(front), figure.to_pixels(neck, front.shape))
    skins = [Aspect(figure.without_outline(front), 0), Aspect(_back(front, head), 180)]
    half = front.shape[1] / len(front) / 2
    points = volume.inflate(skins[0], (-half, 0, half, 1), TURNED_ROWS, neck[1]).points
    colours = np.where(points[:, 1:2] < 0, _colours(skins[0], points), _colours(skins[1], points))
    return [front, *(_turned(points, colours, turn) for turn in TURNS_DEG[5][1:-1]), skins[1].picture]


def _back(front: Picture, head: Mask) -> Picture:
    """The front mirrored, without small details such as buttons, and with the hair's colour in place of the face."""
    # Picking pixels, where resizing would blend them, keeps fine stripes from turning into a colour that was not drawn.
    stride = max(1, len(front) // 300)
    small = figure.without_outline(front)[::stride, ::stride, :3]
    small = ndimage.median_filter(small, (2 * (len(small) // 70) + 1,) * 2 + (1,))
    back = small.repeat(stride, axis=0).repeat(stride, axis=1)[: head.shape[0], : head.shape[1]]
    depth = figure.depth_inside(head)
    centre = np.argwhere(depth > 0.9 * depth.max()).mean(axis=0)
    rows = np.arange(len(head))[:, None]
    crown = head & (depth < 0.35 * depth.max()) & (rows <= centre[0] - 0.3 * depth.max())
    if crown.any():
        shades = back[crown]
        hair = shades[np.abs(shades - np.median(shades, axis=0)).sum(axis=1).argmin()]
        cover = np.clip(ndimage.gaussian_filter(head.astype(float), 1.5) * 2, 0, 1)[..., None]
        back += cover * (hair - back)
    return np.dstack([back, front[..., 3]]).astype(np.float32)[:, ::-1]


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


def texture(surface: volume.Surface, views: list[Aspect], *, use_side: bool) -> tuple[Picture, Floats]:
    """An atlas of the front, back and profile, and the `(faces, 4, 2)` UVs that project it on the surface."""
    used = [views[0], views[-1], *([side_of(views)] if use_side else [])]
    rows = len(used[0].picture)
    used = [replace(view, picture=figure.without_outline(figure.resized(view.picture, rows))) for view in used]
    corners = surface.points[surface.quads]
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
    if use_side:
        choice = np.where(_flank(corners.mean(axis=1), normals), 2, normals[:, 1] > 0)
    else:
        choice = corners[..., 1].mean(axis=1) > 0
    tiles, places, left = [], np.zeros((len(corners), 4, 2)), 0
    for index, view in enumerate(used):
        pixels = np.clip(view.pixels(corners[choice == index]), 0, np.subtract(view.picture.shape[:2], 1))
        places[choice == index] = pixels + np.array([0, left]) + ATLAS_MARGIN_PX + 0.5
        tiles.append(np.pad(view.picture, [(ATLAS_MARGIN_PX,) * 2] * 2 + [(0, 0)], mode="edge"))
        left += tiles[-1].shape[1]
    lowest = int(places[..., 0].max()) + ATLAS_MARGIN_PX
    atlas = np.hstack(tiles)[:lowest]
    atlas[..., 3] = 1
    return atlas, np.stack([places[..., 1] / atlas.shape[1], 1 - places[..., 0] / len(atlas)], axis=-1)


def _flank(centres: Floats, normals: Floats) -> Mask:
    """The faces that look sideways with nothing in front of them, so that the profile shows them and not an arm."""
    outward = centres[:, 0] * np.sign(normals[:, 0])
    cells = np.column_stack([(centres[:, 1:] // 0.01), normals[:, 0] > 0])
    cell = np.unique(cells, axis=0, return_inverse=True)[1].ravel()
    outermost = np.full(cell.max() + 1, -np.inf)
    np.maximum.at(outermost, cell, outward)
    return np.asarray((np.abs(normals[:, 0]) > 1.5 * np.abs(normals[:, 1])) & (outward > outermost[cell] - 0.02))
