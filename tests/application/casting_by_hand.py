"""What an artist does in the Cast panel. See `hands.py`."""

import bpy
from hands import addon, move, pause, photograph, press, region, tap, window
from scripts import alone, arrive


def landmarks():
    """On a saved file beside porter.png: drag one knee, and save."""
    yield from arrive()
    settings = bpy.context.scene.stagecheck_cast
    settings.drawing = "//porter.png"
    yield from alone("STAGECHECK_PT_cast")
    yield from press("stagecheck.place_landmarks")

    (operator,) = window().modal_operators
    origin, scale = operator._frame()
    view, knee = region("WINDOW"), operator._board.points["left_knee"].copy()
    x, y = (origin + scale * knee + (view.x, view.y)).round().astype(int).tolist()
    yield from move(x, y)
    window().event_simulate("LEFTMOUSE", "PRESS", x=x, y=y)
    yield from pause()
    yield from move(x + 10, y + 30)
    yield from pause()
    window().event_simulate("LEFTMOUSE", "RELEASE", x=x + 10, y=y + 30)
    yield from photograph("landmarks")
    yield from tap("RET")

    assert not window().modal_operators
    saved = addon("cast.placing").Board.of(addon("operators.cast").order_of(bpy.context)).points["left_knee"]
    assert abs((saved - knee) * scale - (10, 30)).max() < 2, (saved - knee) * scale
