"""Stagecheck as a pyblish validator. A host runs this file by itself, outside any package."""

import importlib
import sys
from pathlib import Path
from typing import Any

import pyblish.api

try:  # AYON's Publisher offers actions only after an error of its own kind
    from ayon_core.pipeline.publish import PublishValidationError as Refusal
except ImportError:
    Refusal = ValueError

REPORT = "stagecheckReport"  # its key in the context's data


def _module(name: str) -> Any:
    """From the enabled extension, whose package's name depends on its repository, or else the Python package."""
    operator = getattr(getattr(sys.modules.get("bpy"), "types", None), "STAGECHECK_OT_validate", None)
    package = operator.__module__.rpartition(".operators.")[0] if operator else "stagecheck"
    return importlib.import_module(f"{package}.{name}")


def _options(plugin: Any) -> Any:
    return _module("production.gate.options").Options(scripts=plugin.scripts, quick=plugin.quick, strict=plugin.strict)


class RepairWithStagecheck(pyblish.api.Action):
    """Insert the held frame, and bake again what no longer fits."""

    label = "Repair"
    on = "failed"
    icon = "wrench"

    def process(self, context: Any, plugin: Any) -> None:
        if REPORT not in context.data:
            raise ValueError("Stagecheck could not judge the scene, so it has nothing to repair. Read its error.")
        flow, file = _module("production.publishing.flow"), context.data.get("currentFile")
        _module("core.progress").finish(flow.repair_current(file, context.data[REPORT], _options(plugin)))
        self.log.info("Repaired. Validate again.")


class ValidateStagecheck(pyblish.api.ContextPlugin):
    """The saved scene must replay, render what it plays, and hold a usable take."""

    label = "Stagecheck"
    order = pyblish.api.ValidatorOrder + 0.4  # after the quick ones: it may bake
    actions = [RepairWithStagecheck]
    optional = True

    # As the flags of `stagecheck validate`.
    scripts = quick = strict = False

    def process(self, context: Any) -> None:
        flow, file = _module("production.publishing.flow"), context.data.get("currentFile")
        context.data.pop(REPORT, None)
        if file and Path(file).suffix.lower() != ".blend":
            self.log.info("%s is not a Blender scene, so Stagecheck has not looked at it.", file)
            return
        try:
            report = _module("core.progress").finish(flow.validate_current(file, _options(self)))
        except _module("core.errors").BadInput as error:
            raise Refusal(str(error)) from None
        context.data[REPORT] = report
        for finding in flow.problems(report, "warning", "not_measured", "open"):
            self.log.warning("%s", flow.sentence(finding))
        if refusals := flow.problems(report, "refused"):
            raise Refusal("\n\n".join(map(flow.sentence, refusals)))
