"""Fingerprint what a bake depends on, input by input.

A fingerprint only saves work and names causes. Where one differs, the simulation is run again, and that decides.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy

from ..scene.as_rendered import as_rendered
from ..scene.dependencies import Dependencies, needs_python
from ..scene.forces import has_field
from ..scene.joints import all_fcurves
from ..scene.simulations import Cache, simulations_on
from ..scene.temporary import frame_restored
from .digests import Describer, digest

# They hold data that Python cannot read, or read files.
_OPAQUE_MODIFIERS = {"MESH_CACHE", "MULTIRES", "MESH_DEFORM", "SURFACE_DEFORM", "LAPLACIANDEFORM", "FLUID"}
_OPAQUE_BLOCKS = (bpy.types.Image, bpy.types.CacheFile, bpy.types.MovieClip, bpy.types.Curves)
PHYSICS = ("gravity", "use_gravity", "rigidbody_world")


@dataclass(frozen=True)
class Fingerprint:
    """`is_complete` is False where the simulation reads what cannot be hashed: Python, or the rest of the scene."""

    inputs: dict[str, str]
    is_complete: bool


def fingerprints(scene: bpy.types.Scene, simulations: Sequence[Cache]) -> dict[str, Fingerprint]:
    """By subject. Animated properties are hashed as they stand, so it is always done on frame 1."""
    if not simulations:
        return {}
    dependencies, describer = Dependencies(scene), Describer()
    with frame_restored(scene), as_rendered(scene):
        scene.frame_set(1)
        absent = absences(scene)
        return {
            each.subject: fingerprint_of(scene, each, dependencies.inputs([each.owner]), describer, absent)
            for each in simulations
        }


def absences(scene: bpy.types.Scene) -> dict[Any, tuple[str, ...]]:
    """The objects that are out of the show, and how. A collider or a field that is hidden or excluded does not act."""

    def enabled(layer: bpy.types.LayerCollection) -> set[Any]:
        if layer.collection.hide_viewport:
            return set()
        return set(() if layer.exclude else layer.collection.objects).union(*map(enabled, layer.children))

    layer = bpy.context.view_layer
    objects = set(scene.objects)
    ways = {
        "hidden": {each for each in objects if each.hide_viewport},
        "excluded": objects - set(layer.objects),
        "in no enabled collection": objects - enabled(layer.layer_collection),
    }
    return {each: tuple(way for way in ways if each in ways[way]) for each in set().union(*ways.values())}


def fingerprint_of(
    scene: bpy.types.Scene,
    simulation: Cache,
    read: set[Any],
    describer: Describer,
    absent: Mapping[Any, tuple[str, ...]],
) -> Fingerprint:
    render = scene.render
    inputs: dict[str, object] = {
        "gravity": (scene.use_gravity, tuple(scene.gravity)),
        "frame rate": (render.fps, render.fps_base, render.frame_map_old, render.frame_map_new),
        "simplify setting": render.use_simplify and render.simplify_subdivision,
        "scene animation": describer.timing(
            [describer.value(each) for each in all_fcurves(scene) if each.data_path.startswith(PHYSICS)]
        ),
        "frame range": describer.timing(simulation.fingerprinted_range(scene)),
    }
    if scene in read:
        cache = scene.rigidbody_world.point_cache
        span = cache.frame_start, describer.timing(cache.frame_end)
        inputs["rigid-body settings"] = describer.struct(scene.rigidbody_world), *span
    if simulation.modifier:
        inputs |= _own_inputs(simulation, describer)
    for other in (each for each in read - {simulation.owner} if isinstance(each, bpy.types.Object)):
        spans = [each.fingerprinted_range(scene) for each in simulations_on(other)]
        inputs[f"{_role(other)} {other.name_full}"] = (
            describer.value(other, is_root=True),
            describer.timing(spans),
            *absent.get(other, ()),
        )
    is_complete = _has_plain_physics(scene) and not any(map(_is_opaque, read))
    return Fingerprint({name: digest(inputs[name]) for name in sorted(inputs)}, is_complete)


def _has_plain_physics(scene: bpy.types.Scene) -> bool:
    """Whether keys alone say how gravity and the world's settings change: no driver, and no NLA."""
    curves = [each for each in all_fcurves(scene) if each.data_path.startswith(PHYSICS)]
    if not curves:
        return True
    animation = scene.animation_data
    is_blended = animation.nla_tracks or animation.action_influence < 1 or animation.action_blend_type != "REPLACE"
    return not is_blended and not any(each.driver for each in curves)


def _own_inputs(simulation: Cache, describer: Describer) -> dict[str, object]:
    owner, stack = simulation.owner, list(simulation.owner.modifiers)
    covered = ("data", "scale", "modifiers", "soft_body", "particle_systems", "animation_data")
    return {
        "rest mesh": describer.value(owner.data),
        "scale": tuple(owner.scale),
        "settings": describer.value([simulation.modifier, owner.soft_body]),
        "earlier modifiers": describer.value(stack[: stack.index(simulation.modifier)]),
        "animation": describer.value(owner.animation_data),
        "placement": describer.struct(owner, leaving_out=covered),
    }


def _role(other: bpy.types.Object) -> str:
    if other.rigid_body_constraint or other.rigid_body:
        return "joint" if other.rigid_body_constraint else "body"
    if any(modifier.type == "COLLISION" for modifier in other.modifiers):
        return "collider"
    return "field" if has_field(other) else "carrier"


def _is_opaque(block: Any) -> bool:
    if isinstance(block, _OPAQUE_BLOCKS) or any(
        each.type in _OPAQUE_MODIFIERS for each in getattr(block, "modifiers", ())
    ):
        return True
    animation = getattr(block, "animation_data", None)
    if isinstance(block, bpy.types.Scene):
        return False
    return any(_reads_beyond(curve.driver) for curve in (animation.drivers if animation else ()))


def _reads_beyond(driver: bpy.types.Driver) -> bool:
    if needs_python(driver):
        return True
    return any(
        variable.type == "CONTEXT_PROP"
        or (target.id and target.id.id_type not in ("OBJECT", "MESH", "KEY", "ARMATURE"))
        for variable in driver.variables
        for target in variable.targets
    )
