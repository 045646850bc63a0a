"""A play's working file. Whenever the process dies, it is the old one or the new, and whole."""

from datetime import datetime
from pathlib import Path

from ..cache_io.folders import copy_file, copy_tree
from ..cache_io.names import cache_folder, frames_in
from ..checks.errors import StagecheckError
from ..checks.findings import Finding, Report
from ..checks.progress import Steps
from ..production.commit import scratch
from ..production.files import sha256
from ..production.gate import Options
from ..production.renaming import take_name
from ..production.store import Store
from ..production.swap import replacement, swap_in
from ..production.workers import run_job
from .last_run import Run, remember


def check_out(scene: Path, run: Run, options: Options) -> Steps[Report]:
    """Make the working file a copy of the accepted version. If someone had edited it, the report has it `kept`."""
    store, report = Store.beside(scene), Report(details={"kept": None})
    with replacement(scene) as copy, scratch() as work:
        arguments = {"source": store.blend(store.accepted()), "target": copy, "scripts": options.scripts}
        job = "production.worker.copying:copy_scene"
        yield from run_job(job, arguments, work / "logs", name="check-out", allowance=options.allowance)
        yield from take_name(copy, scene, work, options)
        old, new = sha256(scene) if scene.exists() else None, sha256(copy)
        if old and old not in (run.get("working"), run.get("incoming")):
            report = yield from _keep(scene, work, options)
        remember(scene, {**run, "working": old, "incoming": new})
        swap_in(scene, replaced=frames_in(cache_folder(scene)).keys())
    remember(scene, {key: value for key, value in run.items() if key != "incoming"} | {"working": new})
    return report


def _keep(scene: Path, work: Path, options: Options) -> Steps[Report]:
    """Copy the file and its caches to a name of their own."""
    kept, warnings = scene.with_suffix(f".edited-{datetime.now():%Y%m%d-%H%M%S}.blend"), []
    with replacement(kept) as copy:
        copy_tree(cache_folder(scene), cache_folder(copy))
        copy_file(scene, copy)
        try:
            yield from take_name(copy, kept, work, options, copy_of=scene)
        except StagecheckError as error:
            reason = str(error).replace(str(copy), str(scene))
            cause = f"{kept.name} is a plain copy, and may play the new caches in {cache_folder(scene).name}. {reason}"
            fix = f"If you open it, point its cache paths at {cache_folder(kept).name}, which holds its own."
            warnings.append(Finding("backup", "warning", kept.name, cause=cause, fix=fix))
        swap_in(kept)
    return Report(tuple(warnings), details={"kept": kept})
