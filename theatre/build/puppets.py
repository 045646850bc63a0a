"""A rod puppet: painted rigid bodies, jointed, and held up only by its three rods. Only the rods have keys."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.errors import BadInput
from ...solvers.touch import Stance
from ..art.figures import Look, paint_part
from ..book.model import Actor
from ..plan.movers import Figure
from ..puppets.profile import LAYER, Part
from .cutouts import Cutout, cut_out
from .keys import key
from .materials import load_painting, plain
from .objects import add, block
from .physics import add_body, add_joint

FINGERTIP_ON_PAINT = 0.005
ROD_COLOUR = "#3a2a22"
_HINGE_ACROSS_FIGURE = Matrix.Rotation(np.pi / 2, 4, "X")

Cards = Mapping[Part, Cutout]


def cut_cards(actor: Actor) -> Cards:
    """One card for each part."""
    profile, look = actor.profile, Look.of(actor.costume, actor.colour, actor.skin)

    @cache
    def card(painting: str | Path, thickness: float) -> Cutout:
        pixels = paint_part(painting, look) if isinstance(painting, str) else load_painting(painting)
        return cut_out(f"{actor.name}.{Path(painting).stem}", pixels, profile.canvas, thickness)

    cards = {part: card(part.painting, part.thickness) for part in profile.parts}
    for part in profile.hanging.values():
        if not part.droops:
            cards[part] = _balanced(cards[part], part.pivot)
    for hand, arm in profile.arms.items():
        away = _from_outline(arm.fingertip, cards[profile.arm_parts[hand][1]])
        if away > FINGERTIP_ON_PAINT:
            raise BadInput(
                f"{profile.path}: the {hand} fingertip is {away * 1000:.0f} mm from the edge of the painted forearm "
                f"(at most {FINGERTIP_ON_PAINT * 1000:.0f} mm). Put it on the tip of the finger."
            )
    return cards


def _balanced(card: Cutout, pivot: complex) -> Cutout:
    """With its origin, which is its centre of mass, straight under the pivot: it then hangs as it was painted."""
    centre = pivot - 1j * abs(card.centre - pivot)
    shift = card.centre - centre
    card.mesh.transform(Matrix.Translation((shift.real, 0, shift.imag)))
    return replace(card, centre=centre)


def _from_outline(point: complex, card: Cutout) -> float:
    starts = np.concatenate([outline @ [1, 1j] for outline in card.outlines])
    edges = np.concatenate([np.roll(outline, -1, axis=0) @ [1, 1j] for outline in card.outlines]) - starts
    return float(np.abs(starts + edges * np.clip(((point - starts) / edges).real, 0, 1) - point).min())


def build_puppet(into: Any, figure: Figure, cards: Cards, times: Floats) -> dict[str, Any]:
    """The puppet, posed as at `times[0]`, with its rods keyed for `times`. Returns its objects by their own names."""
    rig = _Rig(into, figure, cards, times)
    profile, stance = figure.actor.profile, figure.stance(times)
    waist = stance.to_stage(profile.body.pivot)
    rod = rig.rod("Rod", waist, np.column_stack([np.zeros(len(times)), stance.incline, stance.turn]))
    body = rig.part("Body", profile.body, profile.body.pivot)
    rig.joint("Waist", "FIXED", rod, body, profile.body.pivot, 0.0)
    for name, part in profile.hanging.items():
        rig.joint(f"Hinge.{name}", "HINGE", body, rig.part(f"Part.{name}", part, part.pivot), part.pivot, 0.0)
    for hand in profile.arms:
        rig.arm(hand, body)
    for name, point in profile.points.items():
        rig.mark(f"Point.{name}", body, point, 0.0)
    return rig.objects


class _Rig:
    def __init__(self, into: Any, figure: Figure, cards: Cards, times: Floats) -> None:
        self.into, self.figure, self.cards, self.times = into, figure, cards, times
        self.start: Stance = figure.stance(times[:1])
        self.objects: dict[str, Any] = {}

    def arm(self, hand: str, body: Any) -> None:
        profile, side = self.figure.actor.profile, hand[0].upper()
        arm, (upper_part, fore_part) = profile.arms[hand], profile.arm_parts[hand]
        poses, stance = self.figure.channels[hand].sample(self.times), self.figure.stance(self.times)
        (elbow, grip, fingertip), (upper_swing, fore_swing) = arm.points(poses), arm.swings(poses)
        upper = self.part(f"UpperArm.{side}", upper_part, arm.shoulder, upper_swing[0])
        fore = self.part(f"Forearm.{side}", fore_part, elbow[0], fore_swing[0])
        upright = np.column_stack([np.zeros((len(poses), 2)), stance.turn])
        rod = self.rod(f"HandRod.{side}", stance.to_stage(grip, arm.depth), upright)
        self.joint(f"Shoulder.{side}", "HINGE", body, upper, arm.shoulder, arm.depth)
        self.joint(f"Elbow.{side}", "HINGE", upper, fore, elbow[0], arm.depth)
        # The hand rides on a pin. Held in depth as well, it would fight the hinges whenever the figure turns and bows.
        pin = self.joint(f"Grip.{side}", "GENERIC", rod, fore, grip[0], arm.depth)
        pin.use_limit_lin_x = pin.use_limit_lin_y = True
        pin.limit_lin_x_lower = pin.limit_lin_x_upper = pin.limit_lin_y_lower = pin.limit_lin_y_upper = 0
        self.mark(f"Point.{hand}_hand", fore, fingertip[0], arm.depth)

    def rod(self, name: str, places: Floats, angles: Floats) -> Any:
        """Its origin is its joint, so that Blender's straight steps between frames follow the joint's own path.

        It is only the rod's head. `hands.py` adds the shaft.
        """
        head = block(name, np.full(3, -LAYER / 4), np.full(3, LAYER / 4), plain(ROD_COLOUR))
        rod = self._body(name, head, Matrix.Translation(places[0]), None)
        rod.rotation_euler = angles[0]
        key(rod, "location", places)
        key(rod, "rotation_euler", angles)
        return rod

    def part(self, name: str, part: Part, pivot: complex, swing: complex = 1) -> Any:
        """The part's painted pivot goes to `pivot`, and it swings about that."""
        card = self.cards[part]
        matrix = self._matrix(pivot + (card.centre - part.pivot) * swing, part.depth)
        return self._body(name, card.mesh, matrix @ Matrix.Rotation(-np.angle(swing), 4, "Y"), part.mass)

    def joint(self, name: str, kind: str, first: Any, second: Any, at: complex, depth: float) -> Any:
        matrix = self._matrix(at, depth) @ _HINGE_ACROSS_FIGURE
        self.objects[name] = add_joint(self.into, self._whole(name), kind, first, second, matrix)
        return self.objects[name].rigid_body_constraint

    def mark(self, name: str, part: Any, at: complex, depth: float) -> None:
        self.objects[name] = made = add(self.into, self._whole(name), parent=part)
        made.matrix_basis = part.matrix_basis.inverted() @ self._matrix(at, depth)

    def _body(self, name: str, mesh: Any, matrix: Any, mass: float | None) -> Any:
        self.objects[name] = add_body(self.into, self._whole(name), mesh, matrix, mass)
        return self.objects[name]

    def _whole(self, name: str) -> str:
        return f"{self.figure.actor.name}.{name}"

    def _matrix(self, point: complex, depth: float) -> Any:
        place = Matrix.Translation(self.start.to_stage(point, depth)[0])
        return place @ Matrix.Rotation(self.start.turn[0], 4, "Z") @ Matrix.Rotation(self.start.incline[0], 4, "Y")
