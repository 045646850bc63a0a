"""The stock cameras, the hand-held camera's operator, and the cuts between them."""

from typing import Any

import bpy
import numpy as np

from ...solvers.handheld import Operator
from .. import layout
from ..art.brush import blob
from ..plan.blocking import Blocking
from ..plan.framing import moved
from ..plan.shots import WAITING, Shot, carried, shots
from .keys import key
from .lamps import stage_object
from .materials import plain
from .objects import add, aim, block, prism

_PLASTER = "#b9a98f"


def build_cameras(into: Any) -> None:
    for name in layout.CAMERAS:
        _stock_camera(into, name)
    half = blob(0, 0, 0.2, 0, 0.2, 0.9, 0.28, 1.45, 0.05, 1.5, 0.13, 1.7, 0, 1.82,
                -0.13, 1.7, -0.05, 1.5, -0.28, 1.45, -0.2, 0.9, -0.2, 0)  # fmt: skip
    figure = prism("Operator", half * [1, Operator.height / 1.8], -0.1, 0.1, plain("#1d1a24", "house"))
    add(into, "Theatre.Operator", figure, WAITING).visible_shadow = False


def _stock_camera(into: Any, name: str) -> None:
    at, towards, lens = layout.CAMERA_SETUPS[name]
    camera = add(into, f"Theatre.Camera.{name}", bpy.data.cameras.new(name), at)
    camera.data.lens, camera.data.sensor_fit = lens, "HORIZONTAL"
    if name == "backstage":
        camera.data.clip_start = layout.BACKSTAGE_CUTAWAY
    aim(camera, towards)


def cut_cameras(into: Any, blocking: Blocking) -> None:
    book, scene = blocking.book, bpy.context.scene
    cuts = {}
    for number, shot in enumerate(shots(book), start=1):
        name = shot.cut.camera
        if name == "backstage" and "Theatre.Camera.backstage" not in scene.objects:  # a prepared stage need not have it
            _stock_camera(into, name)
        camera = stage_object(book, f"Theatre.Camera.{name}" if name in layout.CAMERAS else name, "CAMERA")
        if shot.moves:
            camera = _moving(into, f"{camera.name}.Shot {number}", camera, blocking, shot)
        cuts[layout.frame_at(shot.cut.at)] = name, camera
    for frame, (name, camera) in cuts.items():
        scene.timeline_markers.new(f"camera {name}", frame=frame).camera = camera
    scene.camera = cuts[1][1]
    if any(name == "backstage" for name, _ in cuts.values()):  # dark rods do not show against nothing
        wall = block(
            "Understage", (-3.3, layout.CURTAIN_Y, -1.7), (3.3, layout.CURTAIN_Y + 0.01, -0.01), plain(_PLASTER)
        )
        add(into, "Understage", wall).visible_shadow = False
    if any(name == "handheld" for name, _ in cuts.values()):
        rows = carried(blocking)
        for name, kind, columns in (("Theatre.Camera.handheld", "CAMERA", 0), ("Theatre.Operator", "MESH", 6)):
            key(stage_object(book, name, kind), "location", rows[:, columns : columns + 3])
            key(stage_object(book, name, kind), "rotation_euler", rows[:, columns + 3 : columns + 6])


def _moving(into: Any, name: str, camera: Any, blocking: Blocking, shot: Shot) -> Any:
    """A copy that belongs to the play, so that the stage's own camera stays where it stands."""
    bpy.context.view_layer.update()
    start = np.r_[camera.matrix_world.translation, camera.matrix_world.to_euler()]
    rows, copy = moved(blocking, shot, start), add(into, name, camera.data)
    key(copy, "location", rows[:, :3])
    key(copy, "rotation_euler", rows[:, 3:])
    return copy
