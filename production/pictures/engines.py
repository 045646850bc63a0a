"""Workbench where there is OpenGL, and else Cycles."""

from collections.abc import Callable
from pathlib import Path

from ...core.errors import Failure
from ...core.processes import Allowance
from ...core.progress import Steps
from ..workers.job import Answer, Job
from ..workers.launch import run_job
from .messages import DRAWS, Engine


def with_any_engine(
    job_for: Callable[[Engine], Job[Answer]], folder: Path, allowance: Allowance
) -> Steps[tuple[Answer, Engine]]:
    """Blender cannot be asked whether it has OpenGL: it aborts on the first picture. `folder` is the job's own."""
    folder.mkdir(exist_ok=True)
    try:
        return (yield from run_job(job_for("BLENDER_WORKBENCH"), folder, allowance)), "BLENDER_WORKBENCH"
    except Failure:
        if (folder / DRAWS).exists():
            raise
    return (yield from run_job(job_for("CYCLES"), folder, allowance)), "CYCLES"
