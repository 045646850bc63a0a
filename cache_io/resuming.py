"""Simulate from a stored frame on, and only where that is seen to give the frames of a whole bake."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Self

import bpy

from ..scene.simulations import Simulation
from . import baking
from .bphys import Damaged
from .kept_frames import Chain, Offer

OVERLAP = 3  # frames that are simulated though they are stored, and must come out the same to the last bit


@dataclass(frozen=True)
class Start:
    """Earlier frames of every simulation of a group, which are right up to `reach`."""

    offers: Mapping[Simulation, Offer]
    reach: int

    @classmethod
    def of(cls, offers: Mapping[Simulation, Offer], chain: Chain) -> Self:
        return cls(offers, min(min(offer.reach(chain), each.span[1]) for each, offer in offers.items()))

    @property
    def last_kept(self) -> int:
        return self.reach - OVERLAP

    @property
    def origin(self) -> str:
        return next(iter(self.offers.values())).origin

    def is_usable(self) -> bool:
        """Blender plays neither a cache's first frame nor one before 1 from its files."""
        return all(max(each.span[0], 0) < self.last_kept and self.reach <= each.span[1] for each in self.offers)


def simulate_from(
    scene: bpy.types.Scene,
    group: Sequence[Simulation],
    frames: range,
    starts: Sequence[Start],
    on_start: Callable[[Start | None], object] = lambda start: None,
    alone: bool = True,
) -> Generator[int, None, None]:
    """Like `baking.simulate`, from the furthest of `starts` that proves right. After a wrong one, frames come again.

    `on_start` hears which start it is, before any frame that comes after that start's reach.
    """
    for start in sorted(filter(Start.is_usable, starts), key=lambda each: -each.reach):
        if (yield from _resumed(scene, group, frames, start, on_start, alone)):
            return
    on_start(None)
    yield from baking.simulate(scene, group, frames, alone)


def stored(simulation: Simulation, frame: int) -> bytes | None:
    """The file of a frame in the open file's cache folder."""
    with suppress(FileNotFoundError):
        return (simulation.folder / simulation.frame_name.of(frame)).read_bytes()
    return None


def _resumed(
    scene: bpy.types.Scene,
    group: Sequence[Simulation],
    frames: range,
    start: Start,
    on_start: Callable[[Start], object],
    alone: bool,
) -> Generator[int, None, bool]:
    expected: dict[tuple[Simulation, int], bytes] = {}

    def bring_frames() -> None:
        for simulation, offer in start.offers.items():
            folder, name = simulation.folder, simulation.frame_name
            folder.mkdir(exist_ok=True)
            missing = {frame for frame in simulation.wanted_frames() if frame <= start.reach}
            for frame, content in offer.frames():
                missing.discard(frame)
                if frame <= start.last_kept:
                    (folder / name.of(frame)).write_bytes(content)
                elif frame <= start.reach:
                    expected[simulation, frame] = content
            if missing:
                raise Damaged("is missing")

    head_start = baking.HeadStart(start.last_kept, bring_frames)
    with closing(baking.simulate(scene, group, frames, alone, head_start)) as played:
        try:
            for frame in played:
                is_overlap = start.last_kept < frame <= start.reach
                if is_overlap and any(stored(each, frame) != expected[each, frame] for each in group):
                    return False
                if frame == start.reach:
                    on_start(start)
                yield frame
        except (Damaged, OSError):  # its version has been pruned, for one
            return False
    return True
