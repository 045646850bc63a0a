"""Everything that a search is held to. It is written down and hashed before the search starts."""

import hashlib
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import bpy
import scipy

from ... import __version__
from ...checks.footing.brief import Brief
from ...checks.footing.limits import LIMITS
from ...core.errors import BadInput, Failure
from ...core.files import sha256, write_atomically
from ...core.messages import structure
from ...scene.footing.character import Character
from ...scene.footing.shot import Reading
from ...scene.footing.skin import Marks
from ...solvers.footing.problem import Problem
from .evidence import Evidence
from .request import Request


class Sealed(NamedTuple):
    """The part of the protocol that is read again."""

    brief: Brief
    character: Character
    marks: Marks
    headroom: float


def seal(evidence: Evidence, request: Request, reading: Reading, problem: Problem, source_sha256: str) -> str:
    """Returns the protocol's hash."""
    protocol = {
        "source_sha256": source_sha256,
        "method_sha256": method_sha256(),
        "versions": {"stagecheck": __version__, "blender": bpy.app.version_string, "scipy": scipy.__version__},
        "request": asdict(request),
        "limits": {limit.id: {"value": problem.brief.limits.of(limit), "unit": limit.unit} for limit in LIMITS},
        "first_frame": reading.shot.frames[0],
        "depth_candidates": problem.depths,
        "character": asdict(reading.character),
        "brief": problem.brief.to_json(),
        "headroom": reading.shot.headroom,
        "marks": asdict(reading.marks),
    }
    evidence.write("protocol", protocol)
    digest = sha256(evidence.folder / "protocol.json")
    write_atomically(evidence.folder / "protocol.sha256", f"{digest}  protocol.json\n")
    return digest


def unseal(evidence: Evidence, digest: str) -> Sealed:
    if sha256(path := evidence.folder / "protocol.json") != digest:
        raise BadInput(f"{path} has changed since the search began. Solve again.")
    data = evidence.read("protocol")
    character = structure(data["character"], Character)
    return Sealed(Brief.from_json(data["brief"]), character, Marks.from_json(data["marks"]), data["headroom"])


def method_sha256(package: Path = Path(__file__).parents[2]) -> str:
    """A hash of the code that judges and the code that proposes, to tell whether two solves used one method."""
    code = ""
    for folder in (package / "checks" / "footing", package / "solvers" / "footing"):
        if not (own := "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.py")))):
            raise Failure(f"{folder} has none of the solver's code, so its method has no hash. Reinstall Stagecheck.")
        code += own
    return hashlib.sha256(code.encode()).hexdigest()
