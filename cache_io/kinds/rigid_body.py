"""The scene's rigid-body world."""

from typing import Any

import bpy

from ...core.arrays import Array
from ...scene.joints import is_simulated, working_joints
from ...scene.shapes import box_corners, matrices, read
from ...scene.temporary import changed
from ..digests import digest
from .cache import Play
from .simulation import Simulation

RIGID_WORLD = "Rigid Body World"


class RigidBody(Simulation):
    kind = "rigid body"
    is_world = True

    @property
    def is_on(self) -> bool:
        return self.settings.enabled

    @property
    def can_hide_pre_roll(self) -> bool:
        """Joints are measured from the cache's true start, and its first frame shows the bodies unsimulated."""
        return super().can_hide_pre_roll and self.owner.frame_start > 0 and not working_joints(self.owner)

    @property
    def _bodies(self) -> Any:
        return self.settings.collection.all_objects

    def subjects(self, objects: list[Any]) -> set[str]:
        return {self.subject, *(each.name_full for each in objects if each.rigid_body or each.rigid_body_constraint)}

    def touched_by(self, objects: list[Any]) -> list[Any]:
        return [*self._bodies, *(self.settings.constraints.all_objects if self.settings.constraints else ())]

    def moved_objects(self) -> list[Any]:
        return list(filter(is_simulated, self._bodies))

    def before_frame(self, scene: bpy.types.Scene, frame: int) -> None:
        if frame == self.cache.frame_start + 1:
            pose_before_forming(scene, frame)

    def size(self) -> int:
        return 0

    def effort(self) -> int:
        return len(self.moved_objects())

    def points(self, depsgraph: bpy.types.Depsgraph) -> Array:
        return box_corners(read(self._bodies, "bound_box", 8, 3), matrices(self._bodies)).reshape(-1, 3)

    def pose(self, depsgraph: bpy.types.Depsgraph) -> Array:
        return matrices(self._bodies)

    def outcome(self, play: Play) -> str:
        """In another order, the bodies play each other's frames."""
        poses = super().outcome(play)
        return poses if self.is_on_disk else f"{poses} {digest([each.name_full for each in self._bodies])}"


def pose_before_forming(scene: bpy.types.Scene, frame: int) -> None:
    """Make a rigid-body bake repeatable. Call it between playing the cache's first frame and its second.

    Blender builds its world on the second frame, in one thread, while others move the bodies to that frame. Which comes
    first varies with the machine's load (4.5 and 5.2). With the bodies moved beforehand, both orders give one result.
    """
    with changed([scene.rigidbody_world], "enabled", False):
        scene.frame_set(frame)
