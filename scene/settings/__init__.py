"""What the user sets on a scene. Each module holds property groups in `CLASSES`, and a format number."""

import importlib
import pkgutil

import bpy


def register_settings() -> None:
    """For a worker, which has no add-on. A scene's settings can be read only through their classes."""
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f".{found.name}", __name__)
        for cls in getattr(module, "CLASSES", ()):
            bpy.utils.register_class(cls)
        if hasattr(module, "register"):
            module.register()
