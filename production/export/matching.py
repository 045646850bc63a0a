"""Pair the pieces of a version with those of its import, and measure how far apart they lie.

Both formats change names, and USD's differ between Blenders. So pieces are paired by where they are.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.spatial import KDTree

from ...checks.replay import widest_distance
from ...core.arrays import Floats
from ...scene.shapes import transformed
from .messages import Compared, Match
from .pieces import Piece

_LANDMARKS = 8  # points of a piece by which its partner is found; then all its points are compared
_FAR = 1e12


class Comparison:
    """Follows both through the shot."""

    def __init__(self) -> None:
        self._matches: dict[str, Match] = defaultdict(Match)
        self._strays: dict[str, float] = {}

    def see(self, time: float, rendered: Iterable[Piece], imported: Iterable[Piece]) -> None:
        builds: dict[object, tuple[list[Piece], list[Piece]]] = defaultdict(lambda: ([], []))
        for side, pieces in enumerate((rendered, imported)):
            for piece in pieces:
                builds[piece.type, len(piece.local), piece.divisions][side].append(piece)
        for ours, theirs in builds.values():
            partners = dict(_pairs(ours, theirs))
            for row, piece in enumerate(ours):
                self._measure(time, piece, theirs[partners[row]] if row in partners else None)
            for row in {*range(len(theirs))} - {*partners.values()}:
                self._strays.setdefault(theirs[row].subject, time)

    def result(self) -> Compared:
        return Compared(dict(self._matches), self._strays)

    def _measure(self, time: float, piece: Piece, partner: Piece | None) -> None:
        match = self._matches[piece.subject]
        if partner is None:
            match.missing_at = time if match.missing_at is None else match.missing_at
            return
        apart = float(widest_distance(piece.points[None], partner.points[None])[0])
        if match.worst_at is None or apart > match.apart:
            match.apart, match.worst_at = apart, time


def _pairs(ours: list[Piece], theirs: list[Piece]) -> Iterator[tuple[int, int]]:
    """Rows of both, each used once. The nearest come first, so that a wrong piece takes no sound one's partner."""
    if not theirs or not ours:
        return
    here, there = _landmarks(ours), _landmarks(theirs)
    tree, free = KDTree(there), np.ones(len(theirs), bool)
    distances, nearest = tree.query(here)
    waiting = []
    for row in np.argsort(distances).tolist():
        # Copies that lie on top of each other all find the same one first.
        rivals = [nearest[row]] if free[nearest[row]] else tree.query_ball_point(here[row], 2 * distances[row] + 1e-6)
        if (other := next((each for each in rivals if free[each]), None)) is None:
            waiting.append(row)
        else:
            free[other] = False
            yield row, int(other)
    for row in waiting[: free.sum()]:
        others = np.flatnonzero(free)
        free[other := others[np.linalg.norm(there[others] - here[row], axis=1).argmin()]] = False
        yield row, int(other)


def _landmarks(pieces: list[Piece]) -> Floats:
    rows = np.linspace(0, len(pieces[0].local) - 1, _LANDMARKS).astype(int)
    places = [transformed(each.local[rows].astype(float), each.matrix).ravel() for each in pieces]
    return np.nan_to_num(places, nan=_FAR, posinf=_FAR, neginf=-_FAR)
