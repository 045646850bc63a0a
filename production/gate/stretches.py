"""Check a bake in parallel over time: each stretch is simulated from the stored frame before it, and compared as files.

If every stretch comes out the same to the last bit, so does the whole. Else the first that does not is at fault.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import bpy

from ...cache_io import baking
from ...cache_io.bake_record import Record
from ...cache_io.folders import link_or_copy
from ...cache_io.frame_inputs import Group, frame_inputs
from ...cache_io.journal import Shelf
from ...cache_io.kept_frames import Files
from ...cache_io.names import FrameName
from ...cache_io.resimulation import frames_of_bakes
from ...cache_io.resuming import Start, stored
from ...cache_io.save_as import open_at, save_as
from ...core.progress import Progress, Steps, portion
from ...scene.simulations import Cache, Simulation, simulations_of
from ..workers.shares import beside, most_shares, place, run_share
from .messages import CheckStretch

_LEAST_POINT_FRAMES = 100_000  # of a stretch; fewer are simulated before another Blender has started

Originals = Mapping[Simulation, Mapping[int, Path]]  # the frames of the bakes that are being checked


@dataclass(frozen=True)
class Exact:
    """The frames from the first on that are just what a new bake would give."""

    start: Start
    frame_inputs: str


def exact_frames(
    scene: bpy.types.Scene,
    bakes: Sequence[Cache],
    records: Mapping[str, Sequence[Record]],
    shelf: Shelf,
    work: Path,
    folder: Path,
) -> Steps[Exact | None]:
    """None if they cannot be checked so. What one of the `records` of these very files vouches for is not simulated.

    The open file must be a scratch copy. Unless all frames are exact, it plays the same bakes afterwards.
    """
    group = [each for each in bakes if isinstance(each, Simulation) and each.is_on_disk]
    if len(group) < len(bakes) or not (chain := (yield from portion(frame_inputs(scene, [group]), 0, 0.03))[0]):
        return None
    last, originals = frames_of_bakes(scene, group)[-1], _set_aside(group, folder)
    vouched = (["", *(record.frame_inputs for record in records[each.subject])] for each in group)
    reach = min(max(map(chain.last_shared, own)) for own in vouched)
    if reach < last:
        reach = yield from portion(_side_by_side(scene, originals, _stretches(group, reach, last), work), 0.03, 1)
    if reach < last:
        for simulation in group:
            with shelf.journal(simulation.subject, chain) as journal:
                if journal:
                    journal.add_up_to(reach, folder, _name_aside(simulation))
        baking.adopt(scene, group, lambda: _bring(originals))
    return Exact(
        Start({each: Files("its bake", files) for each, files in originals.items()}, reach), chain.up_to(reach)
    )


def check_stretch(job: CheckStretch) -> Steps[int]:
    scene = open_at(job.blend, job.blend)
    group = [each for each in simulations_of(scene) if each.subject in job.subjects]
    return (yield from _last_exact(scene, _set_aside(group, job.blend.parent / "originals"), job.after, job.last))


def _stretches(group: Group, after: int, last: int) -> list[tuple[int, int]]:
    """The frame before each, and its last."""
    count = max(min(sum(each.size() for each in group) * (last - after) // _LEAST_POINT_FRAMES, most_shares()), 1)
    cuts = {after + (last - after) * number // count for number in range(1, count)}
    return list(pairwise([after, *sorted(cut for cut in cuts if cut > after and _can_follow(group, cut)), last]))


def _can_follow(group: Group, frame: int) -> bool:
    return all(max(each.span[0], 0) < frame <= each.span[1] for each in group)


def _side_by_side(
    scene: bpy.types.Scene, originals: Originals, stretches: list[tuple[int, int]], work: Path
) -> Steps[int]:
    """This process has the first stretch. If that differs, the others are not waited for."""
    subjects, jobs = [each.subject for each in originals], []
    for number, stretch in enumerate(stretches[1:], start=1):
        name = f"stretch-{next(iter(originals)).key[:6]}-{number}"
        copy = place(work, name) / Path(bpy.data.filepath).name
        save_as(copy, copy=True, linking=True)
        jobs.append(run_share(CheckStretch(copy, subjects, *stretch), copy, work / "logs", name))

    def first_stretch() -> Steps[int]:
        if (reach := (yield from _last_exact(scene, originals, *stretches[0]))) < stretches[0][1]:
            raise _Differs(reach)
        return reach

    try:
        reaches = yield from beside(first_stretch(), jobs)
    except _Differs as found:
        return found.args[0]
    return next((reach for reach, (_, last) in zip(reaches, stretches, strict=True) if reach < last), reaches[-1])


class _Differs(Exception):
    """Its argument is the last frame that does not."""


def _last_exact(scene: bpy.types.Scene, originals: Originals, after: int, last: int) -> Steps[int]:
    group, first = list(originals), min(each.span[0] for each in originals)
    head_start = baking.HeadStart(after, lambda: _bring(originals, after)) if _can_follow(group, after) else None
    reach = after
    with closing(baking.simulate(scene, group, range(first, last + 1), True, head_start)) as played:
        for frame in (each for each in played if each > after):
            for simulation, files in originals.items():
                start = simulation.span[0]  # Blender stores it with the frame after
                for own in (start, frame) if frame == start + 1 else (frame,) * (frame > start):
                    if stored(simulation, own) != (files[own].read_bytes() if own in files else None):
                        return min(reach, own - 1)
            reach = frame
            yield Progress(f"Simulating {group[0].subject} again", (frame - after) / (last - after))
    return reach


def _set_aside(group: Group, folder: Path) -> Originals:
    originals: dict[Simulation, dict[int, Path]] = {each: {} for each in group}
    folder.mkdir(parents=True)
    for simulation, files in originals.items():
        for frame, path in simulation.frame_files().items():
            files[frame] = folder / _name_aside(simulation).of(frame)
            link_or_copy(path, files[frame])
    return originals


def _name_aside(simulation: Simulation) -> FrameName:
    return FrameName(simulation.key, 0)


def _bring(originals: Originals, last: float = math.inf) -> None:
    for simulation, files in originals.items():
        baking.delete_frames(simulation)
        folder, name = simulation.folder, simulation.frame_name
        for frame in (each for each in files if each <= last):
            link_or_copy(files[frame], folder / name.of(frame))
