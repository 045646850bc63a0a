"""Which pixels of a drawing are its head, its trunk and each limb."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture
from ..checks.identity_parts import FACE, FEATURES
from ..core.arrays import Mask
from . import arms, face, figure, landmarks, layers, palette
from .grid import Grid, piece_at
from .landmarks import ARM, SIDES, Landmarks


@dataclass(frozen=True)
class Regions:
    """Masks, `landmarks.ROWS` tall. `parts` share out the silhouette; a still arm is one with the trunk.

    `parted` are the arms that touch the body, by side. `body` is the rest of the `whole`, and what they hide of it.
    """

    parts: dict[str, Mask]
    parted: dict[str, layers.Arm]
    whole: Mask
    body: Mask
    leg_gap: Mask


def of(front: Picture, marks: Landmarks) -> Regions:
    picture = landmarks.small(front)
    mask = figure.silhouette(picture)
    at = {name: figure.to_pixels(point, mask.shape) for name, point in marks.points.items()}
    moving = {side: [at[f"{side}_{joint}"] for joint in ARM] for side in SIDES if side not in marks.still_arms}
    touching = {side: joints for side, joints in moving.items() if not arms.is_clear(mask, joints, at["neck"])}
    ribbons = arms.Ribbons(picture) if touching else None
    parted = {side: layers.part_arm(picture, ribbons, joints) for side, joints in touching.items() if ribbons}
    parted = {side: arm for side, arm in parted.items() if arm.shown.any()}
    body = layers.behind(mask, [*parted.values()])
    chains = {"trunk": [at["neck"], at["hips"]]}
    chains |= {f"{side} arm": joints for side, joints in moving.items() if side not in parted}
    chains |= {f"{side} leg": [at[f"{side}_{joint}"] for joint in ("hip", "knee", "ankle")] for side in SIDES}
    grid = Grid(body)
    nearest = grid.nearest_flesh([np.array([*pairwise(chain)]) for chain in chains.values()], figure.depth_inside(body))
    owner = grid.image(nearest + 1.0)
    owner[: round(at["hips"][0])][owner[: round(at["hips"][0])] > len(chains) - 2] = 1
    parts = {"head": landmarks.head_of(body, at["neck"])}
    parts |= {name: (owner == number) & ~parts["head"] for number, name in enumerate(chains, 1)}
    for side, arm in parted.items():
        parts = {name: part & ~arm.shown for name, part in parts.items()} | {f"{side} arm": arm.shown}
    parts = {name: part for name, part in parts.items() if part.any()}
    return Regions(parts, parted, mask, body, landmarks.leg_gap(picture, body, at["neck"]))


def enlarged(mask: Mask, among: Mask, front: Picture) -> Mask:
    """A region at the drawing's size. Its edge is the drawing's own wherever it is the edge of `among`."""
    nearest = ndimage.distance_transform_edt(~among, return_distances=False, return_indices=True)
    soft = ndimage.gaussian_filter(mask[tuple(nearest)].astype(float), 0.6)
    zoom = np.divide(front.shape[:2], mask.shape)
    return np.asarray(
        (ndimage.zoom(soft, zoom, order=1, mode="nearest", grid_mode=True) > 0.5) & figure.silhouette(front)
    )


def of_face(front: Picture, head: Mask) -> dict[str, Mask]:
    """The bare skin of a head's face, and its features if it has eyes. `head` may be of any size."""
    found = face.find(front, figure.stretched(head, front.shape) & figure.silhouette(front))
    return {FACE: found.skin} | ({} if found.eyes is None else {FEATURES: found.features})


def arm_layer(front: Picture, found: Regions, side: str) -> Picture:
    """The drawing with all but a parted arm made transparent."""
    arm = found.parted[side]
    return np.dstack([front[..., :3], _largest(enlarged(arm.shown | arm.root, found.whole, front))]).astype(np.float32)


def trunk_layer(front: Picture, found: Regions) -> Picture:
    """The drawing without its parted arms. What they hid takes the nearest colour that is not ink."""
    if not found.parted:
        return front.copy()
    hidden = np.any(
        [ndimage.binary_dilation(arm.shown, iterations=3) & ~arm.root for arm in found.parted.values()], axis=0
    )
    hidden, mask = enlarged(hidden, found.whole, front), _largest(enlarged(found.body, found.whole, front))
    known = figure.silhouette(front) & ~ndimage.binary_dilation(hidden | palette.ink(front))
    filled = np.where(hidden[..., None], figure.spread(front, known if known.any() else mask), front)
    return np.dstack([filled[..., :3], mask]).astype(np.float32)


def _largest(mask: Mask) -> Mask:
    return piece_at(mask, np.array(ndimage.maximum_position(figure.depth_inside(mask))))
