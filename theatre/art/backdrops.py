"""Backdrops, and the painted front of the house, in centimetres."""

import numpy as np

from ...core.arrays import Floats
from .. import layout
from .brush import CREAM, GOLD, INK, Canvas, Pixels, blend, blob, box, oval, star, stroke

BACKDROP_BOUNDS = (-350, 0, 350, 280)
FRONT_BOUNDS = (-340, -75, 340, 310)
SCREEN_CENTRES = {"left": (-122, 231), "right": (122, 231)}
SCREEN_SIZE = (214, 54)

# The sky at its top and at the horizon, and the nearest hills.
BACKDROPS = {
    "day": ("#4f9fd8", "#e4f1e0", "#5d9c4c"),
    "dusk": ("#54428e", "#ffb877", "#4a3a55"),
    "night": ("#111a45", "#41609c", "#16263c"),
}


def paint_backdrop(name: str) -> Pixels:
    zenith, horizon, land = BACKDROPS[name]
    canvas, random = Canvas(BACKDROP_BOUNDS, 2), np.random.default_rng(5)
    canvas.wash(box(*BACKDROP_BOUNDS), zenith, horizon)
    x, y, disc = {"day": (-120, 150, "#fff0a8"), "dusk": (60, 105, "#fff0c0"), "night": (-45, 150, "#fbf3d5")}[name]
    for radius in range(66, 20, -9):
        canvas.tint(oval(x, y, radius), disc, 0.055)
    canvas.wash(oval(x, y, 21), disc)
    if name == "night":
        for x, y, size in random.uniform((-345, 95, 1), (345, 275, 3.4), (120, 3)):
            canvas.tint(star(x, y, size * 1.2, rays=4, waist=0.35), CREAM, size / 3.4)
    else:
        for x, y in ((-270, 150), (-40, 190), (120, 160), (250, 200)):
            for dx, dy, size in ((-22, 0, 13), (0, 7, 18), (22, 1, 13), (38, -3, 8)):
                canvas.wash(oval(x + dx, y + dy, size * 1.4, size * 0.8), blend(horizon, "#ffffff", 0.65))
    for height, haze in ((88, 0.62), (58, 0.34), (28, 0.0)):
        colour, ridge = blend(land, blend(horizon, zenith, 0.35), haze), _ridge(random, height)
        canvas.wash(np.vstack([ridge, [(350, 0), (-350, 0)]]), colour, blend(colour, INK, 0.12))
        for x, y in ridge[random.choice(len(ridge), 9)]:
            size = random.uniform(0.7, 1.2) * (1.2 - haze)
            canvas.wash(blob(-9, -4, 9, -4, 0, 30, 0, 30) * size + [x, y], blend(colour, "#0f3028", 0.25))
    return canvas.finished()


def _ridge(random: np.random.Generator, height: float) -> Floats:
    x, phases = np.linspace(-350, 350, 120), random.uniform(0, 2 * np.pi, 2)
    return np.column_stack(
        [x, height + height * (0.2 * np.sin(x / 70 + phases[0]) + 0.08 * np.sin(x / 29 + phases[1]))]
    )


def paint_front() -> Pixels:
    """The proscenium, with its opening cut out."""
    canvas, wall, panel = Canvas(FRONT_BOUNDS, 2.5), "#173a4a", "#0f2835"
    half, height = layout.OPENING_HALF_WIDTH * 100, layout.OPENING_HEIGHT * 100
    for part in (
        box(-340, -75, 340, 0),
        box(-340, height, 340, 310),
        box(-340, -2, -half, 200),
        box(half, -2, 340, 200),
    ):
        canvas.wash(part, wall)
    for x in np.linspace(-half + 20, half - 20, 11):
        canvas.paint(oval(x, height + 1, 22, 15), GOLD)
        canvas.paint(oval(x, height + 3, 20, 13.5), "#a31f2b")
    canvas.wash(box(-half, height + 4, half, height + 20), wall)
    canvas.paint(box(-340, height, 340, height + 8), GOLD)
    canvas.paint(box(-340, -9, 340, 0), GOLD)
    for side in (-1, 1):
        _pillar(canvas, side * (half + 24), height)
        canvas.paint(star(side * 262, 231, 17, rays=8, waist=0.55), GOLD)
    for x, y in SCREEN_CENTRES.values():
        across, up = np.array(SCREEN_SIZE) / 2 + 4
        canvas.paint(box(x - across, y - up, x + across, y + up), GOLD)
    canvas.paint(star(0, 231, 9), GOLD)
    for x in range(-255, 256, 85):
        canvas.paint(box(x - 38, -44, x + 38, -16), panel)
        canvas.tint(star(x, -30, 8, rays=4), GOLD)
        for side in (-1, 1):
            canvas.tint(
                stroke(2.6, x + side * 11, -30, x + side * 20, -21, x + side * 24, -37, x + side * 32, -29, end=0.8),
                GOLD,
            )
    return canvas.finished()


def _pillar(canvas: Canvas, x: float, height: float) -> None:
    canvas.paint(box(x - 18, 0, x + 18, height), "#efe0bd", "#b9a074")
    for flute in (-11, -4, 4, 11):
        canvas.tint(stroke(2.4, x + flute, 26, x + flute, height - 30), "#7c5f3a", 0.45)
    for bottom, top, across in ((0, 10, 25), (10, 17, 22), (height - 18, height, 23)):
        canvas.paint(box(x - across, bottom, x + across, top), GOLD)
    for side in (-1, 1):
        canvas.paint(oval(x + side * 18, height - 15, 8), GOLD)
        canvas.tint(oval(x + side * 18, height - 15, 2.6), INK, 0.7)


def paint_boards() -> Pixels:
    """The floor, seen from above. The rods run in the slots between its boards."""
    canvas, random = Canvas((0, 0, 900, 260), 1, ink=1.6), np.random.default_rng(8)
    for y in range(0, 260, 20):
        for x in range(-int(random.uniform(0, 200)), 900, 225):
            colour = blend("#8a5c38", "#b9854f", random.random())
            canvas.paint(box(x, y, x + 225, y + 20), colour, colour)
    return canvas.finished()
