"""Two cloth curtains, each hooked to a row of travellers.

A traveller is any object with the custom properties `closed_x` and `open_x`, so a prepared stage can bring its own.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...scene.fabric.discovery import EXEMPT
from .. import layout
from ..art.brush import GOLD, Pixels, rgb
from ..book.model import Book
from ..plan.audience import curtain_shares
from .keys import key
from .materials import painted, plain
from .objects import add, block, mesh

_TRAVELLERS = 15
_COLUMNS_A_FOLD = 3
_HEIGHTS = np.linspace(2.05, 0.03, 7)
_OUTER_X = 2.55
_GATHERED_WIDTH = 0.52
_FOLD_DEPTH = 0.06


def build_curtains(into: Any) -> None:
    ring = block("Traveller", (-0.012, -0.012, 0), (0.012, 0.012, 0.05), plain(GOLD))
    track = block("Track", (-_OUTER_X, -0.04, 0.05), (_OUTER_X, 0.04, 0.08), plain("#3d4256"))
    add(into, "Theatre.Track", track, (0, layout.CURTAIN_Y, _HEIGHTS[0]))
    for name, side in (("L", -1), ("R", 1)):
        _curtain(into, name, side, ring)


def _curtain(into: Any, name: str, side: int, ring: Any) -> None:
    folds = np.arange((_TRAVELLERS - 1) * _COLUMNS_A_FOLD + 1) / _COLUMNS_A_FOLD
    share, columns = folds / folds[-1], len(folds)
    x = side * (_OUTER_X - share * (_OUTER_X + 0.08))
    y = layout.CURTAIN_Y + side * 0.025 + _FOLD_DEPTH * np.sin(np.pi * folds)
    points = np.vstack([np.column_stack([x, y, np.full(columns, z)]) for z in _HEIGHTS])
    corners = [row * columns + column for row in range(len(_HEIGHTS) - 1) for column in range(columns - 1)]
    faces = [(i, i + 1, i + 1 + columns, i + columns) for i in corners]
    uv = np.column_stack([np.tile(share, len(_HEIGHTS)), points[:, 2] / _HEIGHTS[0]])
    fabric = mesh(f"Curtain.{name}", points, faces, painted("Velvet", _velvet()), uv)
    fabric.shade_smooth()
    curtain = add(into, f"Theatre.Curtain.{name}", fabric)
    pins = list(range(0, columns, _COLUMNS_A_FOLD))
    curtain.vertex_groups.new(name="Pins").add(pins, 1, "REPLACE")
    # Gathered pleats do pass through each other, since the curtains are simulated without collisions, for speed.
    curtain.vertex_groups.new(name=EXEMPT).add(range(len(points)), 1, "REPLACE")
    for number, pin in enumerate(pins, start=1):
        traveller = add(into, f"Theatre.Traveller.{name}.{number:02}", ring, points[pin])
        traveller["closed_x"], traveller["open_x"] = x[pin], side * (_OUTER_X - share[pin] * _GATHERED_WIDTH)
        hook = curtain.modifiers.new(traveller.name, "HOOK")
        hook.object, hook.falloff_type = traveller, "NONE"
        hook.vertex_indices_set([pin])
        hook.matrix_inverse = Matrix.Translation(-points[pin])
    cloth = curtain.modifiers.new("Cloth", "CLOTH")
    cloth.collision_settings.use_collision = False
    settings = cloth.settings
    settings.vertex_group_mass, settings.quality, settings.mass, settings.air_damping = "Pins", 4, 0.08, 1.0
    settings.shear_stiffness, settings.bending_stiffness, settings.bending_damping = 1.5, 0.01, 0.05
    curtain.modifiers.new("Smooth", "SUBSURF").levels = 0


def _velvet() -> Pixels:
    """Darker in the depth of each fold, as bounced light would leave it, and with a gold hem."""
    pixels = np.ones((128, 256, 4), dtype=np.float32)
    pixels[..., :3] = rgb("#ad1d2e")
    pixels[:6, :, :3] = pixels[8, :, :3] = rgb(GOLD)
    pixels[..., :3] *= 0.78 - 0.22 * np.sin(np.linspace(0, np.pi * (_TRAVELLERS - 1), 256))[:, None]
    return pixels


def drive_curtains(book: Book, times: Floats) -> None:
    shares = curtain_shares(book, times)
    for traveller in bpy.context.scene.objects:
        if "closed_x" in traveller and "open_x" in traveller:
            places = np.tile(np.array(traveller.location), (len(times), 1))
            places[:, 0] = traveller["closed_x"] + shares * (traveller["open_x"] - traveller["closed_x"])
            key(traveller, "location", places)
