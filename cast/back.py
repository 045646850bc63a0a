"""Invent the back of a drawing.

Clothes wrap round a body, so each part's back has, at each place along it, the colour of its two edges there. What
lies only in the middle of the front (a face, lapels) or only on a small patch (a badge) is left out, and so is ink.
"""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, lab
from ..core.arrays import Floats, Ints, Mask
from . import face, figure, palette, regions
from .grid import distance_to_segment
from .landmarks import ARM, SIDES, Landmarks

EDGES = 0.33  # How much of a part's half width, from the outside, tells its colour.
SURROUNDINGS = 0.06  # Of the height: how far along a part a colour must go on, unless it goes right across.
NAPE = 0.8  # How far down the face the hair behind it reaches.


def of(front: Picture, marks: Landmarks) -> Picture:
    """The figure as seen from behind."""
    found = regions.of(front, marks)
    trunk = regions.trunk_layer(front, found)
    back, mask, plain = np.zeros_like(front), figure.silhouette(trunk), ~palette.ink(trunk)
    for side in found.parted:
        arm = of_arm(regions.arm_layer(front, found, side), marks, side)[:, ::-1]
        back = np.where(arm[..., 3:] > 0, arm, back)
    own = {name: part for name, part in found.parts.items() if name.removesuffix(" arm") not in found.parted}
    parts = {name: regions.enlarged(part, np.any([*own.values()], axis=0), front) & mask for name, part in own.items()}
    parts = {name: part for name, part in parts.items() if part.any()}
    if (head := parts.pop("head", None)) is not None:
        back[head, :3] = _head(trunk, head, plain)[np.nonzero(head)[0]]
    for side in SIDES:
        if (part := parts.pop(f"{side} arm", None)) is not None:
            along = _along(part, marks, side)
            back[part, :3] = _wrapped(trunk, part, plain[part], along)[along]
    # Below the hips each side has rows of its own, since one foot or hem may be higher than the other.
    part, hips = np.any([*parts.values()], axis=0), figure.to_pixels(marks.points["hips"], front.shape)[0]
    rows = np.nonzero(part)[0]
    to_leg = [ndimage.distance_transform_edt(~parts.get(f"{side} leg", part))[part] for side in SIDES]
    along = rows + len(front) * ((rows > hips) & (to_leg[0] < to_leg[1]))
    back[part, :3] = _wrapped(trunk, part, plain[part] * _outer(part), along)[along]
    back[mask, 3] = 1
    return np.dstack([figure.spread(back, back[..., 3] > 0)[..., :3], front[..., 3]]).astype(np.float32)[:, ::-1]


def of_arm(layer: Picture, marks: Landmarks, side: str) -> Picture:
    """One parted arm as seen from behind."""
    back, part = layer.copy(), figure.silhouette(layer)
    along = _along(part, marks, side)
    back[part, :3] = _wrapped(layer, part, ~palette.ink(layer)[part], along)[along]
    return back[:, ::-1]


def _along(part: Mask, marks: Landmarks, side: str) -> Ints:
    """How many pixels along an arm's bones each of its pixels lies."""
    joints, pixels = [figure.to_pixels(marks.points[f"{side}_{joint}"], part.shape) for joint in ARM], np.argwhere(part)
    walked, stations = 0.0, []
    for start, end in pairwise(joints):
        length = max(float(np.linalg.norm(end - start)), 1e-6)
        stations.append(walked + np.clip((pixels - start) @ (end - start) / length, 0, length))
        walked += length
    bone = np.argmin([distance_to_segment(pixels, *ends) for ends in pairwise(joints)], axis=0)
    return np.asarray(np.choose(bone, stations).astype(int))


def _outer(part: Mask) -> Floats:
    """For each pixel of a part, 1 if it lies near either end of its stretch of row, and else almost nothing."""
    runs = ndimage.label(part, [[0, 0, 0], [1, 1, 1], [0, 0, 0]])[0][part]
    place = (np.arange(len(runs)) - np.searchsorted(runs, runs) + 0.5) / np.bincount(runs)[runs]
    return np.where(np.abs(2 * place - 1) > 1 - EDGES, 1, 0.02)


def _shares(picture: Picture, part: Mask, votes: Floats | Mask, stations: Ints) -> tuple[Floats, Floats]:
    """A part's main `(colours, 3)` in sRGB, and their `(stations, colours)` shares of the votes."""
    pixels = picture[part, :3]
    _, kinds = palette.main_colours(lab(pixels))
    present, kinds = np.unique(kinds, return_inverse=True)
    colours = np.array([np.median(pixels[kinds == kind], axis=0) for kind in range(len(present))])
    tally = np.zeros((stations.max() + 1, len(colours)))
    np.add.at(tally, (stations, kinds), votes + 1e-4)
    tally = ndimage.gaussian_filter1d(tally, 0.003 * len(picture), axis=0)
    return colours, tally / np.maximum(tally.sum(axis=1, keepdims=True), 1e-12)


def _wrapped(picture: Picture, part: Mask, votes: Floats | Mask, stations: Ints) -> Floats:
    """`(stations, 3)` colours along a part."""
    colours, shares = _shares(picture, part, votes, stations)
    around = ndimage.gaussian_filter1d(shares, SURROUNDINGS * len(picture), axis=0)
    return np.asarray(colours[(np.maximum(shares, 0.02) ** 1.5 * around).argmax(axis=1)])


def _head(picture: Picture, head: Mask, plain: Mask) -> Floats:
    """`(rows, 3)` colours. Hair that shows beside the face goes on behind it to the nape; a hat stays above."""
    skin, rows = face.find(picture, head).skin, np.nonzero(head)[0]
    if not skin.any():
        return _wrapped(picture, head, plain[head] * _outer(head), rows)
    tone = np.median(picture[skin, :3], axis=0)
    covered = plain & head & (np.linalg.norm(lab(picture[..., :3]) - lab(tone), axis=-1) > palette.ALIKE)
    # What has skin on both sides of it is a feature of the face.
    covered &= ~(np.maximum.accumulate(skin, axis=1) & np.maximum.accumulate(skin[:, ::-1], axis=1)[:, ::-1])
    colours = _wrapped(picture, head, covered[head] * _outer(head), rows)
    widths, face_rows = head.sum(axis=1), np.flatnonzero(skin.sum(axis=1) > 0.3 * skin.sum(axis=1).max())
    hair, nape = None, face_rows[0] + NAPE * np.ptp(face_rows)
    for row in range(len(colours)):
        if covered[row].sum() > 0.12 * widths[row]:
            hair = colours[row] if widths[row] > 0.5 * skin.sum(axis=1).max() else hair
        elif row >= face_rows[0]:
            colours[row] = tone if hair is None or row > nape else hair
    return colours
