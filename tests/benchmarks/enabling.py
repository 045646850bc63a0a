"""How long enabling takes, in a Blender that has just started: `./dev python tests/benchmarks/enabling.py`."""

import time

import bpy  # noqa: F401 - Blender's own start is not counted

if __name__ == "__main__":
    wall, cpu = time.perf_counter(), time.thread_time()
    import stagecheck

    stagecheck.register()
    print(f"{time.perf_counter() - wall:.3f} s, of which {time.thread_time() - cpu:.3f} s on the CPU")
    stagecheck.unregister()
