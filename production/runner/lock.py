"""One runner at a time for each pipeline. The system drops the lock when its holder dies, however it dies."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ...checks.errors import BadInput
from .model import Pipeline


@contextmanager
def sole_runner(pipeline: Pipeline) -> Iterator[None]:
    try:
        pipeline.state.mkdir(parents=True, exist_ok=True)
        file = (pipeline.state / "lock").open("ab")
    except OSError as error:
        raise BadInput(f"Receipts cannot be kept in {pipeline.state}: {error.strerror}.") from None
    with file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise BadInput(f"{pipeline.name} is already running in {pipeline.folder}. Wait for it to end.") from None
        yield
