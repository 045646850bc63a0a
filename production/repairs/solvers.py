"""The job that reads a scene's solver settings."""

from ...cache_io.save_as import open_at
from ...core.solver_settings import Solver
from ...scene.solver_settings import solvers_of
from .takes import ReadSolvers


def read_solvers(job: ReadSolvers) -> list[Solver]:
    return solvers_of(open_at(job.blend, job.blend, scripts=job.scripts))
