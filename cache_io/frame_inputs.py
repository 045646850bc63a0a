"""Fingerprint what a simulation reads, frame by frame, to find the first frame on which a bake would differ.

A frame's digest is of three things: the fingerprint without its keys and ends; every animated or driven value, and
every object's place and shape, as Blender evaluates them on that frame; and the digest of the frame before. Keys are
never compared, since a Bézier handle or an NLA strip can move frames far from its own.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import bpy

from ..core.progress import Progress, Steps
from ..scene.as_rendered import PASSIVE_MODIFIERS, as_rendered, modifiers_from, muted, only
from ..scene.dependencies import Dependencies, has_frame_handlers
from ..scene.forces import has_particle_field
from ..scene.joints import all_fcurves, is_animated
from ..scene.shapes import geometry_parts, local_vertices, matrix_of
from ..scene.simulations import Simulation, caches_of, simulations_of
from ..scene.temporary import changed, frame_restored
from .baking import frames_to_bake
from .digests import Describer, attributes, digest
from .fingerprint import PHYSICS, absences, fingerprint_of
from .kept_frames import Chain
from .played_inputs import in_order, is_unreadable, pixels_of

Group = Sequence[Simulation]  # they read each other, and no other simulation that is to be baked


def frame_inputs(scene: bpy.types.Scene, groups: Sequence[Group]) -> Steps[list[Chain | None]]:
    """For each group; None for one that cannot resume, or reads what cannot be seen. The open file is a copy."""
    dependencies = Dependencies(scene)
    reads = [dependencies.inputs(each.owner for each in group) for group in groups]
    if not (chosen := [row for row, group in enumerate(groups) if _can_resume(scene, group, reads[row])]):
        return [None] * len(groups)
    members = [each for row in chosen for each in groups[row]]
    still = [each for each in simulations_of(scene) if each in members or not each.is_baked]
    later = [each for row in chosen if len(groups[row]) == 1 for each in modifiers_from(groups[row][0])[1:]]
    needed = {each for each in scene.objects if each.instance_type == "COLLECTION"}.union(*(reads[r] for r in chosen))
    frames = frames_to_bake(scene, members)
    with frame_restored(scene), as_rendered(scene), muted(still), changed(later, "show_viewport", False):
        scene.frame_set(1)
        absent = absences(scene)
        watched = {row: _Inputs(scene, groups[row], reads[row], absent) for row in chosen}
        watched = {row: each for row, each in watched.items() if each.is_all_seen}
        with only(scene, needed):
            for done, frame in enumerate(frames if watched else ()):
                scene.frame_set(frame)
                depsgraph, shapes = bpy.context.evaluated_depsgraph_get(), dict[Any, bytes]()
                for inputs in watched.values():
                    inputs.add(frame, depsgraph, shapes)
                yield Progress(f"Reading the inputs of {members[0].subject}", done / len(frames))
    return [watched[row].chain() if row in watched else None for row in range(len(groups))]


def _can_resume(scene: bpy.types.Scene, group: Group, read: set[Any]) -> bool:
    if has_frame_handlers() or scene.render.frame_map_old != scene.render.frame_map_new:
        return False
    for each in group:
        if not each.can_resume or each.cache.frame_step != 1 or each.cache.use_external:
            return False
        if any(is_animated(each.owner, path) for path in each.unstored_paths()):
            return False
    return not any(is_unreadable(block, group[0]) or has_particle_field(block) for block in read)


class _Timeless(Describer):
    """Leaves out all that `_Inputs` reads on each frame, and notes whose animation that was."""

    def __init__(self) -> None:
        super().__init__()
        self.animated: set[Any] = set()

    def value(self, value: Any, **place: Any) -> Any:
        if isinstance(value, bpy.types.AnimData):
            self.animated.add(value.id_data)
            return None
        return None if isinstance(value, bpy.types.CacheFile) else super().value(value, **place)

    def timing(self, value: object) -> None:
        return None


class _Inputs:
    """Of one group. It is made on frame 1."""

    def __init__(
        self, scene: bpy.types.Scene, group: Group, read: set[Any], absent: Mapping[Any, tuple[str, ...]]
    ) -> None:
        describer, blocks = _Timeless(), in_order(read)
        prints = [fingerprint_of(scene, each, read, describer, absent) for each in group]
        others = [each for each in caches_of(scene) if each.owner in read and each not in group]
        self._frames = frames_to_bake(scene, group)
        self._objects = [each for each in blocks if isinstance(each, bpy.types.Object)]
        self._is_complete = all(each.is_complete for each in prints) and not any(each.modifier for each in others)
        animated = [each for each in {*describer.animated, *read, scene} if getattr(each, "animation_data", None)]
        self._paths = {each: _animated_paths(each) for each in in_order(animated)}
        self._at_rest = dict(self._values(bpy.context.evaluated_depsgraph_get()))
        self.is_all_seen = not any(each.animation_data.use_tweak_mode for each in animated) and (
            self._is_complete or _shapes_tell_all(group, self._objects)
        )
        starts = [(each.subject, each.span[0]) for each in group]
        pictures = [pixels_of(each) for each in blocks if isinstance(each, bpy.types.Image)]
        self._hash = hashlib.sha256(digest([bpy.app.version_string, starts, prints, pictures]).encode())
        self._digests: list[str] = []

    def add(self, frame: int, depsgraph: bpy.types.Depsgraph, shapes: dict[Any, bytes]) -> None:
        """A value that is as on frame 1 is left out, so a first key changes no frame before it has an effect."""
        if frame in self._frames:
            moved = [(key, value) for key, value in self._values(depsgraph) if value != self._at_rest.get(key)]
            self._hash.update(repr((frame, moved)).encode(errors="backslashreplace"))
            for each in self._objects:
                if (key := (each, self._is_complete)) not in shapes:
                    shapes[key] = _shape(each.evaluated_get(depsgraph), self._is_complete)
                self._hash.update(shapes[key])
            self._digests.append(self._hash.hexdigest()[: Chain.WIDTH])

    def chain(self) -> Chain:
        return Chain(self._frames.start, "".join(self._digests))

    def _values(self, depsgraph: bpy.types.Depsgraph) -> Iterator[tuple[tuple[str, str, str], object]]:
        for block, paths in self._paths.items():
            evaluated, owner = block.evaluated_get(depsgraph), (block.id_type, block.name_full)
            for path in paths:
                with suppress(ValueError):  # a key may outlive its property
                    yield (*owner, path), Describer().value(evaluated.path_resolve(path))


def _shapes_tell_all(group: Group, objects: list[Any]) -> bool:
    """For inputs that have no fingerprint: whether the shape that can be read is the shape that is collided with."""
    for each in (each for each in objects if each != group[0].owner):
        kinds = [modifier.type for modifier in each.modifiers]
        if "COLLISION" in kinds and set(kinds[kinds.index("COLLISION") :]) - PASSIVE_MODIFIERS - {"SUBSURF"}:
            return False
    return len(group) == 1


def _animated_paths(block: Any) -> list[str]:
    paths = {curve.data_path for curve in all_fcurves(block)}
    return sorted(path for path in paths if path.startswith(PHYSICS) or not isinstance(block, bpy.types.Scene))


def _shape(evaluated: Any, is_complete: bool) -> bytes:
    """Where the fingerprint is complete, it has all but the places of the vertices."""
    if not evaluated.is_evaluated:
        return b""
    shape = hashlib.sha256(matrix_of(evaluated).tobytes())
    if not is_complete:
        shape.update(repr([list(attributes(part)) for part in geometry_parts(evaluated)]).encode())
    elif evaluated.type == "MESH":
        shape.update(local_vertices(evaluated).tobytes())
    return shape.digest()
