"""The flows as plain, blocking functions on saved files. A refusal is a report; bad input and failures raise."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from .core.files import File
from .core.findings import Report
from .core.progress import finish
from .production.gate import commit as committing
from .production.gate import rewrite
from .production.gate.options import Options
from .production.repairs import tune as tuning
from .production.versions import accepting, packing, pruning, restoring
from .production.versions import diff as diffing
from .production.versions import verify as verifying


def commit(
    scene: File,
    message: str = "",
    *,
    repair: bool = False,
    scripts: bool = False,
    quick: bool = False,
    strict: bool = False,
    take: bool = False,
    author: str = "",
) -> Report:
    """Prove the scene, and make it the accepted version. A `take` is stored, and leaves the accepted one as it is."""
    options = Options(repair, scripts, quick=quick, strict=strict, take=take, author=author)
    return finish(committing.commit(scene, message, options))


def accept(scene: File, version: str, *, author: str = "", scripts: bool = False) -> Report:
    """Make a stored version the accepted one, if it still plays as it was committed."""
    return finish(accepting.accept(scene, version, Options(scripts=scripts, author=author)))


def link(scene: File) -> Report:
    """Make sure of the path that always plays the accepted version. It is the report's `path`."""
    return finish(accepting.link(scene))


def validate(
    scene: File, *, repair: bool = False, scripts: bool = False, quick: bool = False, strict: bool = False
) -> Report:
    """Do all that a commit does, without making a version."""
    return finish(committing.validate(scene, Options(repair, scripts, quick=quick, strict=strict)))


def verify(scene: File, version: str | None = None, *, playback: bool = True, scripts: bool = False) -> Report:
    """Check the stored versions against their hashes, and play the accepted one again."""
    return finish(verifying.verify(scene, version, playback=playback, options=Options(scripts=scripts)))


def hold(scene: File, output: File, *, scripts: bool = False) -> Report:
    """Write the scene to `output` with a held frame."""
    return finish(rewrite.hold(scene, output, Options(scripts=scripts)))


def bake(scene: File, output: File, *, scripts: bool = False) -> Report:
    """Write the scene to `output` with every simulation baked afresh."""
    return finish(rewrite.bake(scene, output, Options(scripts=scripts)))


def tune(
    scene: File,
    output: File | None = None,
    *,
    checks: Sequence[str] = (),
    jobs: int | None = None,
    scripts: bool = False,
) -> Report:
    """Find the cheapest solver settings with which the take passes. With `output`, write the scene with them."""
    return finish(tuning.tune(scene, output, checks, jobs, Options(scripts=scripts)))


def restore(scene: File, version: str | None = None, *, scripts: bool = False) -> Report:
    """Make the working file and its caches those of a version, keeping a backup."""
    return finish(restoring.restore(scene, version, Options(scripts=scripts)))


def prune(scene: File, keep: int, *, dry_run: bool = False) -> Report:
    """Delete all but the newest `keep` versions."""
    return finish(pruning.prune(scene, keep, dry_run=dry_run))


def diff(scene: File, before: str | None = None, after: str | None = None, *, every_frame: bool = False) -> Report:
    """Compare two versions: by default the accepted one with the one before."""
    return finish(diffing.diff(scene, before, after, every_frame=every_frame))


def pack(scene: File, output: File, version: str | None = None, *, scripts: bool = False) -> Report:
    """Gather a version and all that it reads in the folder `output`, and prove it there."""
    return finish(packing.pack(scene, output, version, Options(scripts=scripts)))


def export(
    scene: File,
    output: File,
    version: str | None = None,
    *,
    objects: Sequence[str] | str = (),
    without: Sequence[str] | str = (),
    subframes: int | None = None,
    scripts: bool = False,
) -> Report:
    """Write a version's rendered geometry as `.abc` or `.usdc`, and prove the file by importing it."""
    from .production.export import flow

    contents = flow.Contents(_listed(objects), _listed(without), subframes)
    return finish(flow.export(scene, output, version, contents, Options(scripts=scripts)))


def playblast(
    scene: File,
    output: File | None = None,
    versions: Sequence[str] | str = (),
    *,
    size: tuple[int, int] | None = None,
    step: int = 1,
    scripts: bool = False,
) -> Report:
    """Make a quick, verified MP4 of a version, or of two side by side."""
    from .production.playblast import flow

    return finish(flow.playblast(scene, output, _listed(versions), flow.Picture(size, step), Options(scripts=scripts)))


def write_report(
    scene: File, output: File | None = None, version: str | None = None, *, scripts: bool = False
) -> Report:
    """Write a version's page for a supervisor. The version "refused" is the last refused commit."""
    from .production.pictures.review import write_review

    return finish(write_review(scene, output, version, Options(scripts=scripts)))


def _listed(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else [*names]


def solve(
    scene: File, output: File, *, phases: Sequence[tuple[str, int, int, bool]] = (), scripts: bool = False, **asked: Any
) -> Report:
    """Move the character and write the scene to `output`. A refusal is a report; bad input and failures raise.

    `asked` are the fields of `Request`, such as `camera_right`, and those of `Choices`, such as `rig` and `terrain`.
    """
    from .production.footing import flow
    from .production.footing.request import Phase, Request
    from .scene.footing.character import Choices

    named = {each.name: value for each in fields(Choices) if (value := asked.pop(each.name, None))}
    for name, value in named.items():
        if isinstance(getattr(Choices, name), tuple):
            named[name] = (value,) if isinstance(value, str) else tuple(value)
    request = Request(choices=Choices(**named), phases=tuple(map(Phase._make, phases)), **asked)
    return finish(flow.solve(scene, output, request, Options(scripts=scripts)))
