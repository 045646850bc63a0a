"""Validate and repair the scene that a host is about to publish: the open one, or else a saved file."""

import sys
from dataclasses import replace
from pathlib import Path

from ...core.errors import BadInput
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.summary import readable
from ..gate.commit import validate
from ..gate.options import Options
from ..gate.rewrite import BAKE, hold, rewrite
from ..gate.sources import blend_path


def pyblish_plugins() -> str:
    """The folder to give to `pyblish.api.register_plugin_path`, or to put in `PYBLISHPLUGINPATH`."""
    return str(Path(__file__).with_name("plugins"))


def validate_current(file: str | None, options: Options) -> Steps[Report]:
    """`file` is the host's current one, if it names any."""
    if not _is_open(file):
        return validate(file or "", options)
    from ..gate.open_scene import OpenScene

    return validate(OpenScene.now(), options)


def repair_current(file: str | None, refused: Report, options: Options) -> Steps[None]:
    """Make the repairs of `commit --repair`, but in the scene itself. An open scene is left unsaved."""
    must_hold = any(each.repair == "hold" for each in refused.refusals)
    stale = tuple(sorted({each.subject for each in refused.refusals if each.repair == "rebake"}))
    if not must_hold and not stale:
        raise BadInput(f"No repair is known for this. {' '.join(map(sentence, problems(refused, 'refused')))}")
    if _is_open(file):
        import bpy

        from ..gate.open_scene import bake_open_scene, hold_open_scene

        if must_hold:
            hold_open_scene(bpy.context.scene)
        if stale:
            _require_passed((yield from bake_open_scene(options)))
    elif stale:
        treatment = replace(BAKE, hold=must_hold, rebake=stale)
        _require_passed((yield from rewrite(file or "", file or "", treatment, options)))
    else:
        _require_passed((yield from hold(file or "", file or "", options)))


def problems(report: Report, *statuses: str) -> list[Finding]:
    return [each for each in readable(report.findings) if each.status in statuses]


def sentence(finding: Finding) -> str:
    return f"{finding.check}: {finding.cause} {finding.fix}".rstrip()


def _is_open(file: str | None) -> bool:
    """A host that is not Blender is not made to import it."""
    bpy = sys.modules.get("bpy")
    if not bpy and not file:
        raise BadInput('The publish names no scene. Collect the path of its .blend as context.data["currentFile"].')
    return bool(bpy and (not file or (bpy.data.filepath and blend_path(file) == blend_path(bpy.data.filepath))))


def _require_passed(report: Report) -> None:
    if refusals := problems(report, "refused"):
        raise BadInput(f"The repair did not hold, and was not kept. {' '.join(map(sentence, refusals))}")
