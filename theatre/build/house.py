"""The stock theatre's fixed parts, its scenery, and the carts that bring it."""

from pathlib import Path
from typing import Any

import numpy as np

from ...core.arrays import Floats
from .. import layout
from ..art.backdrops import BACKDROP_BOUNDS, FRONT_BOUNDS, paint_backdrop, paint_boards, paint_front
from ..art.brush import CREAM, GOLD, Canvas, oval, star
from ..art.scenery import SCENERY
from ..plan.movers import Wagon
from .cutouts import cut_out
from .keys import key
from .materials import load_painting, painted, plain
from .objects import add, block, sheet

_WHEEL_RADIUS = 0.05


def build_house(into: Any) -> None:
    left, bottom, right, top = np.array(FRONT_BOUNDS) / 100
    front = cut_out("Proscenium", paint_front(), (complex(left, bottom), complex(right, top)), lamp="house")
    add(into, "Theatre.Proscenium", front.mesh, (front.centre.real, layout.ARCH_Y, front.centre.imag))
    half, depth = layout.FLOOR[2], layout.BACKDROP_Y - layout.ARCH_Y
    boards = painted("Boards", paint_boards())
    add(into, "Theatre.Floor", sheet("Floor", (-half, layout.ARCH_Y, 0), (2 * half, 0, 0), (0, depth, 0), boards))
    dark = plain("#120d14", "house")
    left, front_y, right, back = layout.PIT
    add(into, "Theatre.Pit", block("Pit", (left, front_y, layout.PIT_Z - 0.1), (right, back, layout.PIT_Z), dark))


def build_backdrop(into: Any, backdrop: str | Path) -> None:
    """A painting of the user's keeps its proportions, and covers the back wall."""
    pixels = paint_backdrop(backdrop) if isinstance(backdrop, str) else load_painting(backdrop)
    left, _, right, top = np.array(BACKDROP_BOUNDS) / 100
    aspect = pixels.shape[1] / pixels.shape[0]
    width = max(right - left, top * aspect)
    corner, material = (-width / 2, layout.BACKDROP_Y, 0), painted("Backdrop", pixels, "sky")
    add(into, "Theatre.Backdrop", sheet("Backdrop", corner, (width, 0, 0), (0, 0, width / aspect), material))


def build_cart(into: Any, wagon: Wagon, times: Floats) -> dict[str, Any]:
    """Returns its objects by their own names."""
    piece, places = wagon.piece, wagon.place(times)
    half = np.array([piece.width, layout.DECK_DEPTH]) / 2
    deck = block("Deck", (*-half, _WHEEL_RADIUS), (*half, layout.DECK_HEIGHT), plain("#5d3a27"))
    cart = add(into, f"{piece.name}.Cart", deck)
    key(cart, "location", places)
    objects = {"Cart": cart}

    def carry(name: str, data: Any, at: Any) -> Any:
        objects[name] = add(into, f"{piece.name}.{name}", data, at, parent=cart)
        return objects[name]

    pixels = SCENERY[piece.painting].paint() if isinstance(piece.painting, str) else load_painting(piece.painting)
    corners = complex(-half[0], layout.DECK_HEIGHT), complex(half[0], layout.DECK_HEIGHT + piece.height)
    card = cut_out(piece.name, pixels, corners)
    carry("Painting", card.mesh, (card.centre.real, layout.PAINTING_SETBACK - half[1], card.centre.imag))
    wheel = _wheel()
    for number, (across, back) in enumerate(((-1, -1), (1, -1), (-1, 1), (1, 1)), start=1):
        at = (across * half[0] * 0.7, back * (half[1] + 0.004), _WHEEL_RADIUS)
        key(carry(f"Wheel.{number}", wheel, at), "rotation_euler", places[:, :1] * [0, 1 / _WHEEL_RADIUS, 0])
    for name in piece.points:
        carry(f"Point.{name}", None, wagon.offset(name))
    return objects


def _wheel() -> Any:
    canvas = Canvas((-1, -1, 1, 1), 48, ink=5)
    canvas.paint(oval(0, 0, 0.94), GOLD)
    canvas.paint(star(0, 0, 0.72, rays=6, waist=0.35), "#a31f2b")
    canvas.paint(oval(0, 0, 0.16), CREAM)
    return cut_out("Wheel", canvas.finished(), (-_WHEEL_RADIUS * (1 + 1j), _WHEEL_RADIUS * (1 + 1j))).mesh
