"""The built-in steps and gates of the cast, for the step runner."""

from dataclasses import replace
from functools import partial

from ..core.errors import BadInput
from ..core.files import read_json, sha256
from ..core.findings import Finding
from ..core.limits import Limits
from ..core.messages import structure
from ..core.progress import Steps
from ..production.runner import Builtin, Call, GateCall, GateKind, Toolbox
from ..production.runner.standard import MESH_FIGURES
from ..production.workers.job import Job
from .messages import Likeness, Measured, Perform, ProveCharacter

_OPTIONS = {
    "cut_out": (),
    "views": (),
    "split": ("part_arms",),
    "mesh": ("part", "method", "resolution"),
    "weld": ("part", "triangles"),
    "rig": (),
    "graft": ("name", "height"),
    "export": ("walk",),
}


def _perform(step: str, call: Call) -> Steps[list[Finding]]:
    return call.in_blender(Perform(step, call.inputs, call.outputs, dict(call.options)))


def _limits(call: GateCall) -> Limits:
    """The project's, which the recipe wrote into the gate, under the gate's own `limit`."""
    from ..checks.identity import COLOUR

    try:
        project = structure(call.options.get("project", {}), Limits)
    except (ExceptionGroup, TypeError):
        raise BadInput("The gate's project option is not as `stagecheck cast` wrote it.") from None
    if (limit := call.options.get("limit")) is None:
        return project
    if type(limit) not in (int, float) or not 0 < limit < 1000:
        raise BadInput("The gate's limit must be a number above 0.")
    return Limits({COLOUR.id: limit}).over(project)


def _likeness(call: GateCall) -> Likeness:
    picture = call.folder / str(call.options.get("picture", f"{call.file.name}.identity.png"))
    marks, views = (
        call.folder / str(call.options[key]) if key in call.options else None for key in ("landmarks", "views")
    )
    if (part := call.options.get("part", "")) not in ("", "body", "head"):
        raise BadInput('The gate\'s part must be "body" or "head".')
    return Likeness(call.file, call.folder / call.options["drawing"], picture, _limits(call), marks, views, part)


def _prove(call: GateCall, job: Job[Measured]) -> Steps[list[Finding]]:
    measured = yield from call.in_blender(job)
    figures = replace(call, kind="views" if "views" in measured.figures else "mesh", subject=call.file.name)
    return [*figures.judge(measured.figures), *_limits(call).waived(measured.findings)]


def _identity(call: GateCall) -> Steps[list[Finding]]:
    return _prove(call, _likeness(call))


def _character(call: GateCall) -> Steps[list[Finding]]:
    source, digest = call.options["source"], sha256(call.file)
    if digest == sha256(call.folder / source):
        copy = Finding("copy", "passed", call.file.name, cause=f"It has the hash of {source}.")
    else:
        copy = Finding("copy", "refused", call.file.name, cause=f"It is not a copy of {source}.", fix="Copy it again.")
    still_arms = read_json(call.folder / call.options["landmarks"])["still_arms"]
    findings = yield from _prove(call, ProveCharacter(_likeness(call), call.folder / "pose.png", still_arms))
    return [replace(each, stage="reopened") for each in (replace(copy, details={"sha256": digest}), *findings)]


_REVISION = 2
_COMPARING = ("drawing", "picture", "limit", "project", "landmarks", "views", "part")
_PROVING = ("source", "landmarks")
TOOLBOX = Toolbox(
    builtins={
        f"cast.{step}": Builtin(partial(_perform, step), options, _REVISION) for step, options in _OPTIONS.items()
    },
    gates={
        "identity": GateKind(
            _identity, ("views", *MESH_FIGURES), _COMPARING, ("drawing",), _REVISION, ("landmarks", "views")
        ),
        "character": GateKind(
            _character, MESH_FIGURES, (*_COMPARING, "source"), ("drawing", *_PROVING), _REVISION, ("views",)
        ),
    },
)
