"""What a renderer receives of all that simulations move: against the viewport, by jumps, and between frames."""

import tempfile
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...checks.render_settings import Absence, Difference, RenderFacts
from ...core.progress import Progress, Steps, portion
from ...core.recording import Timeline
from ..as_rendered import finishes_of_fabric
from ..dependencies import Dependencies
from ..render.comparison import Comparison
from ..render.culprits import culprits
from ..render.distance import Distance, Surface
from ..render.drawn import Drawn, drawn_in, signs_of
from ..render.geometry import Part, Solids, moved_by, shape_of
from ..render.inputs import can_be_fed_otherwise, input_of
from ..render.sketches import Shelf
from ..simulations import Cache, Simulation, playable_caches
from ..temporary import changed
from . import Probe

IN_RENDER = True


class _Watch:
    def __init__(self, scene: bpy.types.Scene, timeline: Timeline, caches: list[Cache], folder: Path) -> None:
        self._scene, self._timeline, self._caches = scene, timeline, caches
        self._dependencies = Dependencies(scene)
        self._folder, self.stack = folder, ExitStack()
        self._unseen = {each.subject: signs_of(each, caches, self._dependencies) for each in caches}
        self._played: set[str] = set()

    def begin(self) -> Steps[None]:
        """The recorder's playback serves as the viewport's, unless it shows less than there is to compare."""
        scene, enter = self._scene, self.stack.enter_context
        parts, solids = moved_by(scene, self._caches, self._dependencies)
        fed = {each.modifier: each for each in reversed(self._caches) if can_be_fed_otherwise(each)}
        twins = {each.subject: enter(input_of(scene, each)) for each in fed.values()}
        inputs = [Part(subject, twin, partial(shape_of, twin)) for subject, twin in twins.items()]
        shelf = Shelf(enter(tempfile.TemporaryFile(dir=self._folder)))  # noqa: SIM115
        self._comparison = Comparison(scene, self._timeline.show, parts, solids, inputs, shelf)
        self._finishes = finishes_of_fabric(scene)
        systems = [it for each in self._caches if isinstance(each, Simulation) for it in each.shown_in_part()]
        thinned = [each for each in systems if each.display_percentage < 100]
        self._shares_playback = not self._finishes and not thinned
        yield from portion(self._comparison.jump(), 0, 1 if self._shares_playback else 0.5)
        for cache in self._caches:
            if isinstance(cache, Simulation) and not cache.is_baked:
                cache.owner.update_tag()  # or it would start from the pose that it had on the frame of a jump
        if not self._shares_playback:
            with changed(thinned, "display_percentage", 100):
                yield from portion(self._play_viewport(), 0.5, 1)

    def _play_viewport(self) -> Steps[None]:
        for done, frame in enumerate(frames := self._timeline.frames):
            self._scene.frame_set(frame)
            self._comparison.see_viewport(bpy.context.evaluated_depsgraph_get())
            yield Progress(f"Playing the viewport's frame {frame}", done / len(frames), holds_scene=True)

    def sample(self, depsgraph: Any) -> None:
        if self._shares_playback:
            self._comparison.see_viewport(depsgraph)

    def rendered(self, frame: int, depsgraph: Any) -> None:
        self._comparison.see_render(frame, depsgraph)
        playing = self._comparison.has_points(frame) if self._unseen else set()
        waiting = [each for each in self._caches if each.subject in self._unseen and _plays(each, playing)]
        self._played.update(each.subject for each in waiting)
        if waiting := [each for each in waiting if _is_on_for_renders(each, depsgraph)]:
            drawn = set(drawn_in(depsgraph))
            for cache in waiting:
                if self._unseen[cache.subject] & drawn:
                    del self._unseen[cache.subject]

    def facts(self) -> Steps[RenderFacts]:
        yield Progress("Comparing the render with the viewport", holds_scene=True)
        comparison, by_subject = self._comparison, {each.subject: each for each in self._caches}
        with changed(self._finishes, "show_viewport", True):
            differences = [self._explained(*each) for each in comparison.differences()]
        return {
            "simulations": {each.subject: self._moved(each) for each in self._caches},
            "differences": differences,
            "inputs": [self._explained_input(by_subject[name], each) for name, each in comparison.fed.items()],
            "is_fatal_input": {name: not by_subject[name].is_programmed for name in comparison.fed},
            "absences": [_absence(by_subject[name]) for name in self._unseen if name in self._played],
            "jumps": comparison.jumps(),
            "shutter": comparison.shutter,
            "smears": comparison.smears(),
        }

    def _moved(self, cache: Cache) -> list[str]:
        followers = self._dependencies.dependents([cache.owner])
        return sorted({cache.subject, *(each.name_full for each in followers if isinstance(each, bpy.types.Object))})

    def _explained(self, subject: Drawn, difference: Difference) -> Difference:
        owner = subject[0]
        read = [each for each in self._dependencies.inputs([owner]) if isinstance(each, bpy.types.Object)]
        modifiers = [modifier for each in sorted(read, key=lambda it: it.name_full) for modifier in each.modifiers]
        part = next((each for each in self._comparison.parts if (each.owner, each.system) == subject), None)
        solid = Solids([owner])

        def surface() -> Surface:
            self._scene.frame_set(difference.frame)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            shape = part.shape_in(depsgraph) if part else None
            points = shape.points if shape else solid.corners(depsgraph)[0]
            triangles = shape.triangles() if shape else np.empty((0, 3), np.int32)
            return Surface(np.nan_to_num(points), lambda: triangles)

        seen = surface()

        def matters() -> bool:
            now = surface()
            return not len(now.points) or Distance(difference.apart / 4).grows(seen, now)

        return replace(difference, culprits=culprits(self._scene, modifiers, matters))

    def _explained_input(self, cache: Cache, difference: Difference) -> Difference:
        stack = cache.owner.modifiers
        earlier = stack[: stack.find(cache.modifier.name) + (cache.modifier.type == "NODES")]
        return replace(difference, culprits=culprits(self._scene, earlier))


def _plays(cache: Cache, playing: set[Drawn]) -> bool:
    """One with no points is empty, which is another fault."""
    if not isinstance(cache.modifier, bpy.types.Modifier):
        return True
    return (cache.owner, cache.settings.name if cache.is_particle_system else None) in playing


def _is_on_for_renders(cache: Cache, depsgraph: Any) -> bool:
    if not isinstance(cache.modifier, bpy.types.Modifier):
        return True
    return bool(cache.owner.evaluated_get(depsgraph).modifiers[cache.modifier.name].show_render)


def _absence(cache: Cache) -> Absence:
    owner, modifier = cache.owner, cache.modifier
    if cache.is_world:
        return Absence(cache.subject, "none of its bodies renders, nor anything that follows one")
    if not getattr(modifier, "show_render", True):
        return Absence(cache.subject, f"{owner.name_full}'s modifier {modifier.name} is on only in the viewport")
    if owner.hide_render:
        return Absence(cache.subject, f"{owner.name_full} is disabled in renders, and nothing that renders follows it")
    if cache.is_particle_system:
        shown_as = cache.settings.settings.render_type.title()
        return Absence(cache.subject, f"the modifier {modifier.name} renders as {shown_as}, of which nothing is drawn")
    return Absence(cache.subject, f"{owner.name_full} has no face to draw, or is in no collection that renders")


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[RenderFacts] | None:
    if not (caches := playable_caches(scene)):
        return None
    watch = _Watch(scene, timeline, caches, folder)
    return Probe(watch.facts, watch.sample, watch.stack.close, rendered=watch.rendered, prelude=watch.begin)
