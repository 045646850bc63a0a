"""Find the joints of a standing figure in its front silhouette."""

from dataclasses import dataclass, field

import numpy as np
from scipy import ndimage

from ..checks.identity import Picture, delta_e76
from ..core.arrays import Floats, Mask
from ..core.errors import BadInput
from . import arms, face, figure, layers, palette
from .grid import Grid, piece_at

Point = Floats
ROWS = 256
SIDES = {"left": 1, "right": -1}  # The figure's own left is on the right of the picture.
ARM = ("shoulder", "elbow", "wrist", "fingertip")
EYES = ("left_eye", "right_eye")
JOINTS = ("neck", "hips", *(f"{side}_{joint}" for side in SIDES for joint in (*ARM, "hip", "knee", "ankle")))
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

    @property
    def is_whole(self) -> bool:
        return all(name in self.points for name in JOINTS)


def find(front: Picture, declared: Landmarks, *, part_arms: bool = True) -> Landmarks:
    """Every landmark of a cut-out; the eyes only if they are drawn. What is `declared` is taken as it is.

    Without `part_arms`, an arm that touches the body is left still.
    """
    picture = small(front)
    mask, known = figure.silhouette(picture), declared.points
    given = {name: figure.to_pixels(point, mask.shape) for name, point in known.items()}
    middle = float(np.median(np.nonzero(mask[ROWS // 5 : ROWS * 3 // 5])[1]))
    neck, seen = (given["neck"], True) if "neck" in given else _neck(mask, middle)
    points = {"neck": neck, **_legs(picture, mask, neck, middle)} | given
    head = face.find(
        front, head_of(figure.silhouette(front), figure.to_pixels(figure.to_units(neck, mask.shape), front.shape))
    )
    skin = delta_e76(picture[..., :3], np.median(front[head.skin, :3], axis=0)) < palette.ALIKE
    ribbons, parted, still = arms.Ribbons(picture), [], set(declared.still_arms)
    for side, sign in SIDES.items():
        names = [f"{side}_{joint}" for joint in ARM]
        free = _free_arm(mask, points, side)
        is_free = free is not None and arms.is_clear(mask, free, neck)
        found = free if is_free else arms.follow(ribbons, neck, sign, skin & mask)
        guess = found or free or _arm_at_side(mask, points, side)
        joints = [given.get(name, point) for name, point in zip(names, guess, strict=True)]
        is_declared = names[-1] in given
        if found is None and not is_declared:
            still.add(side)
        elif side not in still and not arms.is_clear(mask, joints, neck):
            arm = layers.part_arm(picture, ribbons, joints)
            if part_arms and arm.shown.any() and (arm.follows_lines or is_declared):
                parted.append(arm)
                joints[-1] = given.get(names[-1], _farthest(arm.shown, joints))
            else:
                still.add(side)
        points |= dict(zip(names, joints, strict=True))
    if parted:
        body = layers.behind(mask, parted)
        points |= _legs(picture, body, neck, float(np.median(np.nonzero(body[ROWS // 5 : ROWS * 3 // 5])[1])))
    placed = {name: figure.to_units(point, mask.shape) for name, point in points.items()}
    if head.eyes is not None:
        placed |= dict(zip(EYES, figure.to_units(head.eyes, front.shape), strict=True))
    return Landmarks(placed | known, tuple(sorted(still)), () if seen else ("neck",))


def small(front: Picture) -> Picture:
    """The cut-out at the size at which it is read. Thin strands are kept, so that it stays in one piece."""
    picture = figure.resized(front, ROWS)
    return np.dstack([picture[..., :3], picture[..., 3] > 0.3]).astype(np.float32)


def _farthest(arm: Mask, joints: list[Point]) -> Point:
    """The end of the hand, as far as it was parted from the body."""
    *_, wrist, tip = joints
    pixels = np.argwhere(arm)
    near = np.linalg.norm(pixels - tip, axis=1) < np.linalg.norm(tip - wrist)
    return np.asarray(pixels[near][(pixels[near] @ (tip - wrist)).argmax()], dtype=float) if near.any() else tip


def _runs(mask: Mask, middle: float) -> Floats:
    return np.array([_run(row, middle) for row in mask])


def _neck(mask: Mask, middle: float) -> tuple[Point, bool]:
    """The neck, and whether it was seen."""
    below_head = np.arange(ROWS)[:, None] > 0.2 * ROWS
    runs = _runs(mask | (ndimage.binary_fill_holes(mask) & below_head), middle)
    widths = runs[:, 1] - runs[:, 0] + 1.0
    # A waist is a pinch too, but one that has arms beside it.
    beside = mask.sum(axis=1) - widths > 0.25 * widths
    row, seen = _neck_row(widths, beside, lowest=0.5)
    # Under long hair it gives itself away otherwise: a tall, thin "head" that is as wide as all below it.
    head = head_of(mask, np.array([row, runs[row].mean()]))
    head_width = 2 * figure.depth_inside(head).max()
    if row > max(0.3 * ROWS, head_width / 0.56) and head.any(axis=0).sum() > 0.8 * widths[row:].max():
        row, seen = _neck_row(widths, beside, lowest=0.3)
    return np.array([row, runs[row].mean()]), seen


def head_of(mask: Mask, neck: Point) -> Mask:
    """The part of the silhouette that stands on the neck (a row and column). Raised arms are not part of it."""
    above = mask.copy()
    above[max(1, round(neck[0])) :] = False
    return piece_at(above, neck)


def _run(row: Mask, column: float) -> tuple[float, float]:
    """The first and last column of the stretch of figure nearest `column`."""
    stretches = np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2) - [0, 1]
    if not len(stretches):
        return column, column
    first, last = stretches[np.maximum(stretches[:, 0] - column, column - stretches[:, 1]).argmin()]
    return float(first), float(last)


def _neck_row(widths: Floats, beside: Mask, lowest: float) -> tuple[int, bool]:
    """The narrowest place between a head and shoulders; when hair or a hood hides it, where the shoulders start."""
    widths = ndimage.gaussian_filter1d(widths, 1)
    rows = np.arange(ROWS // 14, int(ROWS * lowest))
    head = np.maximum.accumulate(widths)[rows]
    shoulders = np.array([widths[row : row + ROWS // 5].max() for row in rows])
    pinch = np.minimum(head, shoulders) / widths[rows]
    may_be_a_waist = (rows > 0.3 * ROWS) & ((pinch < 1.8) | (head > 1.9 * rows))
    may_be_a_waist |= (rows > 0.22 * ROWS) & beside[rows] & (pinch < 2.2)
    # A large head is about as tall as it is wide, less any curl or aerial, and has wider shoulders or arms below it.
    tall = np.array([(widths[:row] > width / 4).sum() for row, width in zip(rows, head, strict=True)])
    may_be_a_waist &= ~((np.abs(np.log(tall / head)) < 0.3) & (pinch > 1.5) & (shoulders > 1.5 * head))
    score = np.log(pinch) * np.exp(-np.square(rows / ROWS / 0.25 - 0.8))
    too_small_a_head = widths.cumsum()[rows] < 0.025 * widths.sum()
    score[may_be_a_waist | too_small_a_head] = 0
    if score.max() > 0.08:
        row = int(rows[score.argmax()])
        while row < rows[-1] and widths[row + 1] < widths[row] - 0.1:
            row += 1
        return row, True
    rows = rows[(rows > 0.12 * ROWS) & (rows < 0.36 * ROWS)]
    return int(rows[(widths[rows + ROWS // 20] / widths[rows]).argmax()]), False


def leg_gap(picture: Picture, mask: Mask, neck: Point) -> Mask:
    """The line that parts the legs."""
    body = ROWS - neck[0]
    shins = np.flatnonzero(mask[round(ROWS - 0.35 * body) :].any(axis=0))
    lines = palette.ink(picture)
    lines[: round(neck[0] + 0.43 * body)] = False  # A line that goes higher is a coat's or a zip's.
    return layers.between_legs(mask, lines, round(neck[0] + 0.4 * body), slice(shins[0], shins[-1] + 1))


def _legs(picture: Picture, mask: Mask, neck: Point, middle: float) -> dict[str, Point]:
    body, runs, gap = ROWS - neck[0], _runs(mask, middle), leg_gap(picture, mask, neck)
    feet = np.flatnonzero(mask[round(ROWS - 0.12 * body) :].any(axis=0))
    waist = round(neck[0] + 0.3 * body)
    columns, parted = np.arange(mask.shape[1]), gap.any(axis=1)
    course = [(waist, middle), *(np.argwhere(gap) if parted.any() else [(ROWS, (feet[0] + feet[-1]) / 2)])]
    divide = np.interp(np.arange(ROWS), *np.transpose(course))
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


def _free_arm(mask: Mask, points: dict[str, Point], side: str) -> list[Point] | None:
    """The joints of the limb that reaches farthest from the upper trunk, or None if nothing reaches far enough."""
    grid, neck, hips = Grid(mask), points["neck"], points["hips"]
    core = [np.flatnonzero(head_of(mask, neck)[mask]), grid.along(neck, hips)]
    core += [grid.along(points[f"{leg}_hip"], points[f"{leg}_ankle"]) for leg in SIDES]
    reach, root = grid.distances(np.concatenate(core))
    outward = SIDES[side] * (grid.pixels[:, 1] - neck[1])
    from_chest = (root >= 0) & (grid.pixels[root, 0] < neck[0] + 0.7 * (hips[0] - neck[0]))
    reach = np.where(from_chest & (outward > 0), reach, 0)
    half_trunk = _half_trunk(_runs(mask, hips[1]), neck[0], hips[0])
    if reach.max() < half_trunk + 0.15 * (ROWS - neck[0]):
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
