"""The closed surfaces of a figure: its body, and each arm that had to be parted from it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from ..checks.identity import Picture
from ..core.arrays import Floats, Ints, Mask
from . import back, figure, parts, regions, volume
from .grid import Grid
from .landmarks import Landmarks
from .regions import Regions
from .sheet import Aspect, side_of

LEG_GAP_CELLS = 3.8  # In a narrower slit the two surfaces meet, or one leg's weights reach the other.


@dataclass(frozen=True)
class Shell:
    """A surface, and the views that paint it: front, back and perhaps a profile. `middle` is each point's mid-plane."""

    surface: volume.Surface
    views: list[Aspect]
    middle: Floats | float = 0.0


def head(views: list[Aspect], marks: Landmarks, resolution: int, *, carve: bool) -> Shell:
    own = parts.part("head", views[0].picture, marks.points)
    return _shell(own, views, marks, resolution, carve=carve)


def body(views: list[Aspect], marks: Landmarks, resolution: int, *, carve: bool) -> list[Shell]:
    """The body first. `views` go from the front round to the back."""
    front = views[0].picture
    found, whole = regions.of(front, marks), parts.part("body", front, marks.points)
    slit = (
        ndimage.distance_transform_edt(~figure.stretched(found.leg_gap, front.shape)) if found.leg_gap.any() else np.inf
    )
    trunk = regions.trunk_layer(front, found)
    trunk[..., 3] *= slit > (LEG_GAP_CELLS / resolution - 1 / len(found.body)) * len(front) / 2
    shells = [_shell(replace(whole, front=trunk), views, marks, resolution, carve=carve)]
    for side in found.parted:
        layer = regions.arm_layer(front, found, side)
        seen = [Aspect(layer, 0), Aspect(back.of_arm(layer, marks, side), 180)]
        surface = volume.inflate(seen[0], whole.box, resolution, neck=1)
        shown = figure.stretched(found.parted[side].shown, front.shape)
        shift = _before_trunk(
            surface.points, shells[0].surface.points, marks.points[f"{side}_shoulder"], layer, trunk, shown
        )
        shells.append(Shell(replace(surface, points=surface.points + shift[:, None] * [0, 1, 0]), seen, shift))
    return shells


def _shell(part: parts.Part, views: list[Aspect], marks: Landmarks, resolution: int, *, carve: bool) -> Shell:
    front = Aspect(part.front, 0)
    if carve:
        return Shell(volume.carve([front, *views[1:]], part.box, resolution), [front, views[-1], side_of(views)])
    return Shell(volume.inflate(front, part.box, resolution, marks.points["neck"][1]), [front, views[-1]])


def _before_trunk(arm: Floats, trunk: Floats, shoulder: Floats, layer: Picture, behind: Picture, shown: Mask) -> Floats:
    """How far in depth to move each of an arm's points: into the shoulder, and in front of what it is drawn over."""
    grid = Grid(figure.silhouette(layer))
    along, _ = grid.distances(np.array([grid.nearest(figure.to_pixels(shoulder, layer.shape))]))
    along = np.where(np.isfinite(along), along, 0) / along[np.isfinite(along)].max()
    places, around = figure.to_units(grid.pixels, layer.shape), KDTree(trunk[:, ::2])

    def depths(points: Floats) -> Floats:
        return np.asarray(trunk[around.query(points, 12)[1], 1])

    start = (depths(shoulder).min() + depths(shoulder).max()) / 2
    over = (figure.silhouette(behind) & shown)[grid.mask] & (along > 0.4)
    half_thickness = np.quantile(np.abs(arm[:, 1]), 0.75)
    stations, needed = np.linspace(0, 1, 40), np.minimum(depths(places[over]).min(axis=1) - start - half_thickness, 0)
    forward = np.min(needed * np.minimum(stations[:, None] / along[over], 1), axis=1, initial=0)
    return np.asarray(start + np.interp(along[KDTree(places).query(arm[:, ::2])[1]], stations, forward))


def of_arms(points: Floats, triangles: Ints, found: Regions) -> dict[str, Mask]:
    """For each parted arm, the vertices of the pieces of a mesh in figure units that lie within it from the front."""
    links = sparse.coo_matrix(
        (np.ones(triangles.size), (triangles.ravel(), np.roll(triangles, 1, axis=1).ravel())), (len(points),) * 2
    )
    _, piece = csgraph.connected_components(links, directed=False)
    pixels = (
        figure.to_pixels(points[:, ::2], found.body.shape).round().astype(int).clip(0, np.subtract(found.body.shape, 1))
    )
    own = {}
    for side, arm in found.parted.items():
        within = ndimage.binary_dilation(arm.shown | arm.root, iterations=3)[tuple(pixels.T)]
        own[side] = (np.bincount(piece, within) > 0.9 * np.bincount(piece))[piece]
    return {side: vertices for side, vertices in own.items() if vertices.any()}
