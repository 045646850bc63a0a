"""How far towards or away from the camera the body goes: no further than footing and view need.

The frames are taken in blocks, and the path is the cheapest through the table of blocks and
candidate depths. The table starts optimistic, and a cell is only measured when a path uses it,
so a move that works as asked costs one column.
"""

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.progress import Progress, Steps
from .plan import Plan
from .problem import with_height
from .segment import Segment
from .trellis import cheapest_path

_DRIFT_OF_LIMIT = 0.25
"""Feet can only drift while they swing, so the body has to be slower than the limit."""
_TRIES, _TRIES_FOR_A_DEPTH = 24, 6  # at footholds
_LONGEST_STEP_SECONDS = 1.2
_OCCLUSION_OF_LIMIT = 0.6
_COST_OF_BREAKING = 1000.0
_COST_OF_NEARLY_HIDING = 30.0
_COST_OF_DRIFTING = 2.0
_COST_OF_LEAVING_PICTURE = 1.0


def choose_depth(segment: Segment) -> Steps[Plan]:
    """Return the plan for the best path of the body."""
    depths = segment.problem.depths
    if len(depths) == 1:
        return Plan.at(segment, np.zeros(len(segment)), _TRIES)
    if (last := segment.last_depth) is not None:
        nearest = np.abs(last[:, None] - depths).argmin(axis=1)
        if not segment.blocked[np.arange(len(segment)), nearest].any():
            return Plan.at(segment, last, _TRIES)
    table = _Table(segment)
    while True:
        path = table.cheapest()
        unknown = table.cells_of(path) & ~table.known
        if not unknown.any():
            if (path == path[0]).all() and table.last and table.last[0] == path[0] and not table.last[1].trouble.any():
                return table.last[1]
            return Plan.at(segment, _smooth(np.repeat(depths[path], table.size)[: len(segment)], table.size), _TRIES)
        for block, column in zip(*np.nonzero(unknown), strict=True):
            table.measure(int(block), int(column))
            yield Progress("Choosing the depth", float(table.known.any(axis=1).mean()))


class _Table:
    """The price of each candidate depth in each block of frames."""

    def __init__(self, segment: Segment) -> None:
        depths = segment.problem.depths
        spacing = float(depths[1] - depths[0])
        self.segment = segment
        self.size = int(np.ceil(spacing / (_DRIFT_OF_LIMIT * segment.stride)))
        self.starts = np.arange(0, len(segment), self.size)
        # Of two equal depths the nearer wins: it can only have fewer things in front of it.
        self.costs = np.tile(np.abs(depths) + 0.01 * depths, (len(self.starts), 1))
        self.costs += _COST_OF_BREAKING * self._by_block(segment.blocked.astype(float))
        self.trouble = np.zeros(self.costs.shape)
        self.known: Mask = np.zeros(self.costs.shape, bool)
        self.heights: dict[int, Floats] = {}
        self.last: tuple[int, Plan] | None = None
        """The column that was laid out last: most often the only one, and the answer."""
        self.drift = _COST_OF_DRIFTING * spacing * np.where(self._standing(), np.inf, 1.0)

    def cheapest(self) -> Ints:
        """Return the cheapest column of each block, `(blocks,)`, by what is known so far."""
        columns = np.arange(self.costs.shape[1])
        apart = np.abs(columns[:, None] - columns)
        # On the way between two depths, the body is at both in both blocks.
        crossing = self.trouble[:-1, None, :] + self.trouble[1:, :, None]
        drifting = self.drift[:, None, None] + crossing
        changes = np.where(apart == 0, 0.0, np.where(apart == 1, drifting, np.inf))
        return cheapest_path(list(self.costs + self.trouble), list(changes))

    def cells_of(self, path: Ints) -> Mask:
        """Mark the cells that a path passes through, `(blocks, depths)`."""
        cells = np.zeros_like(self.known)
        blocks = np.arange(len(path))
        cells[blocks, path] = cells[blocks[:-1], path[1:]] = cells[blocks[1:], path[:-1]] = True
        return cells

    def measure(self, block: int, column: int) -> None:
        """Price one cell, and the footing of its whole column if that is still unknown."""
        if column not in self.heights:
            self._measure_footing(column)
        segment = self.segment
        shift = segment.shift_at(segment.problem.depths[column])
        frames = np.arange(len(segment))[self.starts[block] :][: self.size]
        offsets = with_height(np.tile(shift, (len(frames), 1)), self.heights[column][frames])
        hidden, outside = segment.sight_change(frames, offsets)
        limit = segment.most_hidden
        self.trouble[block, column] += _COST_OF_BREAKING * hidden * (hidden > limit)
        if segment.problem.depths[column]:  # a depth of our own choosing should leave a margin, and stay in the picture
            self.costs[block, column] += _COST_OF_NEARLY_HIDING * max(hidden - _OCCLUSION_OF_LIMIT * limit, 0.0)
            self.costs[block, column] += _COST_OF_LEAVING_PICTURE * outside
        self.known[block, column] = True

    def _measure_footing(self, column: int) -> None:
        segment = self.segment
        plan = Plan.at(segment, np.full(len(segment), segment.problem.depths[column]), _TRIES_FOR_A_DEPTH)
        no_ground = (segment.support & np.isnan(segment.targets(plan.lifts))).any(axis=1)
        trouble = plan.trouble + 0.05 * (plan.trouble > 0) + 10.0 * no_ground + plan.rests.lost()
        self.trouble[:, column] += _COST_OF_BREAKING * self._by_block(trouble)
        self.heights[column], self.last = plan.demand.paths[:, 0], (column, plan)

    def _standing(self) -> Mask:
        """Say between which blocks, `(blocks - 1,)`, a foot stands too long for the body to drift."""
        segment = self.segment
        standing = np.zeros(len(segment))
        for spans in segment.stances:
            for span in spans:
                standing[span] += segment.lengths[span].sum() > _LONGEST_STEP_SECONDS * segment.problem.brief.fps
        blocks = self._by_block(standing) > 0
        return blocks[:-1] | blocks[1:]

    def _by_block(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.starts, axis=0)


def _smooth(stairs: Floats, size: int) -> Floats:
    """Turn the steps between blocks of `size` frames into slopes with rounded corners."""
    for width in (size, max(size // 2, 1)):
        padded = np.pad(stairs, (width // 2, (width - 1) // 2), mode="edge")
        stairs = np.convolve(padded, np.full(width, 1 / width), mode="valid")
    return stairs
