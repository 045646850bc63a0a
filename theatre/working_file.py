"""A play's working file. Whenever the process dies, it is the old one or the new, and whole."""

import shutil
from datetime import datetime
from pathlib import Path

from ..cache_io.folders import copy_tree
from ..cache_io.names import cache_folder, frames_in
from ..checks.progress import Steps
from ..production.commit import scratch
from ..production.files import sha256
from ..production.gate import Options
from ..production.renaming import take_name
from ..production.store import Store
from ..production.swap import replacement, swap_in
from ..production.workers import run_job
from .last_run import Run, remember


def check_out(scene: Path, run: Run, options: Options) -> Steps[Path | None]:
    """Make the working file a copy of the accepted version. Returns where it is kept, if someone had edited it."""
    store, kept = Store.beside(scene), None
    with replacement(scene) as copy, scratch() as work:
        arguments = {"source": store.blend(store.accepted()), "target": copy, "scripts": options.scripts}
        job = "production.worker.copying:copy_scene"
        yield from run_job(job, arguments, work / "logs", name="check-out", allowance=options.allowance)
        yield from take_name(copy, scene, work, options)
        old, new = sha256(scene) if scene.exists() else None, sha256(copy)
        if old and old not in (run.get("working"), run.get("incoming")):
            kept = scene.with_suffix(f".edited-{datetime.now():%Y%m%d-%H%M%S}.blend")
            _keep(scene, kept)
        remember(scene, {**run, "working": old, "incoming": new})
        swap_in(scene, replaced=frames_in(cache_folder(scene)).keys())
    remember(scene, {key: value for key, value in run.items() if key != "incoming"} | {"working": new})
    return kept


def _keep(scene: Path, kept: Path) -> None:
    with replacement(kept) as copy:
        copy_tree(cache_folder(scene), cache_folder(copy))
        shutil.copyfile(scene, copy)
        swap_in(kept)
