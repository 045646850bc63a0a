"""Which camera is live when, and where the hand-held camera's operator stands."""

from collections.abc import Iterator

import numpy as np

from ...core.arrays import Floats
from ...core.findings import Finding
from ...solvers.handheld import Deck, NoPlace, Placement, place_handheld
from .. import layout
from ..book.model import Book, Camera
from .blocking import Blocking
from .movers import Figure
from .refusals import refusal

# The operator takes a new stance this often, and drifts from each to the next.
_STANCE_SECONDS = 0.5


def shots(book: Book) -> list[tuple[Camera, float]]:
    """Each cut, with the time of the next one."""
    cuts = book.each(Camera)
    return list(zip(cuts, [*(cut.at for cut in cuts[1:]), book.duration], strict=False))


def handheld_stances(blocking: Blocking, cut: Camera, until: float) -> tuple[Floats, list[Placement]]:
    """`(n,)` times, and the operator's placement at each. Raises NoPlace."""
    times = np.arange(cut.at, until + _STANCE_SECONDS, _STANCE_SECONDS)
    mover = blocking.movers[cut.aim or ""]
    height = mover.actor.profile.canvas[1].imag if isinstance(mover, Figure) else mover.piece.height
    aims = mover.place(times) * [1, 1, 0] + [0, 0, 0.6 * height]
    left, front, right, back = layout.PIT
    deck, placements = Deck.rectangle((left, right), (front, back), layout.PIT_Z), list[Placement]()
    for index, aim in enumerate(aims):
        if index and np.array_equal(aim, aims[index - 1]):
            placements.append(placements[-1])
        else:
            previous = placements[-1] if placements else None
            placements.append(place_handheld(deck, aim, (aim[0] / 2, front), cut.distance, previous=previous))
    return times, placements


def handhelds(blocking: Blocking) -> Iterator[Finding]:
    for cut, until in shots(blocking.book):
        if cut.aim:
            try:
                handheld_stances(blocking, cut, until)
            except NoPlace:
                cause = f"The operator finds no place in the pit that is {cut.distance:g} m from {cut.aim}."
                fix = "Change the distance (2.5 to 4 m suits most of the stage), or cut away sooner."
                yield refusal("handheld", blocking.book, cut, cause, fix)
