"""Get a scene ready to be renamed, with its cache folder."""

from pathlib import Path

from ...core.progress import Steps
from ...scene.blendfile import mentions
from ..workers.launch import run_job
from .messages import Rename
from .options import Options


def take_name(blend: Path, name: Path, work: Path, options: Options, *, copy_of: Path | None = None) -> Steps[None]:
    """Point caches follow a file's name by themselves. For other caches, the scene names its cache folder.

    A plain copy of a file beside it, `copy_of`, still names the folder of that file.
    """
    if mentions(blend, b"blendcache_"):
        yield from run_job(Rename(blend, copy_of or blend, name), work / "logs", options.allowance)
