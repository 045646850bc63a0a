"""Stock props, in centimetres from the middle of each painting's foot."""

from .brush import CREAM, GOLD, INK, Canvas, blob, box, oval, polygon, star, stroke
from .scenery import StockPiece

_LEAF, _WOOD, _IRON = "#5fa04c", "#7a4e31", "#3d4256"


def _apple(canvas: Canvas) -> None:
    canvas.paint(stroke(1.4, 0, 10, 0.8, 14), _WOOD)
    canvas.paint(blob(1, 12.5, 1, 12.5, 3, 15.5, 6.5, 14.5, 6.5, 14.5, 4.5, 11.5), _LEAF)
    canvas.paint(oval(0, 6.3, 6.2, 5.7), "#ee4b36", "#b52626")
    canvas.tint(oval(-2, 8.2, 1.4), CREAM, 0.8)


def _flower(canvas: Canvas) -> None:
    canvas.paint(stroke(1.8, 0, 1.5, -1, 10, 0, 19), _LEAF)
    canvas.paint(blob(0, 8, 0, 8, 2, 13, 6.5, 13, 6.5, 13, 5, 8.5), _LEAF)
    canvas.paint(blob(*star(0, 21, 8, rays=6, waist=0.55).ravel()), "#f7b9c6", "#e4799a")
    canvas.paint(oval(0, 21, 2.2), GOLD)


def _letter(canvas: Canvas) -> None:
    canvas.paint(box(-8, 0.5, 8, 11), CREAM)
    for side in (-1, 1):
        canvas.tint(stroke(0.5, 8 * side, 11, 0, 5), INK, 0.7)
    canvas.paint(oval(0, 5, 1.9), "#c5392f")


def _lamp(canvas: Canvas) -> None:
    canvas.paint(stroke(1.4, -3, 17, -3.5, 24, 3.5, 24, 3, 17), _IRON)
    canvas.paint(polygon(-4, 2.5, 4, 2.5, 6, 14, -6, 14), "#ffe9a3", "#ffb43c")
    canvas.tint(blob(0, 4, 3, 6.5, 0, 13, 0, 13, -3, 6.5), "#fffdf0")
    canvas.paint(polygon(-7, 14, 7, 14, 0, 20), _IRON)
    canvas.paint(box(-5, 0.5, 5, 2.8), _IRON)


def _star(canvas: Canvas) -> None:
    canvas.paint(star(0, 8.5, 9), "#ffe9a3", GOLD)


PROPS = {
    "apple": StockPiece(0.14, 0.16, {"grip": (0, 6)}, _apple),
    "flower": StockPiece(0.16, 0.29, {"grip": (0, 4)}, _flower),
    "letter": StockPiece(0.18, 0.12, {"grip": (0, 2)}, _letter),
    "lamp": StockPiece(0.16, 0.26, {"grip": (0, 23)}, _lamp),
    "star": StockPiece(0.2, 0.19, {"grip": (0, 6)}, _star),
}
