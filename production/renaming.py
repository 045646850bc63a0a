"""Get a scene ready to be renamed, with its cache folder."""

from pathlib import Path

from ..cache_io.names import cache_folder
from ..checks.progress import Steps
from .gate import Options
from .workers import run_job


def take_name(blend: Path, name: Path, work: Path, options: Options) -> Steps[None]:
    """Point caches follow a file's name by themselves. Other caches lie in sub-folders, and the scene names those."""
    if any(entry.is_dir() for entry in cache_folder(blend).glob("*")):
        job, arguments = "production.worker.copying:prepare_name", {"blend": blend, "name": name}
        yield from run_job(job, arguments, work / "logs", name="rename", allowance=options.allowance)
