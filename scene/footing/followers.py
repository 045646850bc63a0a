"""Find the characters of a scene by their legs, and copy where their shoes are as it plays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from ...checks.footing.brief import Refused
from ...core.arrays import Floats, Ints
from ...core.errors import BadInput
from ...solvers.footing.anatomy import Skeleton, find_head, find_limbs, has_leg_names
from .character import Leg
from .members import find_meshes, is_fabric
from .playback import leg_joints
from .shot import Shot
from .skeleton import Survey, outlines_of, rows_to_look_at, skin_of
from .skin import Skin, placed


class Shoes:
    """Call `note` on every frame. `trouble` says why they could not be followed, if so."""

    def __init__(self, rig: bpy.types.Object, meshes: Sequence[bpy.types.Object], outlines: Ints) -> None:
        vertices = np.unique(outlines)
        self._read, self._outlines = Skin(rig, meshes).reader(vertices), np.searchsorted(vertices, outlines)
        self._notes: list[Any] = []
        self.trouble = ""

    def note(self) -> None:
        try:
            self._notes.append(self._read())
        except BadInput:
            self.trouble = self.trouble or f"its number of vertices changes at frame {bpy.context.scene.frame_current}"

    def played(self) -> Floats:
        """`(frames, feet, points, 3)`."""
        return placed(self._notes)[:, self._outlines].mean(axis=-2)


@dataclass(frozen=True)
class Follower:
    rig: bpy.types.Object
    legs: list[Leg]
    has_named_legs: bool
    shoes: Shoes
    joints: list[Floats] = field(default_factory=list)

    @property
    def feet(self) -> list[str]:
        return [leg.foot for leg in self.legs]

    def note(self) -> None:
        self.shoes.note()
        self.joints.append(leg_joints(self.rig, self.legs))


def bodies_in(scene: bpy.types.Scene) -> dict[bpy.types.Object, list[bpy.types.Object]]:
    """Each armature that shows, with its meshes. Fabric is not where its bones put it."""
    rigs = (each for each in scene.objects if each.type == "ARMATURE" and len(each.data.bones) >= 4)
    found = {rig: [each for each in find_meshes(scene, rig, ()) if not each.hide_render] for rig in rigs}
    return {rig: own for rig, meshes in found.items() if (own := [each for each in meshes if not is_fabric(each)])}


def followers_of(shot: Shot, bodies: dict[bpy.types.Object, list[bpy.types.Object]]) -> Iterator[Follower]:
    """One for each rig with two legs or more. All share the few frames that it takes to tell."""
    surveys, rows = {}, rows_to_look_at(len(shot.frames))
    for rig, meshes in bodies.items():
        with suppress(BadInput):
            surveys[rig] = Survey(rig, Skin(rig, meshes))
    for row in rows if surveys else ():
        for rig, survey in list(surveys.items()):
            try:
                survey.note(shot, row)
            except (BadInput, Refused):  # its mesh is made anew, or has NaN in it: other checks say so
                del surveys[rig]
    for rig, survey in surveys.items():
        if follower := _follower(shot, rig, bodies[rig], survey.skeleton(), rows):
            yield follower


def _follower(shot: Shot, rig: Any, meshes: list[Any], skeleton: Skeleton, rows: list[int]) -> Follower | None:
    limbs = find_limbs(skeleton, find_head(skeleton))
    if len(limbs) < 2:
        return None
    shot.go_to(0)
    skin, feet = Skin(rig, meshes), [(*limb.below, limb.knee)[0] for limb in limbs]
    positions = skin.positions(np.arange(len(skin)))
    shoes = [skin_of(rig, skin, skeleton, positions, foot) for foot in feet]
    if not all(map(len, shoes)):
        return None
    outlines = outlines_of(shot, skin, skeleton, rows, zip(feet, shoes, strict=True))
    names = skeleton.names
    legs = [
        Leg(names[limb.hip], names[limb.knee], names[foot], None, ()) for limb, foot in zip(limbs, feet, strict=True)
    ]
    return Follower(rig, legs, has_leg_names(skeleton, limbs), Shoes(rig, *skin.narrowed(outlines)))
