"""Stock scenery, in centimetres from the middle of each painting's foot."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .brush import CREAM, GOLD, INK, Canvas, Pixels, blend, blob, box, oval, polygon, star, stroke

_WOOD, _STONE, _IRON, _RED = "#7a4e31", "#a7a39b", "#3d4256", "#c5392f"


@dataclass(frozen=True)
class StockPiece:
    width: float
    height: float
    points_cm: Mapping[str, tuple[float, float]]
    draw: Callable[[Canvas], None]

    @property
    def shares(self) -> dict[str, tuple[float, float]]:
        return {name: (0.5 + x / self.width / 100, y / self.height / 100) for name, (x, y) in self.points_cm.items()}

    def paint(self) -> Pixels:
        canvas = Canvas((-self.width * 50, 0, self.width * 50, self.height * 100), 5, ink=4)
        self.draw(canvas)
        return canvas.finished()


def _leaves(canvas: Canvas, clumps: list[tuple[float, float, float]]) -> None:
    random = np.random.default_rng(3)
    for x, y, radius in clumps:
        green = blend("#4f9448", "#9cc455", random.random())
        canvas.paint(blob(*star(x, y, radius * 1.08, rays=10, waist=0.8).ravel()), green, "#33703f")
        for dx, dy in random.uniform(-0.5, 0.5, (7, 2)) * radius:
            canvas.tint(stroke(2, x + dx, y + dy, x + dx + 2.5, y + dy + 2, end=0.5), "#d7e88a", 0.6)


def _tree(canvas: Canvas) -> None:
    canvas.paint(stroke(7, 0, 68, -18, 88, -38, 108, end=4), _WOOD)
    canvas.paint(stroke(7, 2, 74, 20, 94, 32, 112, end=4), _WOOD)
    canvas.paint(blob(-20, 0, -20, 0, -7, 14, -9, 60, -5, 120, 7, 120, 8, 55, 8, 14, 21, 0, 21, 0), _WOOD)
    canvas.tint(stroke(1, -2, 12, -4, 40, 0, 66), INK, 0.4)
    _leaves(canvas, [(0, 138, 21), (-25, 130, 20), (25, 130, 20), (-37, 112, 17), (37, 112, 17), (0, 114, 22)])
    canvas.paint(stroke(1.6, -42, 100, -43, 92), _WOOD)
    for x, y in ((-43, 88), (-22, 128), (10, 142), (34, 116), (4, 110)):
        canvas.paint(oval(x, y, 5.2), "#ee4b36", "#b52626")
        canvas.tint(oval(x - 1.6, y + 1.6, 1.2), CREAM, 0.8)


def _bush(canvas: Canvas) -> None:
    _leaves(canvas, [(0, 24, 19), (-19, 13, 15), (19, 13, 15), (0, 8, 14)])
    for x, y in ((-20, 18), (0, 33), (17, 17), (-3, 12)):
        canvas.paint(star(x, y, 4.6, waist=0.65), "#f7b9c6")
        canvas.tint(oval(x, y, 1.3), GOLD)


def _lantern(canvas: Canvas) -> None:
    canvas.paint(stroke(3, 12, 112, 12, 136, -14, 140, -14, 118), _IRON)
    canvas.paint(polygon(3, 0, 21, 0, 15.5, 18, 14.5, 116, 9.5, 116, 8.5, 18), _IRON)
    for y in (19, 70, 116):
        canvas.paint(oval(12, y, 5, 2.4), GOLD)
    canvas.paint(polygon(-22, 88, -6, 88, -2, 110, -26, 110), "#ffe9a3", "#ffb43c")
    canvas.tint(blob(-14, 91, -8, 95, -14, 107, -14, 107, -20, 95), "#fffdf0")
    canvas.paint(polygon(-28, 110, 0, 110, -14, 121), _IRON)
    canvas.paint(box(-23, 85, -5, 88.5), _IRON)
    canvas.paint(oval(-14, 82, 3), GOLD)


def _cottage(canvas: Canvas) -> None:
    canvas.paint(box(22, 100, 36, 136), "#a5553f")
    canvas.paint(box(-48, 0, 48, 88), CREAM, "#d9c39a")
    for x in (-46, 0, 46):
        canvas.paint(box(x - 2.5, 0, x + 2.5, 88), _WOOD)
    canvas.paint(polygon(-58, 82, 58, 82, 34, 122, -34, 122), _RED)
    for row, y in enumerate((91, 101, 111)):
        for x in range(-44 + 6 * row, 45 - 6 * row, 11):
            canvas.tint(stroke(0.9, x - 5, y + 2, x, y - 4, x + 5, y + 2), INK, 0.5)
    canvas.paint(blob(-38, 0, -38, 0, -38, 72, -9, 72, -9, 0, -9, 0), "#2f7f8c")
    canvas.paint(oval(-33, 42, 2.4), GOLD)
    for x, y in ((12, 40), (24, 40), (12, 53), (24, 53)):
        canvas.paint(box(x, y, x + 12, y + 13), "#ffe9a3", "#ffc55c")
    canvas.paint(box(9, 34, 39, 40), _WOOD)


def _well(canvas: Canvas) -> None:
    for x in (-24, 24):
        canvas.paint(box(x - 2.5, 30, x + 2.5, 96), _WOOD)
    canvas.paint(stroke(3, -33, 66, -31, 79, -20, 78, 26, 78), _IRON)
    canvas.paint(box(-0.8, 58, 0.8, 78), GOLD)
    canvas.paint(polygon(-6, 46, 6, 46, 8, 59, -8, 59), _WOOD)
    canvas.paint(polygon(-35, 90, 35, 90, 0, 113), _RED)
    for row in range(4):
        edges = np.clip(np.arange(-30 - 7.5 * (row % 2), 38, 15), -30, 30)
        for number, (left, right) in enumerate(pairwise(edges)):
            canvas.paint(box(left, row * 9.5, right, row * 9.5 + 9.5), blend(_STONE, CREAM, (number + row) % 3 / 6))


def _boat(canvas: Canvas) -> None:
    canvas.paint(box(-1.5, 20, 1.5, 116), _WOOD)
    canvas.paint(blob(4, 36, 4, 36, 46, 36, 46, 36, 34, 80, 4, 110, 4, 110), CREAM)
    canvas.paint(polygon(-4, 36, -40, 36, -4, 98), "#e9a426")
    canvas.paint(polygon(-1.5, 116, -20, 111, -1.5, 106), _RED)
    canvas.paint(blob(-54, 34, -54, 34, 0, 26, 54, 34, 54, 34, 38, 2, -38, 2), _RED)
    for x in range(-45, 46, 15):
        canvas.paint(oval(x, 2, 9.5, 9), "#6db6d6", "#2f6f9c")


SCENERY = {
    "tree": StockPiece(1.14, 1.62, {"apple": (-43, 88), "trunk": (0, 60)}, _tree),
    "bush": StockPiece(0.72, 0.46, {"flower": (0, 33)}, _bush),
    "lantern": StockPiece(0.6, 1.44, {"ring": (-14, 82), "post": (12, 70)}, _lantern),
    "cottage": StockPiece(1.2, 1.38, {"knob": (-33, 42), "window": (24, 53)}, _cottage),
    "well": StockPiece(0.74, 1.15, {"handle": (-33, 66), "bucket": (0, 52)}, _well),
    "boat": StockPiece(1.12, 1.18, {"bow": (50, 32), "stern": (-50, 32)}, _boat),
}
