"""Carry out orders on a Dask cluster that shares our file system. `tasks.py` is the workers' side.

This process is the one writer. A task only builds a version in a staging folder of its own, so Dask may run it twice.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import BadInput, Failure
from ...core.files import make_folder
from ...core.findings import Report
from ...core.progress import Progress, Steps
from ...core.scratch import claimed
from ..gate.commit import conclude
from ..gate.sources import as_source
from ..store.store import Store
from ..workers import shares
from . import tasks
from .orders import Order

_CONNECT_SECONDS = 15
_POLL_SECONDS = 0.02
_LOOK_SECONDS = 0.25  # between looks at the shared file system


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    """A `tls://` address takes its certificates from Dask's own configuration."""
    try:
        from distributed import Client
    except ImportError:
        raise BadInput(
            "--scheduler needs Dask, which is not in the extension. Install the Python package's `farm` extra."
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise BadInput(f"The scheduler {address} cannot be used: {error}") from None
    except (OSError, RuntimeError) as error:
        raise Failure(f"The scheduler {address} cannot be reached: {error}. Is it running?") from None
    with client:
        yield Cluster(client)


@dataclass(frozen=True)
class Cluster:
    client: Any

    def run(self, order: Order) -> Steps[Report]:
        if order.command != "verify":
            as_source(order.scene)
        if order.command != "commit":
            make_folder(order.scene.parent)
            with claimed(order.scene.parent, ".stagecheck-farm-") as desk:
                return (yield from self._attempted(order, desk, None))[0]
        store = Store.beside(order.scene)
        with store.staging() as desk:
            parent = store.head()
            report, staging = yield from self._attempted(order, desk, parent)
            return conclude(store, staging, parent, report)

    def _attempted(self, order: Order, desk: Path, parent: str | None) -> Steps[tuple[Report, Path]]:
        """Wait for the shot's task. Meanwhile, make a task of each cache that it offers."""
        request = tasks.request(order, desk, parent)
        shot = self._submit(tasks.attempt_shot, request, f"shot-{desk.name}", priority=0)
        caches: dict[Path, Any] = {}
        progress, next_look = Progress("Waiting for a worker"), 0.0
        try:
            while not shot.done():
                if time.monotonic() >= next_look:
                    for offer in set(shares.offers_in(desk)) - caches.keys():
                        text = tasks.request(order, offer, parent)
                        caches[offer] = self._submit(tasks.attempt_share, text, f"cache-{offer.name}", priority=1)
                    with suppress(OSError, ValueError):
                        progress = Progress(*json.loads((desk / tasks.PROGRESS).read_bytes()))
                    next_look = time.monotonic() + _LOOK_SECONDS
                yield progress
                time.sleep(_POLL_SECONDS)
            return tasks.read_answer(_result(shot))
        finally:
            for future in (shot, *caches.values()):
                future.release()

    def _submit(self, task: Callable[[str], object], request: str, key: str, priority: int) -> Any:
        return self.client.submit(task, request, key=f"stagecheck-{key}", priority=priority)


def _result(future: Any) -> str:
    try:
        return future.result()
    except Exception as error:  # the scheduler is gone, or too many workers died of this task
        raise Failure(" ".join(f"The cluster could not finish it: {type(error).__name__}: {error}".split())) from None
