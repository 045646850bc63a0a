"""The shortest rounded way across a floor, past rectangular obstacles.

A box is (left, front, right, back) on the floor; a path is (points, 2).
"""

import itertools

import numpy as np

from ..core.arrays import Floats, Mask

CORNER_ROOM = 0.06
LONGEST_FILLET = 0.45
FILLET_POINTS = 17


def grown(boxes: Floats, walker: Floats, clearance: float) -> Floats:
    """Return the (n, 4) boxes that a walker's origin must avoid, given its own (4,) box about that origin."""
    return np.asarray(boxes - walker[[2, 3, 0, 1]] + clearance * np.array([-1, -1, 1, 1]))


def inside(point: Floats, boxes: Floats) -> Mask:
    """Tell, for each of (n, 4) boxes, whether it holds a (2,) point."""
    return np.asarray(np.all((boxes[:, :2] < point) & (point < boxes[:, 2:]), axis=1))


def find_route(stops: Floats, boxes: Floats, floor: Floats) -> Floats | None:
    """Return a path by way of (stops, 2) that stays on the floor and out of (n, 4) boxes, or None."""
    corners = [stops[0]]
    for start, goal in itertools.pairwise(stops):
        leg = _shortest(start, goal, boxes, floor)
        if leg is None:
            return None
        corners.extend(leg[1:])
    return rounded(np.array(corners), boxes)


def rounded(corners: Floats, boxes: Floats) -> Floats:
    """Return the path along (n, 2) corners, each rounded as widely as the boxes allow."""
    corners = corners[np.r_[True, np.linalg.norm(np.diff(corners, axis=0), axis=1) > 0]]
    fillets = [_fillet(corners[i - 1 : i + 2], boxes) for i in range(1, len(corners) - 1)]
    return np.vstack([corners[:1], *fillets, corners[-1:]])


def distances(path: Floats) -> Floats:
    """Return the (points,) distance along a path to each of its points."""
    return np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))])


def along(path: Floats, share: Floats) -> Floats:
    """Return the (n, 2) places at (n,) shares of a path's length."""
    reached = distances(path)
    return np.stack([np.interp(share * reached[-1], reached, axis) for axis in path.T], axis=-1)


def _crosses(starts: Floats, ends: Floats, boxes: Floats) -> Mask:
    """Tell which (..., 2) segments enter any box, by clipping each against both pairs of sides."""
    step = (ends - starts)[..., None, :]
    step = np.where(step == 0, 1e-15, step)
    near, far = ((sides - starts[..., None, :]) / step for sides in (boxes[:, :2], boxes[:, 2:]))
    enters = np.maximum(np.minimum(near, far).max(axis=-1), 0)
    leaves = np.minimum(np.maximum(near, far).min(axis=-1), 1)
    return np.asarray(np.any(enters < leaves, axis=-1))


def _shortest(start: Floats, goal: Floats, boxes: Floats, floor: Floats) -> Floats | None:
    """Run Dijkstra's search over the boxes' corners that see one another."""
    if not _crosses(start, goal, boxes):
        return np.array([start, goal])
    corners = grown(boxes, np.zeros(4), CORNER_ROOM)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 2)
    corners = corners[np.all((floor[:2] <= corners) & (corners <= floor[2:]), axis=1)]
    nodes = np.vstack([start, goal, corners])
    length = np.linalg.norm(nodes[:, None] - nodes, axis=-1)
    length[_crosses(nodes[:, None], nodes[None], boxes)] = np.inf
    best = np.r_[0.0, np.full(len(nodes) - 1, np.inf)]
    came_from = np.zeros(len(nodes), dtype=int)
    waiting = set(range(len(nodes)))
    while 1 in waiting:
        node = min(waiting, key=best.__getitem__)
        waiting.remove(node)
        came_from[best[node] + length[node] < best] = node
        best = np.minimum(best, best[node] + length[node])
    if np.isinf(best[1]):
        return None
    order = [1]
    while order[-1]:
        order.append(int(came_from[order[-1]]))
    return nodes[order[::-1]]


def _fillet(corner: Floats, boxes: Floats) -> Floats:
    """Replace the middle of (3, 2) points by the widest parabola that enters no box."""
    legs = corner[[0, 2]] - corner[1]
    lengths = np.linalg.norm(legs, axis=1, keepdims=True)
    share = np.linspace(0, 1, FILLET_POINTS)[:, None]
    widest = min(LONGEST_FILLET, float(lengths.min()) / 2)
    for size in widest * 0.7 ** np.arange(8):
        before, after = legs / lengths * size
        curve = corner[1] + (1 - share) ** 2 * before + share**2 * after
        if not _crosses(curve[:-1], curve[1:], boxes).any():
            return np.asarray(curve)
    return corner[1:2]
