"""What an artist does in the Move Character, Sound and Theatre panels. See `hands.py`."""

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


def measured():
    """On a scene with sound strips."""
    yield from arrive()
    bpy.context.scene.stagecheck_sound.target = "EBU_R128"
    yield from alone("STAGECHECK_PT_sound")
    yield from press("stagecheck.measure_sound")
    yield from idle()
    yield from photograph("sound", "UI")


def booked():
    """On a scene with a sample play beside it."""
    yield from arrive()
    bpy.ops.stagecheck.load_book(filepath=bpy.path.abspath("//lantern.toml"))
    yield from idle()
    bpy.context.scene.stagecheck_theatre.book = "//lantern.toml"
    for name in ("theatre", "owners"):
        yield from alone(f"STAGECHECK_PT_{name}")
        yield from photograph(name, "UI")
