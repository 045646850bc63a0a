"""Write a changed copy of a scene, with its caches, once that copy is proven."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ...cache_io.names import cache_folder, frames_in
from ...core.errors import BadInput
from ...core.files import File, make_folder
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.reserves import blame_full_disk
from ...core.scratch import scratch
from ..store.swap import replacement, swap_in
from .capacity import require_room
from .options import DEFAULTS, Options, Treatment
from .prove import prove
from .renaming import take_name
from .sources import as_source, blend_path

HOLD = Treatment(hold=True, bake_unbaked=False, checks=("held_frame",))
BAKE = Treatment(rebake=True, checks=("cache_state", "cloth_carrier", "finite", "replay"))


def hold(scene: File, output: File, options: Options = DEFAULTS) -> Steps[Report]:
    """Insert the held frame. Bakes that it outdates are made again; what was unbaked stays so."""
    return rewrite(scene, output, HOLD, options)


def bake(scene: File, output: File, options: Options = DEFAULTS) -> Steps[Report]:
    """Bake every simulation afresh."""
    return rewrite(scene, output, BAKE, options)


def rewrite(
    scene: File,
    output: File,
    task: Treatment,
    options: Options,
    further_refusals: Callable[[Report], Sequence[Finding]] = lambda report: (),
) -> Steps[Report]:
    """After a refusal, a failure or a cancel, `output` and its caches are as they were."""
    source, target = as_source(scene), output_path(output)
    require_room(source.path, target.parent, options.allowance)
    with replacement(target) as candidate, scratch() as work:
        proof = yield from prove(source, candidate, work, options, task)
        report = replace(proof.report, findings=(*proof.report.findings, *further_refusals(proof.report)))
        if report.refusals:
            blame_full_disk(target.parent, work)
            return report
        yield from take_name(candidate, target, work, options)
        swap_in(target, replaced=frames_in(cache_folder(source.path)).keys())
    return replace(report, details={**report.details, "output": target})


def output_path(output: File) -> Path:
    """The file to write, once its folder is sure to take it."""
    target = blend_path(output)
    if target.suffix.lower() != ".blend" or target.is_dir():
        raise BadInput(f"The output {target} must be a file whose name ends in .blend.")
    make_folder(target.parent)
    return target
