"""Bake simulations in this process, each from the first frame that no earlier bake has."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import bpy

from ...cache_io import baking
from ...cache_io.forecast import Forecast
from ...cache_io.frame_inputs import Group, frame_inputs
from ...cache_io.journal import Journal
from ...cache_io.kept_frames import Chain, Kept, Offer, Recorded
from ...cache_io.names import frames_in
from ...cache_io.resuming import Start, simulate_from
from ...core.progress import Progress, Steps, portion, relayed
from ...scene.dependencies import Dependencies
from ...scene.simulations import Simulation
from .bake_watch import BakeWatch
from .earlier_bakes import EarlierBakes
from .messages import Baked, BakeOrder

_READING = 0.03  # the share of the progress bar for reading the inputs


def bake_here(scene: bpy.types.Scene, simulations: Sequence[Simulation], order: BakeOrder) -> Steps[Baked]:
    """Groups with frames to start from are baked one by one, and all the others together."""
    groups = [] if order.scripts else Dependencies(scene).independent_groups(simulations)
    chains = yield from portion(frame_inputs(scene, groups), 0, _READING)
    seen = [(group, chain) for group, chain in zip(groups, chains, strict=True) if chain]
    baked = Baked({each.subject: chain.digests for group, chain in seen for each in group}, {})
    with ExitStack() as stack:
        journals = {
            each: journal
            for group, chain in seen
            for each in group
            if (journal := stack.enter_context(order.shelf.journal(each.subject, chain)))
        }
        offered = [] if order.is_afresh else [(group, _starts(group, chain, order, journals)) for group, chain in seen]
        runs = [(group, starts) for group, starts in offered if starts]
        if rest := [each for each in simulations if not any(each in group for group, _ in runs)]:
            runs.append((rest, []))
        for number, (group, starts) in enumerate(runs):
            run = _Run(scene, group, {each: journals[each] for each in group if each in journals}, order)
            begin, end = (_READING + (1 - _READING) * done / len(runs) for done in (number, number + 1))
            yield from portion(run.bake(starts), begin, end)
            if start := run.start:
                baked.kept.update({each.subject: Kept(each.span[0], start.last_kept, start.origin) for each in group})
    return baked


def _starts(group: Group, chain: Chain, order: BakeOrder, journals: Mapping[Simulation, Journal]) -> list[Start]:
    offers: list[Mapping[Simulation, Offer]] = [dict(_offers(group, chain, each)) for each in order.earlier]
    offers.append({each: journals[each] for each in group if each in journals})
    starts = (Start.of(each, chain) for each in offers if len(each) == len(group))
    return [each for each in starts if each.is_usable()]


def _offers(group: Group, chain: Chain, earlier: EarlierBakes) -> Iterator[tuple[Simulation, Offer]]:
    for each in group:
        if (record := earlier.records.get(each.subject)) and chain.last_shared(record.frame_inputs) > chain.first:
            names = dict.fromkeys((baking.safe_name(each), each.frame_name))
            found = (frames_in(earlier.folder, name.name).get(name) for name in names)
            files: dict[int, Path] = next(filter(None, found), {})
            yield each, Recorded(earlier.origin, record, files)


class _Run:
    """One pass through the frames. It fills the journals, and tells what the bake will take and what goes wrong."""

    def __init__(
        self, scene: bpy.types.Scene, group: Group, journals: Mapping[Simulation, Journal], order: BakeOrder
    ) -> None:
        self._scene, self._group, self._journals, self._order = scene, group, journals, order
        self._frames = baking.frames_to_bake(scene, group)
        self._watch = BakeWatch(scene, group, order.limits, order.is_strict)
        self._forecast: Forecast | None = None  # while frames are being simulated
        self.start: Start | None = None

    def bake(self, starts: Sequence[Start]) -> Steps[None]:
        played = simulate_from(self._scene, self._group, self._frames, starts, self._begin, not self._order.scripts)
        with self._watch.bare(is_allowed=not self._order.scripts):
            yield from relayed(baking.bake_from(self._scene, self._group, self._frames, self._each(played)), self._tell)

    def _begin(self, start: Start | None) -> None:
        self.start, self._forecast = start, Forecast(self._group, self._frames)
        for simulation, journal in self._journals.items():
            if not start or start.offers[simulation] is not journal:
                journal.restart()

    def _each(self, played: Generator[int, None, None]) -> Generator[int, None, None]:
        with closing(played):
            for frame in played:
                self._watch.look(frame, is_last=frame == self._frames[-1], is_simulated=bool(self._forecast))
                if self._forecast:
                    self._forecast.mark(frame)
                    for simulation, journal in self._journals.items():
                        if frame > simulation.span[0]:  # Blender stores the first frame with the second
                            journal.add_up_to(frame, simulation.folder, simulation.frame_name)
                yield frame

    def _tell(self, progress: Progress) -> Progress:
        label = progress.label + (self._forecast.words if self._forecast else "")
        return Progress(label, progress.fraction, self._watch.news(), progress.holds_scene)
