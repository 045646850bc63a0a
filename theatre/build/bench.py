"""Play one puppet's movement in real Blender, and measure its joints."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...core.arrays import Floats
from ...scene.joints import allowed_travel
from .. import layout
from ..plan.blocking import Blocking
from .objects import collection
from .physics import start_physics
from .props import build_props
from .puppets import Cards, build_puppet, cut_cards


@dataclass(frozen=True)
class Playback:
    """`(frames,)` figures for every frame of the show."""

    gaps_mm: dict[str, Floats]
    fingertip_off_mm: Floats  # the further of the two, from where it was planned

    @property
    def worst_mm(self) -> float:
        return float(np.max(list(self.gaps_mm.values())))


class Bench:
    """Takes over the open file, and empties it."""

    def __init__(self) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._scene, self._into = bpy.context.scene, collection("Bench")
        self._scene.render.fps = layout.FPS
        self._cards: dict[tuple[str, str], Cards] = {}

    def play(self, blocking: Blocking) -> Playback:
        [figure] = blocking.figures.values()
        actor, scene, times = figure.actor, self._scene, blocking.times
        look = (actor.profile.rig, actor.costume)
        if look not in self._cards:
            self._cards[look] = cut_cards(actor)
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
        scene.frame_end, scene.frame_current = blocking.book.last_frame, layout.HELD_FRAME
        if scene.rigidbody_world:
            bpy.ops.rigidbody.world_remove()
        start_physics(scene, actor.profile.substeps)
        objects = build_puppet(self._into, figure, self._cards[look], times)
        objects |= build_props(self._into, blocking, {actor.name: objects})
        joints = {name: each for name, each in objects.items() if each.rigid_body_constraint}
        played, enabled = [], []
        for frame in range(layout.HELD_FRAME, scene.frame_end + 1):
            scene.frame_set(frame)
            played.append([np.array(each.matrix_world) for each in objects.values()])
            enabled.append([each.rigid_body_constraint.enabled for each in joints.values()])
        paths = dict(zip((each.name for each in objects.values()), np.array(played).swapaxes(0, 1), strict=True))
        off = [
            paths[objects[f"Point.{hand}_hand"].name][1:, :3, 3] - figure.point(f"{hand}_hand", times)
            for hand in layout.HANDS
        ]
        switches = np.transpose(enabled[1:])
        gaps = {name: _gap_mm(joints[name], paths) * on for name, on in zip(joints, switches, strict=True)}
        return Playback(gaps, np.linalg.norm(off, axis=-1).max(axis=0) * 1000)


def _gap_mm(joint: bpy.types.Object, paths: dict[str, Floats]) -> Floats:
    """The distance between the pivots that a joint's two bodies carry, less the travel that it allows."""
    constraint, pivot = joint.rigid_body_constraint, paths[joint.name][0]
    bodies = (paths[body.name] for body in (constraint.object1, constraint.object2))
    first, second = (body[1:] @ np.linalg.solve(body[0], pivot) for body in bodies)
    apart = np.linalg.solve(first, second)[:, :3, 3]
    travel = np.transpose([ends or (-np.inf, np.inf) for ends in allowed_travel(constraint)])
    return np.linalg.norm(apart - np.clip(apart, *travel), axis=1) * 1000
