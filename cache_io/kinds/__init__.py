"""One file for each kind of cache. A file that is put here is found by itself.

A kind derives from `Simulation` if it has a point cache, and else from `FileCache`. `scene/` needs the kinds too, and
reaches them through `scene/simulations.py`. So they import nothing that discovers caches.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f".{_module.name}", __name__)
