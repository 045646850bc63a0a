"""A puppeteer's fist and sleeve, in centimetres. The rod runs up through x = 0."""

from .brush import CREAM, INK, Canvas, blob, box, polygon, stroke
from .scenery import StockPiece


def _fist(canvas: Canvas) -> None:
    canvas.paint(polygon(3, 27, 13, 31, 19, 1, 4, 1), "#3d4256", "#1d1a24")
    canvas.paint(polygon(2.5, 26, 13.5, 30.5, 12, 34, 2, 29.5), "#c5392f")
    canvas.paint(blob(2, 29, 11.5, 33, 10, 42, 4, 46, -2, 44, -2, 33), CREAM)
    for finger in range(4):
        canvas.paint(stroke(2.7, -4, 34 + 2.7 * finger, 3, 34.5 + 2.7 * finger), CREAM)
    canvas.paint(stroke(3, 7, 42, 4, 46, -0.5, 46.5), CREAM)
    canvas.tint(box(7, 35, 7.4, 40), INK, 0.5)


FIST = StockPiece(0.4, 0.5, {"grip": (0, 38)}, _fist)
