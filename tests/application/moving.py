"""What an artist does in the Move Character panel. See `hands.py`."""

import bpy
from hands import photograph, press
from scripts import alone, arrive, idle, state


def moved():
    """On a saved walk beside a slope."""
    yield from arrive()
    bpy.context.scene.stagecheck_solve.camera_right = 1.2
    yield from alone("STAGECHECK_PT_solve")
    yield from press("stagecheck.solve(")
    yield from idle()
    assert state.file.footing.status == "passed"
    yield from photograph("moved", "UI")
