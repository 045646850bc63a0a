"""The gate as plain, blocking functions on saved files. A refusal is a report; bad input and failures raise."""

import os

from .core.findings import Report
from .core.progress import finish
from .production.gate import commit as committing
from .production.gate import rewrite
from .production.gate.options import Options
from .production.versions import verify as verifying

File = os.PathLike[str] | str


def commit(scene: File, message: str = "", *, repair: bool = False, scripts: bool = False) -> Report:
    """Prove the scene, and make it the accepted version."""
    return finish(committing.commit(scene, message, Options(repair, scripts)))


def validate(scene: File, *, repair: bool = False, scripts: bool = False) -> Report:
    """Do all that a commit does, without making a version."""
    return finish(committing.validate(scene, Options(repair, scripts)))


def verify(scene: File, version: str | None = None, *, playback: bool = True, scripts: bool = False) -> Report:
    """Check the stored versions against their hashes, and play the accepted one again."""
    return finish(verifying.verify(scene, version, playback=playback, options=Options(scripts=scripts)))


def hold(scene: File, output: File, *, scripts: bool = False) -> Report:
    """Write the scene to `output` with a held frame."""
    return finish(rewrite.hold(scene, output, Options(scripts=scripts)))


def bake(scene: File, output: File, *, scripts: bool = False) -> Report:
    """Write the scene to `output` with every simulation baked afresh."""
    return finish(rewrite.bake(scene, output, Options(scripts=scripts)))
