"""A play's working file. Whenever the process dies, it is the old one or the new, and whole."""

from datetime import datetime
from pathlib import Path

from ..cache_io.names import cache_folder, frames_in
from ..core.files import sha256
from ..core.findings import Report
from ..core.progress import Steps
from ..core.scratch import scratch
from ..production.gate.messages import CopyScene
from ..production.gate.options import Options
from ..production.gate.renaming import take_name
from ..production.store.store import Store
from ..production.store.swap import replacement, swap_in
from ..production.versions.restoring import keep_copy
from ..production.workers.launch import run_job
from .last_run import Run, remember


def check_out(scene: Path, run: Run, options: Options) -> Steps[Report]:
    """Make the working file a copy of the accepted version. If someone had edited it, the report has it `kept`."""
    store, report = Store.beside(scene), Report(details={"kept": None})
    with replacement(scene) as copy, scratch() as work:
        job = CopyScene(store.blend(store.accepted()), copy, options.scripts)
        yield from run_job(job, work / "logs", options.allowance, "check-out")
        yield from take_name(copy, scene, work, options)
        old, new = sha256(scene) if scene.exists() else None, sha256(copy)
        if old and old not in (run.get("working"), run.get("incoming")):
            kept = scene.with_suffix(f".edited-{datetime.now():%Y%m%d-%H%M%S}.blend")
            report = Report((yield from keep_copy(scene, kept, work, options)), details={"kept": kept})
        remember(scene, {**run, "working": old, "incoming": new})
        swap_in(scene, replaced=frames_in(cache_folder(scene)).keys())
    run = {**run, "working": new}
    run.pop("incoming", None)
    remember(scene, run)
    return report
