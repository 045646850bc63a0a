"""The puppeteers' hands. Each holds the upright shaft of one rod, under the stage floor.

Both follow their rod by constraints and have no keys, so they go wherever a cue or an owner takes it.
"""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ..art.puppeteer import FIST
from ..plan.movers import Figure
from ..puppets.profile import LAYER
from .cutouts import cut_out
from .materials import plain
from .objects import add, block
from .puppets import ROD_COLOUR

HIGHEST_GRIP = -0.2  # with the whole fist under the floor
_LONGEST_HOLD = 1.4  # from a rod's head. A rod that rises further slides up through its hand.
_BELOW_THE_GRIP = 0.12
_MAIN_RADIUS, _HAND_RADIUS = 0.007, 0.004


def hold_rods(into: Any, figure: Figure, puppet: Mapping[str, Any], times: Floats) -> None:
    name, profile, stance = figure.actor.name, figure.actor.profile, figure.stance(times)
    _hold(into, puppet["Rod"], f"{name}.{{}}.Main", stance.to_stage(profile.body.pivot), _MAIN_RADIUS, 0)
    for hand, arm in profile.arms.items():
        grips, side = stance.to_stage(arm.points(figure.channels[hand].sample(times))[1], arm.depth), hand[0].upper()
        _hold(into, puppet[f"HandRod.{side}"], f"{name}.{{}}.{side}", grips, _HAND_RADIUS, np.sign(arm.depth) * LAYER)


def _hold(into: Any, rod: Any, names: str, heads: Floats, radius: float, depth: float) -> None:
    """`heads` are the `(frames, 3)` places of the rod's head."""
    reach = max(heads[:, 2].max() - HIGHEST_GRIP, 0.5)
    low, high = (-radius, depth - LAYER / 2, -reach - _BELOW_THE_GRIP), (radius, depth + LAYER / 2, 0)
    shaft = add(into, names.format("Shaft"), block("Shaft", low, high, plain(ROD_COLOUR)))
    shaft.constraints.new("COPY_LOCATION").target = rod
    turn = shaft.constraints.new("COPY_ROTATION")
    turn.target, turn.use_x, turn.use_y = rod, False, False

    hand = add(into, names.format("Hand"), _fist(), (0, 0, -min(reach, _LONGEST_HOLD)))
    hand.scale.x = -1 if depth > 0 else 1
    follow = hand.constraints.new("COPY_LOCATION")
    follow.target, follow.use_offset = rod, True
    ceiling = hand.constraints.new("LIMIT_LOCATION")
    ceiling.use_max_z, ceiling.max_z = True, HIGHEST_GRIP


def _fist() -> Any:
    """With its grip at the origin. It is thicker than a shaft, which so runs through it."""
    if "Fist" not in bpy.data.meshes:
        across, up = FIST.shares["grip"]
        corner = -complex(across * FIST.width, up * FIST.height)
        card = cut_out("Fist", FIST.paint(), (corner, corner + complex(FIST.width, FIST.height)), 0.02, lamp="house")
        card.mesh.transform(Matrix.Translation((card.centre.real, 0, card.centre.imag)))
    return bpy.data.meshes["Fist"]
