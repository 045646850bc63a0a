"""Run the shares of a shot's bake beside the worker's own: in child processes, or as offers to the farm.

An offer is a folder with a copy of the scene. Whoever holds its lock bakes it, in a further copy of their own. The
shot's process takes any offer that nobody else has, or whose taker died, so it never waits for a free worker.
"""

import math
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ...core.files import flush_tree, read_json, write_json
from ...core.locks import Busy, locked
from ...core.messages import structure, unstructure
from ...core.processes import Allowance, cores
from ...core.progress import Progress, Steps, together
from .job import Answer, Job
from .launch import offers_folder, run_function, run_job

_OFFER, _DONE = "offer.json", "done.json"
_FIRST_REFUSAL_SECONDS = 5.0  # how long the farm has to take an offer
_POLL_SECONDS = 0.01
_BURST_SECONDS = 0.5
_WITHIN_OURS = Allowance(seconds=math.inf)  # this worker's own allowance covers its children
_MOST_ON_A_FARM = 16  # each share costs a copy of the scene


def most_shares() -> int:
    return _MOST_ON_A_FARM if offers_folder() else cores()


def place(work: Path, name: str) -> Path:
    """The folder for a share's copy of the scene: on a farm, one that all its hosts see."""
    folder = offers_folder()
    return folder / f"{name}-{uuid.uuid4().hex[:12]}" if folder else work / name


def run_share(job: Job[Answer], blend: Path, logs: Path, name: str) -> Steps[Answer]:
    """Like `run_job`, for a job whose field `blend` lies in a `place`. On a farm, this call offers it."""
    if not offers_folder():
        return run_job(job, logs, _WITHIN_OURS, name)
    write_json(blend.parent / _OFFER, {"function": job.function, "job": unstructure(job), "name": name})
    return _collect(job, blend.parent, logs, time.monotonic() + _FIRST_REFUSAL_SECONDS)


def beside(own: Steps[Any], others: Sequence[Steps[Any]]) -> Steps[list[Any]]:
    """Do this process's own share while the others run, and return all results, with its own first."""
    if offers_folder():  # the farm takes offers from the front, so we help from the back
        ours, *theirs = yield from together([_in_bursts(own), *reversed(others)], at_once=cores())
        return [ours, *reversed(theirs)]
    # Our own comes last, so that the other processes have started before it keeps us busy.
    *theirs, ours = yield from together([*others, _in_bursts(own)], at_once=len(others) + 1)
    return [ours, *theirs]


def offers_in(desk: Path) -> Iterator[Path]:
    with suppress(OSError):  # an attempt's folder can go as we look
        yield from (note.parent for note in desk.glob(f"*/*/{_OFFER}"))


def take(offer: Path, allowance: Allowance) -> Steps[None]:
    """Do the offered job, unless it is done. Raises `Busy` while someone else is at it."""
    with locked(offer.with_name(f"{offer.name}.lock"), wait_seconds=0):
        if (offer / _DONE).exists():
            return
        note = read_json(offer / _OFFER)
        own = offer.with_name(f"{offer.name}.{uuid.uuid4().hex[:12]}")  # at the same depth, for relative paths
        shutil.copytree(offer, own, ignore=shutil.ignore_patterns(_OFFER))
        arguments = {"job": {**note["job"], "blend": own / Path(note["job"]["blend"]).name}}
        result = yield from run_function(
            note["function"], arguments, own / "logs", name=note["name"], allowance=allowance
        )
        flush_tree(own)
        write_json(offer / _DONE, {"result": result, "logs": own / "logs"})


def _in_bursts(steps: Steps[Answer]) -> Steps[Answer]:
    """Each look at another process waits a moment for it. After every frame, that would take longer than the bake."""
    with closing(steps):
        until = 0.0
        while True:
            try:
                progress = next(steps)
            except StopIteration as done:
                return done.value
            if progress.findings or time.monotonic() >= until:
                yield progress
                until = time.monotonic() + _BURST_SECONDS


def _collect(job: Job[Answer], offer: Path, logs: Path, ours_from: float) -> Steps[Answer]:
    while not (offer / _DONE).exists():
        if time.monotonic() >= ours_from:
            with suppress(Busy):
                yield from take(offer, _WITHIN_OURS)
        yield Progress("Baking on other workers")
        time.sleep(_POLL_SECONDS)
    done = read_json(offer / _DONE)
    shutil.copytree(done["logs"], logs, dirs_exist_ok=True)
    return structure(done["result"], job.answer)
