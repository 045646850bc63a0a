"""The stock puppet's parts, in the pixels of `puppets/reference.toml`: y runs down, and the figure faces right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .brush import CREAM, GOLD, INK, Canvas, Pixels, blend, blob, box, oval, polygon, star, stroke

_BOOTS = "#4a2f26"


@dataclass(frozen=True)
class Look:
    costume: str
    colour: str
    skin: str
    hair: str
    hem: float

    @classmethod
    def of(cls, costume: str, colour: str | None, skin: str | None) -> "Look":
        usual = _LOOKS[costume]
        return cls(costume, colour or usual.colour, skin or usual.skin, usual.hair, usual.hem)


_LOOKS = {
    "girl": Look("girl", "#d4483b", "#f0c29b", "#5a2e1e", 480),
    "elder": Look("elder", "#2f7f8c", "#d9a57c", "#e9e6e0", 520),
    "jester": Look("jester", "#e9a426", "#a8704b", "#2f2226", 430),
    "queen": Look("queen", "#7b4397", "#8a573a", "#241a20", 555),
}
COSTUMES = tuple(_LOOKS)


def paint_part(part: str, look: Look) -> Pixels:
    canvas = Canvas((0, 600, 400, 0), 1.5, ink=4.5)
    PARTS[part](canvas, look)
    return canvas.finished()


def _body(canvas: Canvas, look: Look) -> None:
    if look.costume == "girl":
        for step in range(5):
            canvas.paint(oval(150 - 4 * step, 215 - 22 * (4 - step) + 20, 15 - step, 16), look.hair)
        canvas.paint(polygon(134, 246, 118, 266, 134, 260, 150, 267), GOLD)
    canvas.paint(stroke(26, 203, 160, 201, 200), look.skin)
    canvas.paint(blob(180, 186, 224, 186, 246, 240, 232, 300, 238, 346, 162, 346, 170, 300, 156, 230), look.colour)
    canvas.tint(stroke(16, 220, 204, 234, 244, 222, 310), CREAM, 0.9)
    for x, y in ((228, 232), (229, 258), (225, 284)):
        canvas.tint(oval(x, y, 4), _BOOTS)
    canvas.paint(stroke(16, 171, 326, 200, 330, 229, 326), GOLD)
    for x in range(176, 232, 13):
        canvas.paint(oval(x, 194 - abs(x - 202) / 5, 10, 9), CREAM)
    _head(canvas, look)
    _HEADGEAR[look.costume](canvas, look)


def _head(canvas: Canvas, look: Look) -> None:
    nose = 278 if look.costume in ("elder", "jester") else 268
    face = (160, 70, 225, 62, 252, 92, 251, 116, nose, 134, nose, 138, 250, 142, 252, 166, 224, 182, 176, 170, 148, 125)
    canvas.paint(blob(*face), look.skin, blend(look.skin, "#c0504a", 0.14))
    canvas.tint(oval(219, 143, 14, 11), "#e0524d", 0.4)
    canvas.tint(oval(231, 115, 9, 8), "#fffaf0")
    canvas.tint(oval(234, 115, 5.5, 7), INK)
    canvas.tint(stroke(3.5, 220, 113, 230, 104, 241, 110), INK)
    canvas.tint(stroke(4, 219, 99, 231, 93, 243, 98), look.hair)
    canvas.tint(stroke(3.5, 232, 152, 240, 159, 250, 156), "#8c2626")
    hair = (250, 88, 236, 54, 180, 48, 140, 86, 138, 140, 166, 176, 190, 150, 196, 108, 222, 84)
    canvas.paint(blob(*hair), look.hair)
    canvas.paint(oval(194, 130, 8, 12), look.skin)


def _ribbon(canvas: Canvas, look: Look) -> None:
    canvas.paint(stroke(9, 214, 58, 186, 80, 170, 126), look.colour)
    canvas.paint(star(204, 66, 20, rays=6, waist=0.62), CREAM)
    canvas.paint(oval(204, 66, 7), GOLD)


def _tall_hat(canvas: Canvas, look: Look) -> None:
    canvas.paint(blob(196, 134, 222, 156, 256, 148, 266, 186, 250, 236, 250, 236, 214, 204, 192, 168), look.hair)
    canvas.paint(stroke(13, 254, 146, 238, 150, 222, 162, end=5), look.hair)
    canvas.paint(polygon(160, 72, 156, 14, 228, 8, 234, 66), "#3b3548")
    canvas.paint(polygon(160, 70, 159, 52, 232, 46, 234, 64), GOLD)
    canvas.paint(stroke(13, 134, 80, 198, 76, 264, 66), "#3b3548")


def _cap_and_bells(canvas: Canvas, look: Look) -> None:
    canvas.paint(stroke(50, 178, 72, 150, 14, 126, 60, end=8), "#c5392f")
    canvas.paint(stroke(48, 212, 64, 240, 6, 274, 42, end=8), "#2e8b6a")
    canvas.paint(stroke(17, 150, 94, 196, 72, 246, 76), look.colour)
    for x, y in ((125, 68), (275, 50)):
        canvas.paint(oval(x, y, 9), GOLD)


def _crown(canvas: Canvas, look: Look) -> None:
    canvas.paint(oval(140, 142, 24, 27), look.hair)
    canvas.paint(polygon(166, 68, 154, 20, 178, 42, 196, 10, 212, 40, 238, 18, 230, 66), GOLD)
    for x, y in ((178, 56), (198, 54), (218, 55)):
        canvas.tint(oval(x, y, 5), "#c5392f")
    canvas.paint(oval(194, 150, 6, 8), GOLD)


def _skirt(canvas: Canvas, look: Look) -> None:
    flare, hem = 40 + (look.hem - 330) * 0.17, look.hem
    left, right = 200 - flare, 200 + flare
    for step in range(7):
        canvas.paint(oval(left + 13 + step * (2 * flare - 26) / 6, hem - 2, 12, 15), CREAM)
    outline = (
        200,
        300,
        232,
        322,
        246,
        370,
        right,
        hem,
        right,
        hem,
        200,
        hem + 8,
        left,
        hem,
        left,
        hem,
        154,
        370,
        168,
        322,
    )
    canvas.paint(blob(*outline), look.colour)
    for spread in (-0.55, 0, 0.55):
        canvas.tint(stroke(3, 200 + 30 * spread, 350, 200 + flare * spread, hem - 30, end=9), INK, 0.2)
    canvas.tint(stroke(11, left + 12, hem - 20, 200, hem - 13, right - 12, hem - 20), GOLD)
    for spread in (-0.7, -0.25, 0.25, 0.7):
        canvas.tint(star(200 + (flare - 12) * spread, hem - 42, 8, rays=4), CREAM)


def _leg(x: float, shade: float) -> Callable[[Canvas, Look], None]:
    def paint(canvas: Canvas, look: Look) -> None:
        canvas.paint(stroke(28, x - 4, 345, x - 3, 460, x - 8, 570, end=19), blend(CREAM, INK, shade))
        for y in range(440, 550, 22):
            canvas.tint(box(x - 22, y, x + 14, y + 9), blend(look.colour, INK, 0.25 + shade), 0.85)
        boot = (-22, 548, 6, 548, 4, 570, 30, 574, 30, 594, -22, 594, -22, 594)
        canvas.paint(blob(*boot) + np.array([x, 0]), blend(_BOOTS, INK, shade))

    return paint


def _upper_arm(canvas: Canvas, look: Look) -> None:
    sleeve = blend(look.colour, CREAM, 0.18)
    canvas.paint(stroke(32, 200, 218, 190, 315, end=25), sleeve)
    canvas.paint(oval(199, 225, 23, 28), sleeve)
    canvas.paint(oval(200, 215, 5), GOLD)


def _forearm(canvas: Canvas, look: Look) -> None:
    canvas.paint(stroke(9, 235, 394, 254, 399, end=8), look.skin)
    canvas.paint(stroke(11, 240, 406, 248, 421.5, end=8), look.skin)
    canvas.paint(stroke(17, 222, 374, 235, 400, end=23), look.skin)
    canvas.paint(stroke(26, 190, 315, 219, 368), blend(look.colour, CREAM, 0.18))
    canvas.paint(stroke(11, 212, 381, 233, 369), CREAM)
    canvas.paint(oval(190, 315, 5), GOLD)


_HEADGEAR = {"girl": _ribbon, "elder": _tall_hat, "jester": _cap_and_bells, "queen": _crown}
PARTS = {
    "body": _body,
    "skirt": _skirt,
    "near_leg": _leg(222, 0.0),
    "far_leg": _leg(190, 0.22),
    "upper_arm": _upper_arm,
    "forearm": _forearm,
}
