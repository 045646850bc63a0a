"""Part what the drawing shows touching: arms from the trunk, and one leg from the other.

Points are rows and columns.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from ..checks.identity import Picture, lab
from ..core.arrays import Floats, Mask
from . import figure, palette
from .arms import Ribbons
from .grid import SIDES, Grid, distance_to_segment, piece_at

BARRIER = 5.0  # ΔE76 between neighbours at which little passes from one to the other.
SWERVE = 0.2  # The cost of a step aside between the legs, where a step through flesh costs 1.
DRAWN_SHARE = 0.6  # How much of the cut between an arm and the body must run along something drawn.


@dataclass(frozen=True)
class Arm:
    """What the drawing shows of an arm, and its `root`: the ball of the shoulder, which the trunk has too."""

    shown: Mask
    root: Mask
    radius: float
    follows_lines: bool


def part_arm(picture: Picture, ribbons: Ribbons, joints: list[Floats]) -> Arm:
    """Pixels near the bones vote for the arm and those farther off for the body. Votes spread, but not over lines."""
    mask = figure.silhouette(picture)
    grid, (shoulder, elbow, wrist, _) = Grid(mask), joints
    upper, lower = ribbons.radius(shoulder + 0.35 * (elbow - shoulder), elbow), ribbons.radius(elbow, wrist)
    radii = (upper, lower, lower)
    away = np.array([distance_to_segment(grid.pixels, *ends) for ends in pairwise(joints)]) / np.array(radii)[:, None]
    arm = np.minimum(away[0], away[1])
    for_arm = np.maximum(arm < 0.7, 0.3 * (away[2] < 0.7))
    for_body = np.clip(np.minimum(arm - 1.15, (away[2] - 1.4) / 2), 0, 1)
    votes = (for_arm + for_body + 0.01) / upper**2 * 2
    colours, links = lab(picture[mask, :3]), grid.links(SIDES).tocoo()
    contrast = np.linalg.norm(colours[links.row] - colours[links.col], axis=1)
    links.data = np.exp(-np.square(contrast / BARRIER)) + 0.002
    system = sparse.diags(np.ravel(links.sum(axis=1)) + votes) - links
    chosen = grid.image(spsolve(system.tocsc(), votes * for_arm / (for_arm + for_body + 0.01))) > 0.5
    lines = np.zeros(len(colours))
    np.maximum.at(lines, links.row, contrast)
    flat = mask & (grid.image(lines) <= BARRIER)
    chosen |= _rest_of_hand(flat, chosen, joints)
    # The line round an arm is the arm's, and so are scraps that only it holds to the body, such as a thumb.
    ink = palette.ink(picture)
    flesh = ndimage.binary_opening(chosen, figure.TOUCHING) | (chosen & ~ink)
    chosen = flesh | (ndimage.binary_dilation(flesh, iterations=2) & ink)
    near = chosen | (grid.image(away.min(axis=0)) < 3.5)
    core = ndimage.binary_opening(mask & ~chosen, iterations=2)
    pieces, _ = ndimage.label(core)
    body = ndimage.binary_dilation(np.isin(pieces, pieces[core & ~near]), figure.TOUCHING, iterations=2) & ~chosen
    shown = piece_at(mask & ~body & near, elbow)
    root = grid.image(np.linalg.norm(grid.pixels - shoulder, axis=1) < 1.25 * upper) > 0
    cut = shown[mask][links.row] & ~shown[mask][links.col]
    cut &= np.linalg.norm(grid.pixels[links.row] - shoulder, axis=1) > 0.55 * np.linalg.norm(elbow - shoulder)
    drawn = ndimage.maximum_filter(mask & ~flat, 5)[mask][links.row[cut]]
    # Where only a hand touches, the cut is too short to harm, drawn or not.
    return Arm(shown, root, upper, bool((~drawn).sum() <= max((1 - DRAWN_SHARE) * len(drawn), 6 * lower)))


def _rest_of_hand(flat: Mask, chosen: Mask, joints: list[Floats]) -> Mask:
    """The patches of flat colour that go on from the arm with no line between, and end within a hand's length."""
    *_, wrist, tip = joints
    patches, _ = ndimage.label(flat & ~chosen)
    beyond = np.linalg.norm(np.moveaxis(np.indices(flat.shape), 0, -1) - tip, axis=-1) > 1.2 * np.linalg.norm(
        tip - wrist
    )
    return np.isin(patches, np.setdiff1d(patches[ndimage.binary_dilation(flat & chosen)], [0, *patches[beyond]]))


def behind(mask: Mask, arms: list[Arm]) -> Mask:
    """The silhouette without these arms. The trunk's outline is carried on where they hid it."""
    body = mask.copy()
    for arm in arms:
        body &= ~arm.shown | arm.root
    for arm in arms:
        body |= figure.closed(body, round(3 * arm.radius)) & arm.shown
    pieces, _ = ndimage.label(body, figure.TOUCHING)
    return np.asarray(pieces == np.bincount(pieces[body]).argmax())


def between_legs(mask: Mask, lines: Mask, highest: int, columns: slice) -> Mask:
    """The gap or the drawn line that runs up from between the feet, as far as it goes. It is one pixel wide."""
    rows, flesh = len(mask), mask & ~lines
    flanked = np.maximum.accumulate(flesh, axis=1) & np.maximum.accumulate(flesh[:, ::-1], axis=1)[:, ::-1]
    cost = (flesh + 0.25 * (mask & lines) + 0.1 * ndimage.binary_dilation(mask, iterations=2) + ~flanked)[
        highest:, columns
    ]
    cost += np.square(np.linspace(-1, 1, cost.shape[1])) * 0.2
    cost[-rows // 20 :] *= 0.3  # One foot may stand lower, or overlap the other.
    total = cost.copy()
    for row in range(len(cost) - 2, -1, -1):
        total[row] += np.minimum(total[row + 1], ndimage.minimum_filter1d(total[row + 1], 3) + SWERVE)
    # It ends where going on would cost more than it gains.
    top = int((total.min(axis=1) - 0.6 * np.arange(len(cost), 0, -1)).argmin())
    line, column = np.zeros_like(mask), int(total[top].argmin())
    for row in range(top, len(cost)) if len(cost) - top > 0.06 * rows else ():
        options = np.arange(max(column - 1, 0), min(column + 2, cost.shape[1]))
        before, column = column, int(options[(total[row, options] + SWERVE * (options != column)).argmin()])
        line[highest + row, columns][min(before, column) : max(before, column) + 1] = True
    return line
