"""Restore, prune, diff and pack as plain, blocking functions."""

from ...core.findings import Report
from ...core.progress import finish
from ..gate.options import Options
from . import diff as comparing
from . import packing, pruning, restoring
from .choosing import File


def restore(scene: File, version: str | None = None, *, scripts: bool = False) -> Report:
    """Make the working file and its caches those of a version, keeping a backup."""
    return finish(restoring.restore(scene, version, Options(scripts=scripts)))


def prune(scene: File, keep: int, *, dry_run: bool = False) -> Report:
    """Delete all but the newest `keep` versions."""
    return finish(pruning.prune(scene, keep, dry_run=dry_run))


def diff(scene: File, before: str | None = None, after: str | None = None, *, every_frame: bool = False) -> Report:
    """Compare two versions: by default the accepted one with the one before."""
    return finish(comparing.diff(scene, before, after, every_frame=every_frame))


def pack(scene: File, output: File, version: str | None = None, *, scripts: bool = False) -> Report:
    """Gather a version and all that it reads in the folder `output`, and prove it there."""
    return finish(packing.pack(scene, output, version, Options(scripts=scripts)))
