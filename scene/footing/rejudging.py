"""Measure a solved character as its solve did, and compare that with what was accepted."""

from contextlib import suppress

import bpy
import numpy as np

from ...checks.footing.walkers import Rejudged
from ...core.arrays import Ints, Mask
from ...core.errors import BadInput
from .accepted import Accepted
from .followers import Shoes
from .members import find_members, find_terrain, solid_objects
from .shot import Shot
from .skin import Skin


class Solved:
    """`shoes` is None if the meshes are no longer those that were solved."""

    def __init__(self, scene: bpy.types.Scene, rig: bpy.types.Object, accepted: Accepted) -> None:
        self.rig, self._accepted = rig, accepted
        self.shot = Shot(scene, _terrain_now(scene, rig, accepted), ())
        self.shot.headroom = accepted.headroom
        meshes = [scene.objects.get(name) for name in accepted.meshes]
        is_same = all(each and each.type == "MESH" for each in meshes) and len(Skin(rig, meshes)) == accepted.vertices
        self.shoes = Shoes(rig, meshes, np.array(accepted.outlines)) if is_same else None

    def feet(self) -> list[Rejudged]:
        """Once the show has been played. Frames that the solve did not have are not compared."""
        assert self.shoes
        accepted, shoes = self._accepted, self.shoes.played()
        rows = np.arange(len(shoes)).repeat(shoes[0].size // 3)
        now = np.fmin.reduce(self.shot.clearance(rows, shoes.reshape(-1, 3)).reshape(shoes.shape[:-1]), axis=-1)
        solved = self.shot.frames - accepted.first_frame
        is_shared = ((solved >= 0) & (solved < len(accepted.lowest)))[:, None]
        then = np.where(is_shared, np.array(accepted.lowest, float)[solved.clip(0, len(accepted.lowest) - 1)], np.nan)
        deeper = np.nan_to_num(np.minimum(then, 0) - now).clip(0)
        off = np.where(np.isfinite(then), np.abs(now - then), 0)
        return [
            Rejudged(
                rig=self.rig.name_full,
                foot=name,
                off=np.where(_within(solved, accepted.stances[foot]), 1000 * off[:, foot], 0).round(2).tolist(),
                deeper=(1000 * deeper[:, foot]).round(2).tolist(),
                support_mm=accepted.support_mm[foot],
                penetration_mm=accepted.penetration_mm[foot],
            )
            for foot, name in enumerate(accepted.feet)
        ]


def _within(rows: Ints, stances: list[tuple[int, int]]) -> Mask:
    return np.searchsorted(np.ravel(stances), rows, "right") % 2 == 1


def _terrain_now(scene: bpy.types.Scene, rig: bpy.types.Object, accepted: Accepted) -> set[str]:
    """What it was solved on, and what a solve would find now. If some of it is renamed or gone, all that is solid."""
    members, terrain = find_members(scene, rig, ()), set(accepted.terrain)
    if not terrain <= set(scene.objects.keys()):
        terrain |= {each.name for each in solid_objects(scene) - members}
    with suppress(BadInput):
        terrain |= set(find_terrain(scene, accepted.named_terrain, members))
    return terrain & set(scene.objects.keys())
