"""A prop is a rigid body with no keys. It has a joint to each of its holders, and one at a time is switched on.

Blender forms every joint on the held frame, where the prop may be metres from a hand that takes it later. So that
joint is a slider, locked at the travel which brings the prop to the hand. It starts from a clasp, which swivels on
the fingertip. Clasp and prop are held at their centres of mass, so neither turns, and the prop faces the audience.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ..art.props import PROPS
from ..book.model import Prop
from ..plan.blocking import Blocking
from ..plan.props import prop_places, spell_rows
from .cutouts import cut_out
from .keys import key
from .materials import load_painting, plain
from .objects import block
from .physics import add_body, add_joint

PROP_MASS = 0.03
_CLASP_MASS = 0.03
_THICKNESS = 0.003
_RIVET = 0.001


def build_props(into: Any, blocking: Blocking, puppets: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """`puppets` are their objects by their own names. Returns the new objects by their whole names."""
    made: dict[str, Any] = {}

    def clasp(hand: str) -> Any:
        who, _, point = hand.partition(".")
        side = point[0].upper()
        if (name := f"{who}.Clasp.{side}") not in made:
            at = Matrix.Translation(blocking.following(hand)(blocking.times[:1])[0])
            made[name] = _upright(add_body(into, name, _rivet(name), at, _CLASP_MASS))
            swivel, forearm = f"{who}.Swivel.{side}", puppets[who][f"Forearm.{side}"]
            made[swivel] = add_joint(into, swivel, "POINT", forearm, made[name], at)
        return made[name]

    for name, prop in blocking.book.props.items():
        places = prop_places(blocking, name)
        body = _upright(add_body(into, f"{name}.Prop", _card(prop), Matrix.Translation(places[0]), PROP_MASS))
        made[body.name] = body
        holders: dict[str, Any] = {}
        for spell, rows in spell_rows(blocking, name):
            hand = str(spell.holder) if spell.in_hand else ""
            holders[hand] = holders.get(hand, False) | rows
        for hand, rows in holders.items():
            joint = _hold(into, name, clasp(hand), body) if hand else _rest(into, name, places, body)
            made |= {each.name: each for each in (joint, joint.rigid_body_constraint.object1)}
            joint.rigid_body_constraint.enabled = bool(rows[0])
            key(joint, "rigid_body_constraint.enabled", rows, "CONSTANT")
    return made


def _hold(into: Any, name: str, clasp: Any, body: Any) -> Any:
    travel = clasp.location - body.location
    along = Matrix.Translation(body.location) @ Vector((1, 0, 0)).rotation_difference(travel).to_matrix().to_4x4()
    who, _, side = clasp.name.split(".")[:3]
    joint = add_joint(into, f"{who}.Hold.{side}.{name}", "SLIDER", clasp, body, along)
    slider = joint.rigid_body_constraint
    slider.use_limit_lin_x, slider.limit_lin_x_lower, slider.limit_lin_x_upper = True, travel.length, travel.length
    return joint


def _rest(into: Any, name: str, places: Floats, body: Any) -> Any:
    peg = add_body(into, f"{name}.Peg", _rivet("Peg"), body.matrix_basis, None)
    key(peg, "location", places)
    return add_joint(into, f"{name}.Rest", "FIXED", peg, body, body.matrix_basis)


def _upright(body: Any) -> Any:
    body.rigid_body.angular_damping = 1
    return body


def _rivet(name: str) -> Any:
    return block(name, np.full(3, -_RIVET), np.full(3, _RIVET), plain("#3a2a22"))


def _card(prop: Prop) -> Any:
    """With its grip at the origin."""
    pixels = PROPS[prop.painting].paint() if isinstance(prop.painting, str) else load_painting(prop.painting)
    corner = -complex(prop.grip[0] * prop.width, prop.grip[1] * prop.height)
    card = cut_out(prop.name, pixels, (corner, corner + complex(prop.width, prop.height)), _THICKNESS)
    card.mesh.transform(Matrix.Translation((card.centre.real, 0, card.centre.imag)))
    return card.mesh
