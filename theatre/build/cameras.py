"""The stock cameras, the hand-held camera's operator, and the cuts between them."""

from typing import Any

import bpy
import numpy as np

from ...core.arrays import Floats
from ...solvers.handheld import Operator
from .. import layout
from ..art.brush import blob
from ..plan.blocking import Blocking
from ..plan.channels import through
from ..plan.shots import handheld_stances, shots
from .keys import key
from .lamps import stage_object
from .materials import plain
from .objects import add, aim, prism

# Place, aim and focal length.
_CAMERAS = {
    "house": ((0, -11.1, 1.9), (0, layout.ARCH_Y, 1.14), 63),
    "close": ((0, -11.1, 1.5), (0, 0, 0.85), 104),
    "catwalk": ((1.4, -7.2, 3.3), (0, -0.9, 1.15), 41),
    "handheld": ((2.6, -5.0, 0.8), (0, 0, 0.8), 40),
}
# Between shots the operator waits here, where no other camera looks.
_WAITING = (2.6, -5.4, layout.PIT_Z)
_SWAY_RADIANS = 0.004


def build_cameras(into: Any) -> None:
    for name, (at, towards, lens) in _CAMERAS.items():
        camera = add(into, f"Theatre.Camera.{name}", bpy.data.cameras.new(name), at)
        camera.data.lens, camera.data.sensor_fit = lens, "HORIZONTAL"
        aim(camera, towards)
    half = blob(
        0,
        0,
        0.2,
        0,
        0.2,
        0.9,
        0.28,
        1.45,
        0.05,
        1.5,
        0.13,
        1.7,
        0,
        1.82,
        -0.13,
        1.7,
        -0.05,
        1.5,
        -0.28,
        1.45,
        -0.2,
        0.9,
        -0.2,
        0,
    )
    figure = prism("Operator", half * [1, Operator.height / 1.8], -0.1, 0.1, plain("#1d1a24", "house"))
    add(into, "Theatre.Operator", figure, _WAITING).visible_shadow = False


def cut_cameras(blocking: Blocking) -> None:
    book, scene = blocking.book, bpy.context.scene

    def camera(name: str) -> Any:
        return stage_object(book, f"Theatre.Camera.{name}" if name in layout.CAMERAS else name, "CAMERA")

    cuts = {1: "house"} | {layout.frame_at(cut.at): cut.camera for cut, _ in shots(book)}
    for frame, name in cuts.items():
        scene.timeline_markers.new(f"camera {name}", frame=frame).camera = camera(name)
    scene.camera = camera(cuts[1])
    if "handheld" in cuts.values():
        carried = _carried(blocking)
        for thing, columns in ((camera("handheld"), 0), (stage_object(book, "Theatre.Operator", "MESH"), 6)):
            key(thing, "location", carried[:, columns : columns + 3])
            key(thing, "rotation_euler", carried[:, columns + 3 : columns + 6])


def _carried(blocking: Blocking) -> Floats:
    """`(frames, 12)`: place and angles of the hand-held camera, and then of its operator."""
    times = blocking.times
    carried = np.tile([*_CAMERAS["handheld"][0], np.pi / 2, 0, 0, *_WAITING, 0, 0, np.pi], (len(times), 1))
    for cut, until in shots(blocking.book):
        live = slice(layout.frame_at(cut.at) - 1, layout.frame_at(until) - 1)
        if cut.aim and len(times[live]):
            stances, placements = handheld_stances(blocking, cut, until)
            rows = np.array(
                [[*each.lens, *each.camera_rotation, *each.stand, *each.operator_rotation] for each in placements]
            )
            carried[live] = through(rows)(np.maximum(times[live] - cut.at, 0), stances[-1] - cut.at)
            carried[live, 3:6] += _SWAY_RADIANS * np.sin(np.outer(times[live], [1.9, 1.1, 1.4]))
    return carried
