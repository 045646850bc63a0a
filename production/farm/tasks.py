"""What a Dask worker runs. Requests and answers are JSON text, and Blender runs in child processes."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ... import __version__
from ...core.errors import Failure, as_ours, error_of
from ...core.files import remove_tree
from ...core.findings import Report
from ...core.locks import Busy
from ...core.messages import structure, unstructure
from ...core.progress import Progress, finish
from ...core.scratch import claimed, has_owner
from ..gate.commit import propose
from ..gate.sources import as_source
from ..workers import shares
from .orders import Order

PROGRESS = "progress.json"
_LOOK_SECONDS = 0.5


@dataclass(frozen=True)
class _Request:
    order: Order
    folder: Path
    parent: str | None


@dataclass(frozen=True)
class _Answer:
    report: Report = field(default_factory=Report)
    staging: Path = Path()  # where a commit's version waits
    error: tuple[int, str] | None = None


def request(order: Order, folder: Path, parent: str | None) -> str:
    return json.dumps({"stagecheck": __version__, **unstructure(_Request(order, folder, parent))})


def attempt_shot(text: str) -> str:
    """One attempt at an order. Its folder is the client's desk, and the attempt ends if the client lets go of that."""
    try:
        asked = _read_request(text)
        answer = _Answer(*_attempt(asked.order, asked.folder, asked.parent))
    except Exception as error:
        failure = as_ours(error)
        answer = _Answer(error=(failure.exit_status, str(failure)))
    return json.dumps(unstructure(answer))


def attempt_share(text: str) -> None:
    """One attempt at an offered cache. If it comes to nothing, the shot's own process bakes that cache."""
    asked = _read_request(text)
    with suppress(Busy, FileNotFoundError):  # someone else is at it, or the offer is withdrawn
        finish(shares.take(asked.folder, asked.order.options.allowance), _watcher(asked.folder.parent))


def read_answer(text: str) -> tuple[Report, Path]:
    answer = structure(json.loads(text), _Answer)
    if answer.error:
        raise error_of(*answer.error)
    return answer.report, answer.staging


def _read_request(text: str) -> _Request:
    data = json.loads(text)
    if data["stagecheck"] != __version__:
        raise Failure(f"A worker has Stagecheck {__version__}, and the client {data['stagecheck']}. Install the same.")
    return structure(data, _Request)


def _attempt(order: Order, desk: Path, parent: str | None) -> tuple[Report, Path]:
    if not has_owner(desk):
        raise Failure(f"A worker does not see {order.scene.parent} and its locks. Mount it at that path on every host.")
    with claimed(desk, "attempt-") as own:
        options = replace(order.options, allowance=replace(order.options.allowance, shares=str(own)))
        staging = desk.with_name(f"{desk.name}.{own.name}")
        if order.command != "commit":
            return finish(replace(order, options=options).steps(), _watcher(desk, desk / PROGRESS)), staging
        try:
            staging.mkdir()
            steps = propose(as_source(order.scene), staging, parent, order.message, options)
            return finish(steps, _watcher(desk, desk / PROGRESS)), staging
        except BaseException:
            remove_tree(staging)
            raise


def _watcher(claim: Path, note: Path | None = None) -> Callable[[Progress], None]:
    """Dask cannot stop a running task. So the task looks whether it is still wanted, and notes how far it is."""
    next_look = 0.0

    def watch(progress: Progress) -> None:
        nonlocal next_look
        if time.monotonic() >= next_look:
            if not has_owner(claim):
                raise Failure("Nobody waits for this work any more.")
            if note:
                note.write_text(json.dumps([progress.label, progress.fraction]), encoding="utf-8")
            next_look = time.monotonic() + _LOOK_SECONDS

    return watch
