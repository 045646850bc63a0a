"""Which camera is live when, and where the hand-held camera's operator stands."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats
from ...core.findings import Finding
from ...solvers.handheld import Deck, NoPlace, Placement, place_handheld
from .. import layout
from ..book.cues import Camera, Framing, Pan, Push
from ..book.model import Book
from .blocking import Blocking
from .channels import through
from .movers import Figure
from .refusals import refusal

# The operator takes a new stance this often, and drifts from each to the next.
_STANCE_SECONDS = 0.5
_SWAY_RADIANS = 0.004
# Between shots the operator waits here, where no other camera looks.
WAITING = (2.6, -5.4, layout.PIT_Z)


@dataclass(frozen=True)
class Shot:
    """From a cut to the next, with the pushes and pans that start in it."""

    cut: Camera
    until: float
    moves: tuple[Push | Pan, ...]

    @property
    def rows(self) -> slice:
        """Its part of an array with a row for each frame."""
        return slice(layout.frame_at(self.cut.at) - 1, layout.frame_at(self.until) - 1)


def shots(book: Book) -> list[Shot]:
    """A play opens on the house camera."""
    cuts = [Camera(at=0, line=0, act_start=0, camera="house", distance=0), *book.each(Camera)]
    moves = [cue for cue in book.each(Framing) if isinstance(cue, Push | Pan)]
    ends = [*(cut.at for cut in cuts[1:]), book.duration]
    return [
        Shot(cut, until, tuple(move for move in moves if cut.at <= move.at < until))
        for cut, until in zip(cuts, ends, strict=True)
        if cut.at < until
    ]


def aims_at(blocking: Blocking, name: str, times: Floats) -> Floats:
    """`(n, 3)`: where a camera that follows a puppet or scenery looks."""
    mover = blocking.movers[name]
    height = mover.actor.profile.canvas[1].imag if isinstance(mover, Figure) else mover.piece.height
    return mover.place(times) * [1, 1, 0] + [0, 0, 0.6 * height]


def handheld_stances(blocking: Blocking, cut: Camera, until: float) -> tuple[Floats, list[Placement]]:
    """`(n,)` times, and the operator's placement at each. Raises NoPlace."""
    times = np.arange(cut.at, until + _STANCE_SECONDS, _STANCE_SECONDS)
    aims = aims_at(blocking, cut.aim or "", times)
    left, front, right, back = layout.PIT
    deck, placements = Deck.rectangle((left, right), (front, back), layout.PIT_Z), list[Placement]()
    for index, aim in enumerate(aims):
        if index and np.array_equal(aim, aims[index - 1]):
            placements.append(placements[-1])
        else:
            previous = placements[-1] if placements else None
            placements.append(place_handheld(deck, aim, (aim[0] / 2, front), cut.distance, previous=previous))
    return times, placements


def carried(blocking: Blocking) -> Floats:
    """`(frames, 12)`: place and angles of the hand-held camera, and then of its operator. Raises NoPlace."""
    times = blocking.times
    rows = np.tile([*layout.CAMERA_SETUPS["handheld"][0], np.pi / 2, 0, 0, *WAITING, 0, 0, np.pi], (len(times), 1))
    for shot in shots(blocking.book):
        cut, live = shot.cut, shot.rows
        if cut.aim and len(times[live]):
            stances, placements = handheld_stances(blocking, cut, shot.until)
            stops = [[*each.lens, *each.camera_rotation, *each.stand, *each.operator_rotation] for each in placements]
            rows[live] = through(np.array(stops))(np.maximum(times[live] - cut.at, 0), stances[-1] - cut.at)
            rows[live, 3:6] += _SWAY_RADIANS * np.sin(np.outer(times[live], [1.9, 1.1, 1.4]))
    return rows


def handhelds(blocking: Blocking) -> Iterator[Finding]:
    for shot in shots(blocking.book):
        if (cut := shot.cut).aim:
            try:
                handheld_stances(blocking, cut, shot.until)
            except NoPlace:
                cause = f"The operator finds no place in the pit that is {cut.distance:g} m from {cut.aim}."
                fix = "Change the distance (2.5 to 4 m suits most of the stage), or cut away sooner."
                yield refusal("handheld", blocking.book, cut, cause, fix)
            for move in shot.moves:
                cause = f"The hand-held camera is live, and it cannot {move.do}: its operator follows {cut.aim}."
                yield refusal("handheld", blocking.book, move, cause, "Cut to another camera first.")
        for move in shot.moves if cut.camera == "backstage" else ():
            cause = f"The backstage camera is live, and it cannot {move.do}: it would look into the backdrop."
            yield refusal("backstage", blocking.book, move, cause, "Cut to another camera first.")
