"""The largest shot that Stagecheck takes. Past these limits it says so at once, rather than fail after hours."""

import os
from pathlib import Path

from ...cache_io.names import cache_folder
from ...core.errors import BadInput
from ...core.processes import Allowance
from ...core.reserves import require_disk

MOST_FRAMES = 250_000  # of the show, and of each cache: nearly three hours at 24 frames a second
MOST_POINTS = 5_000_000  # the vertices or particles of one simulation
MOST_FILE_BYTES = 64 * 10**9  # the .blend, and each file in its cache folder


def require_within(what: str, figure: int, limit: int, unit: str, fix: str) -> None:
    if figure > limit:
        raise BadInput(f"{what} has {figure:,} {unit}, and Stagecheck takes at most {limit:,}. {fix}")


def require_room(blend: Path, folder: Path, allowance: Allowance) -> None:
    """The scene's files are within the limit, and a copy of them in `folder` leaves the reserve of its disk free."""
    caches = (Path(parent, name) for parent, _, names in os.walk(cache_folder(blend)) for name in names)
    total = 0
    for path in (blend, *caches):
        try:
            size = path.stat().st_size
        except OSError:  # the checks name it, if it matters
            continue
        require_within(str(path), size, MOST_FILE_BYTES, "bytes", "Link or unpack its heavy data.")
        total += size
    require_disk(folder, total / 1e6, allowance.reserve_disk_mb)
