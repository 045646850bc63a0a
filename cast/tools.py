"""The built-in steps and gates of the cast, for the step runner."""

from collections.abc import Callable
from dataclasses import replace

from ..core.errors import BadInput
from ..core.files import read_json, sha256
from ..core.findings import Finding
from ..core.progress import Steps
from ..production.runner import Builtin, Call, GateCall, GateKind, Toolbox
from ..production.runner.standard import MESH_FIGURES

_OPTIONS = {
    "cut_out": (),
    "views": (),
    "split": (),
    "mesh": ("part", "method", "resolution"),
    "weld": ("part", "triangles"),
    "rig": (),
    "graft": ("name", "height"),
    "export": ("walk",),
}


def _in_worker(step: str) -> Callable[[Call], Steps[list[Finding]]]:
    def run(call: Call) -> Steps[list[Finding]]:
        files = {"inputs": call.inputs, "outputs": call.outputs}
        findings = yield from call.in_blender("cast.jobs:perform", step=step, options=call.options, **files)
        return [Finding.from_json(each) for each in findings]

    return run


def _prove(call: GateCall, job: str, **more: object) -> Steps[list[Finding]]:
    from ..checks.identity import LIMIT_DELTA_E

    limit = call.options.get("limit", LIMIT_DELTA_E)
    if type(limit) not in (int, float) or not 0 < limit < 1000:
        raise BadInput("The gate's limit must be a number above 0.")
    answer = yield from call.in_blender(
        f"cast.proof:{job}",
        file=call.file,
        subject=call.file.name,
        drawing=call.folder / call.options["drawing"],
        picture=call.folder / str(call.options.get("picture", f"{call.file.name}.identity.png")),
        limit=limit,
        **more,
    )
    figures = replace(call, kind="views" if "views" in answer["figures"] else "mesh", subject=call.file.name)
    return [*figures.judge(answer["figures"]), *map(Finding.from_json, answer["findings"])]


def _identity(call: GateCall) -> Steps[list[Finding]]:
    return _prove(call, "likeness")


def _character(call: GateCall) -> Steps[list[Finding]]:
    source, digest = call.options["source"], sha256(call.file)
    if digest == sha256(call.folder / source):
        copy = Finding("copy", "passed", call.file.name, cause=f"It has the hash of {source}.")
    else:
        copy = Finding("copy", "refused", call.file.name, cause=f"It is not a copy of {source}.", fix="Copy it again.")
    still_arms = read_json(call.folder / call.options["landmarks"])["still_arms"]
    findings = yield from _prove(call, "character", pose_picture=call.folder / "pose.png", still_arms=still_arms)
    return [replace(each, stage="reopened") for each in (replace(copy, details={"sha256": digest}), *findings)]


_COMPARING = ("drawing", "picture", "limit")
_PROVING = ("source", "landmarks")
TOOLBOX = Toolbox(
    builtins={f"cast.{step}": Builtin(_in_worker(step), options) for step, options in _OPTIONS.items()},
    gates={
        "identity": GateKind(_identity, ("views", *MESH_FIGURES), _COMPARING, reads=("drawing",)),
        "character": GateKind(_character, MESH_FIGURES, (*_COMPARING, *_PROVING), reads=("drawing", *_PROVING)),
    },
)
