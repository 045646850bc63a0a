"""Stagecheck proves that a Blender shot still performs after it is saved.

This module registers the add-on and names the public API. It imports nothing until asked, so that enabling is quick
and the terminal needs no Blender of its own.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

__version__ = "0.1.0"

# Public name -> the module that defines it.
_API = {
    "BadInput": ".core.errors",
    "Check": ".checks.catalogue",
    "Failure": ".core.errors",
    "Finding": ".core.findings",
    "Limit": ".core.limits",
    "Report": ".core.findings",
    "Store": ".production.store.store",
    "bake": ".api",
    "commit": ".api",
    "hold": ".api",
    "set_limit": ".scene.settings.gate",
    "set_severity": ".scene.settings.gate",
    "solve": ".api",
    "tune": ".api",
    "validate": ".api",
    "verify": ".api",
    "finish": ".core.progress",
    "register_check": ".checks.catalogue",
    "unregister_check": ".checks.catalogue",
    "Act": ".production.sound.mixing",
    "Target": ".checks.sound.targets",
    "measure_sounds": ".production.sound.measuring",
    "mix_acts": ".production.sound.mixing",
    "normalise_sound": ".production.sound.normalising",
    "regenerate_sound": ".production.sound.regenerating",
    "diff": ".api",
    "accept": ".api",
    "link": ".api",
    "approve": ".production.versions.remarking",
    "note": ".production.versions.remarking",
    "pin": ".production.versions.remarking",
    "pack": ".api",
    "prune": ".api",
    "restore": ".api",
    "export": ".api",
    "playblast": ".api",
    "write_report": ".api",
    "pyblish_plugins": ".production.publishing.flow",
    "junit": ".production.reports.junit",
    "report_page": ".production.reports.report_page",
    "waive": ".scene.settings.gate",
    "set_loudness_target": ".scene.settings.sound",
    "measure_scene_sound": ".production.inspection.sound_and_view",
    "check_view": ".production.inspection.sound_and_view",
    "catalogue_cameras": ".production.inspection.cameras",
    "declare_subject": ".scene.settings.view",
}


def __getattr__(name: str) -> Any:
    if name == "cli":
        return importlib.import_module(".cli", __name__)
    if name not in _API:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_API[name], __name__), name)


def __dir__() -> list[str]:
    return sorted([*_API, "register", "unregister"])


def _parts() -> list[ModuleType]:
    """The modules that hold Blender classes, in the order they are registered: by package, then by name."""
    parts = []
    for name in (".scene.settings", ".operators", ".panels"):
        package = importlib.import_module(name, __name__)
        for module in pkgutil.iter_modules(package.__path__):
            parts.append(importlib.import_module(f".{module.name}", package.__name__))
    return parts


def register() -> None:
    """Register each part's `CLASSES`, then call its own `register`, if it has one."""
    import bpy

    for part in _parts():
        for cls in getattr(part, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(part, "register"):
            part.register()


def unregister() -> None:
    import bpy

    for part in reversed(_parts()):
        if hasattr(part, "unregister"):
            part.unregister()
        for cls in reversed(getattr(part, "CLASSES", ())):
            bpy.utils.unregister_class(cls)
