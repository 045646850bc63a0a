"""Find the joints of a standing figure in its front silhouette."""

from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture
from ..core.arrays import Floats, Mask
from ..core.errors import BadInput
from . import figure
from .grid import Grid

Point = Floats
ROWS = 256
SIDES = {"left": 1, "right": -1}  # The figure's own left is on the right of the picture.
ARM = ("shoulder", "elbow", "wrist", "fingertip")
ARM_SHARES = (0.0, 0.41, 0.77, 1.0)


@dataclass(frozen=True)
class Landmarks:
    """Named points as x and z in figure units.

    `guessed` names those that the picture did not show. `still_arms` are the sides whose arm is one with the trunk:
    its bones move no skin, because they would tear it.
    """

    points: dict[str, Point] = field(default_factory=dict)
    still_arms: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()


def find(front: Picture, declared: Landmarks) -> Landmarks:
    """The neck, hips and limb joints of a cut-out. What is `declared` is taken as it is."""
    mask = figure.resized(front, ROWS)[..., 3] > 0.3
    marks = _find(mask, declared, lowest_neck=0.5)
    neck = figure.to_pixels(marks.points["neck"], mask.shape)
    # Under long hair the waist is the best pinch. It gives itself away: a tall, thin "head" that has the arms.
    head_width = 2 * figure.depth_inside(head_of(mask, neck)).max()
    if len(marks.still_arms) == 2 and neck[0] > max(0.3 * ROWS, head_width / 0.56):
        higher = _find(mask, declared, lowest_neck=0.3)
        return marks if higher.still_arms == marks.still_arms else higher
    return marks


def _find(mask: Mask, declared: Landmarks, lowest_neck: float) -> Landmarks:
    known, still = declared.points, set(declared.still_arms)
    given = {name: figure.to_pixels(point, mask.shape) for name, point in known.items()}
    middle = float(np.median(np.nonzero(mask[ROWS // 5 : ROWS * 3 // 5])[1]))
    runs = np.array([_run(row, middle) for row in mask])
    neck_row, seen = _neck_row(runs[:, 1] - runs[:, 0] + 1.0, lowest_neck)
    neck = given.get("neck", np.array([neck_row, runs[neck_row].mean()]))
    points = {"neck": neck, **_legs(mask, runs, neck, middle)} | given
    for side in SIDES:
        arm = _free_arm(mask, runs, points, side)
        if arm is None:
            arm = _arm_at_side(mask, points, side)
            if f"{side}_fingertip" not in known:
                still.add(side)
        points |= {f"{side}_{joint}": point for joint, point in zip(ARM, arm, strict=True)}
    found = {name: figure.to_units(point, mask.shape) for name, point in points.items()}
    return Landmarks(found | known, tuple(sorted(still)), () if seen or "neck" in known else ("neck",))


def head_of(mask: Mask, neck: Point) -> Mask:
    """The part of the silhouette that stands on the neck (a row and column). Raised arms are not part of it."""
    above = mask.copy()
    above[max(1, round(neck[0])) :] = False
    return piece_at(above, neck)


def piece_at(mask: Mask, pixel: Point) -> Mask:
    """The connected piece of a mask nearest to a row and column."""
    pieces, _ = ndimage.label(mask, figure.TOUCHING)
    return np.asarray(pieces == pieces[mask][Grid(mask).nearest(pixel)])


def _run(row: Mask, column: float) -> tuple[float, float]:
    """The first and last column of the stretch of figure nearest `column`."""
    stretches = np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2) - [0, 1]
    if not len(stretches):
        return column, column
    first, last = stretches[np.maximum(stretches[:, 0] - column, column - stretches[:, 1]).argmin()]
    return float(first), float(last)


def _neck_row(widths: Floats, lowest: float) -> tuple[int, bool]:
    """The narrowest place between a head and shoulders; when hair or a hood hides it, where the shoulders start."""
    widths = ndimage.gaussian_filter1d(widths, 1)
    rows = np.arange(ROWS // 14, int(ROWS * lowest))
    head = np.maximum.accumulate(widths)[rows]
    shoulders = np.array([widths[row : row + ROWS // 5].max() for row in rows])
    pinch = np.minimum(head, shoulders) / widths[rows]
    may_be_a_waist = (rows > 0.3 * ROWS) & ((pinch < 1.8) | (head > 1.9 * rows))
    score = np.log(pinch) * np.exp(-np.square(rows / ROWS / 0.25 - 0.8))
    too_small_a_head = widths.cumsum()[rows] < 0.025 * widths.sum()
    score[may_be_a_waist | too_small_a_head] = 0
    if score.max() > 0.08:
        return int(rows[score.argmax()]), True
    rows = rows[(rows > 0.12 * ROWS) & (rows < 0.36 * ROWS)]
    return int(rows[(widths[rows + ROWS // 20] / widths[rows]).argmax()]), False


def _legs(mask: Mask, runs: Floats, neck: Point, middle: float) -> dict[str, Point]:
    body = ROWS - neck[0]
    feet = np.flatnonzero(mask[round(ROWS - 0.12 * body) :].any(axis=0))
    waist = round(neck[0] + 0.3 * body)
    divide = np.interp(np.arange(ROWS), [waist, ROWS], [middle, (feet[0] + feet[-1]) / 2])
    columns = np.arange(mask.shape[1])
    parted = (~mask & (np.abs(columns - divide[:, None]) < 0.015 * ROWS)).any(axis=1)
    parted[: round(neck[0] + 0.38 * body)] = False
    crotch = parted.argmax() if parted.any() else ROWS - 0.47 * body
    widths = np.diff(runs[waist : max(int(crotch), waist + 1)]) + 0.05 * ROWS
    flared = widths.max() > 1.25 * widths.min()  # Under a skirt the gap starts far below the hips.
    hips = round(min(crotch - 0.07 * body, neck[0] + (0.47 if flared else 0.62) * body))
    points = {"hips": np.array([hips, divide[hips]])}
    for side, sign in SIDES.items():
        leg = mask & (sign * (columns - divide[:, None]) > 0)
        sole = np.flatnonzero(leg.any(axis=1)).max(initial=0)
        if sole < hips + 0.2 * body:
            raise BadInput(f"The figure has no {side} leg to stand on. Draw it whole, upright and from the front.")
        row = round(sole - 0.13 * (sole - hips))
        ankle = np.array([row, np.mean(_run(leg[row], divide[row]))])
        hip = points["hips"] + [0, sign * _half_trunk(runs, neck[0], hips) * 0.55]
        knee = (hip + ankle) / 2
        if parted[row := round(knee[0])]:
            knee[1] = np.mean(_run(leg[row], knee[1]))
        points |= {f"{side}_hip": hip, f"{side}_knee": knee, f"{side}_ankle": ankle}
    return points


def _half_trunk(runs: Floats, neck: float, hips: float) -> float:
    """Half the trunk's width, taken below the armpits."""
    first, last = sorted((round(neck + 0.4 * (hips - neck)), round(hips)))
    return float(np.quantile(np.diff(runs[first : last + 1]), 0.25)) / 2 + 0.5


def _free_arm(mask: Mask, runs: Floats, points: dict[str, Point], side: str) -> list[Point] | None:
    """The joints of the limb that reaches farthest from the upper trunk, or None if nothing reaches far enough."""
    grid, neck, hips = Grid(mask), points["neck"], points["hips"]
    core = [np.flatnonzero(head_of(mask, neck)[mask]), grid.along(neck, hips)]
    core += [grid.along(points[f"{leg}_hip"], points[f"{leg}_ankle"]) for leg in SIDES]
    reach, root = grid.distances(np.concatenate(core))
    outward = SIDES[side] * (grid.pixels[:, 1] - neck[1])
    from_chest = (root >= 0) & (grid.pixels[root, 0] < neck[0] + 0.7 * (hips[0] - neck[0]))
    reach = np.where(from_chest & (outward > 0), reach, 0)
    half_trunk = _half_trunk(runs, neck[0], hips[0])
    if reach.max() < half_trunk + 0.2 * (ROWS - neck[0]):
        return None
    chest = grid.nearest(neck + 0.18 * (hips - neck))
    path = grid.middle_path(chest, int(reach.argmax()), figure.depth_inside(mask)[mask])
    path = path[np.argmax(SIDES[side] * (path[:, 1] - neck[1]) >= 0.95 * half_trunk) :]
    walked = np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1).cumsum()
    return [path[np.searchsorted(walked, share * walked[-1])] for share in ARM_SHARES]


def _arm_at_side(mask: Mask, points: dict[str, Point], side: str) -> list[Point]:
    """An arm hanging just inside the silhouette's edge."""
    neck, hips = points["neck"], points["hips"]
    joints = []
    for share in ARM_SHARES:
        row = min(ROWS - 1, round(neck[0] + (0.2 + 0.95 * share) * (hips[0] - neck[0])))
        edge = _run(mask[row], neck[1])[SIDES[side] > 0]
        joints.append(np.array([row, neck[1] + 0.8 * (edge - neck[1])]))
    return joints
