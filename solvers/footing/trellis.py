"""The cheapest way through a row of choices."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Ints


def cheapest_path(costs: Sequence[Floats], changes: Sequence[Floats]) -> Ints:
    """Pick one option at each stop, `(stops,)`, by dynamic programming.

    `costs[i]`, `(options,)`, prices the options at stop `i`, and `changes[i]`,
    `(options, next options)`, the ways on to the next.
    """
    total = costs[0]
    origins = []
    for cost, change in zip(costs[1:], changes, strict=True):
        ways = total[:, None] + change
        origins.append(ways.argmin(axis=0))
        total = ways.min(axis=0) + cost
    path = [int(total.argmin())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return np.array(path[::-1])
