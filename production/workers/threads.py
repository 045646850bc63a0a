"""Keep Blender to the threads that the worker was allowed."""

import ctypes
from pathlib import Path

import bpy

from ...core.processes import own_threads
from ...scene.compat import THREAD_POOL_OBEYS

_CREATE_CONTROL = "_ZN3tbb6detail2r16createERNS0_2d114global_controlE"  # tbb::detail::r1::create(global_control&)
_MAX_ALLOWED_PARALLELISM = 0


class _GlobalControl(ctypes.Structure):
    _fields_ = (("value", ctypes.c_size_t), ("reserved", ctypes.c_ssize_t), ("parameter", ctypes.c_int))


_in_force: list[_GlobalControl] = []  # the library keeps a pointer to it


def limit_threads() -> None:
    """The application takes `--threads`. The `bpy` wheel takes no arguments, so tell oneTBB, its thread pool."""
    if bpy.app.binary_path or not THREAD_POOL_OBEYS or not (threads := own_threads()):
        return
    wheel = Path(bpy.utils.resource_path("LOCAL")).parent
    for library in (*wheel.glob("lib/libtbb.so.12"), *wheel.glob("lib/libtbb.dylib")):
        if create := getattr(ctypes.CDLL(str(library)), _CREATE_CONTROL, None):
            _in_force.append(_GlobalControl(threads, 0, _MAX_ALLOWED_PARALLELISM))
            create(ctypes.byref(_in_force[-1]))
