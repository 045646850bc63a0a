"""Watch every character through the gate's one playback. The ground is looked at afterwards."""

from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np

from ...checks import foot_contact, foot_slide, solved_footing
from ...checks.footing.walkers import FootingFacts
from ...core.progress import Steps, portion
from ...core.recording import Timeline
from ..temporary import frame_restored
from .accepted import accepted_on
from .followers import Follower, Shoes, bodies_in, followers_of
from .layer import is_muted
from .members import solid_objects
from .rejudging import Solved
from .shot import Shot
from .underfoot import walker_of


class Watch:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline) -> None:
        self._scene, self._timeline, self._stack = scene, timeline, ExitStack()
        self._followers: list[Follower] = []
        self._solved: list[Solved] = []
        self._shots: list[Shot] = []  # all that is solid, and then the terrain of each solve

    def begin(self) -> bool:
        """Find the characters. If there is none, nothing is left to close."""
        scene, bodies = self._scene, bodies_in(self._scene)
        rigs = [each for each in scene.objects if each.type == "ARMATURE" and not is_muted(each)]
        self._solved = [Solved(scene, rig, accepted) for rig in rigs if (accepted := accepted_on(rig))]
        if not bodies and not self._solved:
            return False
        solid = solid_objects(scene).difference(*bodies.values())
        self._shots = [Shot(scene, {each.name for each in solid}, ()), *(each.shot for each in self._solved)]
        with ExitStack() as stack, frame_restored(scene):
            for shot in self._shots:
                stack.enter_context(shot.watching())
            self._followers = list(followers_of(self._shots[0], bodies))
            for shot in self._shots:
                shot.begin_again()
            if self._followers or self._solved:
                self._stack = stack.pop_all()
        return bool(self._followers or self._solved)

    def sample(self, depsgraph: Any) -> None:
        frame = self._scene.frame_current
        for shot in self._shots if frame == self._timeline.first else ():
            shot.forget_changes()
        if frame in self._timeline.show:
            for shot in self._shots:
                shot.note(frame - self._timeline.show_start)
            for follower in self._followers:
                follower.note()
            for shoes in filter(None, (each.shoes for each in self._solved)):
                shoes.note()

    def facts(self) -> Steps[FootingFacts]:
        facts = FootingFacts(walkers=[], solved=[], lost=[])
        for done, follower in enumerate(self._followers):
            if why := _trouble(follower.rig, follower.shoes):
                facts["lost"] += [
                    (check, follower.rig.name_full, why) for check in (foot_slide.ID, foot_contact.CONTACT.id)
                ]
            else:
                shares = done / len(self._followers), (done + 1) / len(self._followers)
                facts["walkers"].append((yield from portion(walker_of(follower, self._shots[0].terrain), *shares)))
        for solved in self._solved:
            if why := _trouble(solved.rig, solved.shoes):
                facts["lost"].append((solved_footing.ID, solved.rig.name_full, why))
            else:
                facts["solved"] += solved.feet()
        return facts

    def close(self) -> None:
        self._stack.close()


def _trouble(rig: bpy.types.Object, shoes: Shoes | None) -> str:
    if not shoes:
        why = "its meshes have changed since it was solved"
    else:
        why = shoes.trouble or ("" if np.isfinite(shoes.played()).all() else "some of their positions are NaN")
    return why and f"The shoes of {rig.name_full} cannot be followed: {why}."
