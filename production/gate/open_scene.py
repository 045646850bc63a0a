"""The part of the gate that runs in the artist's own Blender, which here is the first of the workers."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import bpy

from ...cache_io import baking, provenance
from ...cache_io.forecast import require_short_bakes
from ...cache_io.names import cache_folder
from ...cache_io.save_as import save_as
from ...core.errors import BadInput
from ...core.findings import Report
from ...core.progress import Progress, Steps, to_the_end
from ...core.scratch import scratch
from ...scene.held_frame import commands_at, insert_held_frame, is_still
from ...scene.joints import working_joints
from ...scene.outside_files import written_relative
from ...scene.session import record_session
from ...scene.simulations import simulations_of
from ...scene.temporary import frame_restored
from ..store.swap import finish_interrupted, replacement, swap_in
from .messages import Frames
from .options import Options
from .prove import prove
from .rewrite import BAKE
from .scene_capacity import require_capacity
from .sources import Handed


@dataclass(frozen=True)
class OpenScene:
    """The scene as it is in memory, unsaved changes and all. It is played here, and then handed over as a copy."""

    path: Path
    is_played: bool = True

    @classmethod
    def now(cls) -> Self:
        if not bpy.data.filepath:
            raise BadInput(
                "This scene has never been saved. Save it first: its caches and versions are kept beside it."
            )
        path = Path(bpy.data.filepath)
        if path.suffix.lower() != ".blend":
            raise BadInput(f"{path} does not end in .blend. Save it under a name that does.")
        finish_interrupted(path)
        return cls(path)

    def hand_over(self, candidate: Path, work: Path) -> Steps[Handed]:
        require_capacity(bpy.context.scene)
        yield Progress("Copying the scene", holds_scene=True)
        save_as(candidate, copy=True)
        relative = frozenset(written_relative(bpy.context.scene))
        if not self.is_played:
            return Handed(candidate, relative=relative)
        seen, unseen = yield from record_session(bpy.context.scene, work / "session")
        return Handed(candidate, seen, frozenset(unseen), relative)


def bake_open_scene(options: Options) -> Steps[Report]:
    """Bake a copy in workers. The open scene adopts the frames only when they are proven, and then in one step."""
    source = replace(OpenScene.now(), is_played=False)
    with scratch() as work, replacement(source.path) as new:
        require_short_bakes(bpy.context.scene, new)
        proof = yield from prove(
            source, work / "candidate" / source.path.name, work, options, replace(BAKE, export=True)
        )
        if proof.report.refusals:
            return proof.report
        yield from adopt_bakes(bpy.context.scene, source.path, new, proof.prepared.exported, world=True)
        provenance.keep_records(bpy.context.scene, proof.prepared.bakes)
    return proof.report


def adopt_bakes(scene: bpy.types.Scene, working: Path, new: Path, exported: Frames, *, world: bool) -> Steps[None]:
    """Take over a worker's frames, through `new`, the working file's replacement. No cancel can split this."""
    baked = [each for each in simulations_of(scene) if each.subject in exported]

    def bring_frames() -> None:
        cache_folder(new).mkdir()
        for simulation in baked:
            for frame, path in exported[simulation.subject].items():
                shutil.move(path, cache_folder(new) / simulation.frame_name.of(frame))
        swap_in(working)

    if baked:
        baking.adopt(scene, baked, bring_frames)
    # Rigid bodies have no files to adopt, so with `world` they are baked again here.
    if world and (bodies := [each for each in simulations_of(scene) if each.is_world]):
        yield from to_the_end(baking.bake(scene, bodies))


def hold_open_scene(scene: bpy.types.Scene) -> str:
    """Insert the held frame, drop the rigid-body bake that it outdates, and say what happened."""
    if held := insert_held_frame(scene):
        world = [each for each in simulations_of(scene) if each.is_world]
        held += " Its bake is dropped; the next commit makes a new one." if world[0].is_baked else ""
        with frame_restored(scene):
            baking.empty(scene, world)
    if working_joints(scene) and not is_still(
        commands_at(scene, first := scene.rigidbody_world.point_cache.frame_start)
    ):
        raise BadInput(
            f"Something still moves on frames {first}-{first + 1}, and holding it would change the show or its keys. "
            "Keep controls and motors at rest there, or start the cache with the show."
        )
    return held or "Nothing moves while the joints form, so nothing was changed."
