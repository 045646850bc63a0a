"""The two jobs of the gate: prepare a candidate, and reopen it."""

import importlib
import pkgutil
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ...cache_io import state
from ...cache_io.location import frames_of
from ...cache_io.moving import open_at, save
from ...checks.findings import Stage
from ...checks.limits import Limits
from ...checks.progress import Progress, Steps, portion
from ...checks.recording import Recording
from ...scene import settings
from ...scene.exposure import as_rendered, fabric_bare
from ...scene.inventory import inventory
from ...scene.recorder import record
from ...scene.settings.gate import limits_of
from ..gate import Task
from .baking import bake_all
from .capacity import require_capacity
from .early import early_refusals
from .repairs import plan_bakes


def prepare(
    source: str, home: str, candidate: str, work: str, scripts: bool, tracks: list[str], task: dict[str, Any]
) -> Steps[dict[str, Any]]:
    """Open the source in the candidate's place, repair and bake it, save it, and record it as it is in memory.

    `home` is the working file's folder, and `task` a `production.gate.Task`.
    """
    yield Progress("Opening the scene")
    register_settings()
    scene = open_at(Path(source), Path(candidate), scripts=scripts)
    require_capacity(scene)
    limits = limits_of(scene).over(Limits.from_json(task["project"]))
    plan = plan_bakes(scene, Task(**task))
    if plan.baked and task["checks"] is None:
        yield Progress("Baking", 0, early_refusals(scene, limits, Path(work)))
    yield from portion(bake_all(scene, plan.baked, Path(work), scripts), 0, 0.7)
    yield Progress("Saving the candidate", 0.7)
    save(Path(candidate))
    recording = yield from portion(record_exposed(scene, tracks, Path(work), "live", Path(home)), 0.7, 1)
    return {
        "recording": recording.folder,
        "limits": limits.to_json(),
        "blender": bpy.app.version_string,
        "found": inventory(scene),
        "baked": [each.subject for each in plan.baked],
        "repairs": plan.repairs,
        "fresh": plan.fresh,
        "changed": plan.changed,
        "exported": {each.subject: frames_of(each) for each in plan.baked if each.modifier and task["export"]},
    }


def reopen(candidate: str, work: str, tracks: list[str], scripts: bool) -> Steps[Path]:
    """Open the saved candidate as any user would, and record it."""
    yield Progress("Reopening the saved file")
    register_settings()
    scene = open_at(Path(candidate), Path(candidate), scripts=scripts)
    recording = yield from record_exposed(scene, tracks, Path(work), "reopened", Path(candidate).parent)
    return recording.folder


def register_settings() -> None:
    """A scene's settings can be read only through their classes."""
    for found in pkgutil.iter_modules(settings.__path__):
        module = importlib.import_module(f".{found.name}", settings.__name__)
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()


def record_exposed(scene: bpy.types.Scene, tracks: list[str], work: Path, stage: Stage, home: Path) -> Steps[Recording]:
    with as_rendered(scene), fabric_bare(scene):
        return (yield from record(scene, tracks, work / stage, stage, {"caches": partial(state.attach, home=home)}))
