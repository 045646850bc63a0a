"""Make the viewport's depsgraph show what is to be measured."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from .joints import all_fcurves
from .simulations import (
    Cache,
    caches_of,
    cloths_of,
    objects_of,
)
from .temporary import changed

# They leave the vertices alone, and other simulations need them.
PASSIVE_MODIFIERS = {"COLLISION", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID", "CLOTH", "SOFT_BODY"}
_VISIBILITY = ("hide_viewport", "hide_render")


@contextmanager
def as_rendered(scene: bpy.types.Scene) -> Iterator[None]:
    """Evaluate the objects and simulations that render, in any view layer, though the viewport hides them."""
    objects = objects_of(scene)
    switches = {each: [curve for curve in all_fcurves(each) if curve.data_path in _VISIBILITY] for each in objects}
    rendered = [each for each in objects if switches[each] or not each.hide_render]
    rendered += [each for each in scene.collection.children_recursive if not each.hide_render]
    viewport_curves = [curve for own in switches.values() for curve in own if curve.data_path == "hide_viewport"]
    caches = caches_of(scene)
    modifiers = [each.modifier for each in caches if isinstance(each.modifier, bpy.types.Modifier) and each.can_play]
    with (
        muted(each for each in caches if not each.can_play),
        changed(_rendered_elsewhere(scene), "exclude", False),
        changed(viewport_curves, "mute", True),
        changed(rendered, "hide_viewport", False),
        changed(modifiers, "show_viewport", True),
    ):
        yield


@contextmanager
def only(scene: bpy.types.Scene, needed: Collection[Any]) -> Iterator[None]:
    """Leave every other object out of the depsgraph. Even one that stands still costs Blender time on each frame."""
    spare = {each for each in scene.objects if each not in needed and not each.hide_viewport}
    _hide(spare, True)
    try:
        yield
    finally:
        _hide(spare, False)


def _hide(objects: set[Any], hidden: bool) -> None:
    """All at once, because Blender goes through every collection for each object that is hidden singly."""
    if objects:
        switches = [hidden if each in objects else each.hide_viewport for each in bpy.data.objects]
        bpy.data.objects.foreach_set("hide_viewport", switches)
        # That passes over linked objects, and Blender notices it only once one is set singly.
        for each in [each for each in objects if each.hide_viewport != hidden] or list(objects)[:1]:
            each.hide_viewport = hidden


@contextmanager
def fabric_bare(scene: bpy.types.Scene) -> Iterator[None]:
    """Switch off what follows each cloth in its stack, so that its evaluated vertices are the simulated ones."""
    with changed(finishes_of_fabric(scene), "show_viewport", False):
        yield


def finishes_of(cloth: Cache) -> list[Any]:
    """The modifiers that change its mesh once it is simulated."""
    return [each for each in modifiers_from(cloth)[1:] if each.show_viewport and each.type not in PASSIVE_MODIFIERS]


def finishes_of_fabric(scene: bpy.types.Scene) -> list[Any]:
    return [modifier for cloth in cloths_of(scene) for modifier in finishes_of(cloth)]


@contextmanager
def muted(simulations: Iterable[Cache]) -> Iterator[None]:
    """Stop these simulations from running, and so from writing to their caches."""
    with ExitStack() as stack:
        for simulation in simulations:
            if simulation.modifier:
                stack.enter_context(changed([simulation.modifier], "show_viewport", False))
            else:
                stack.enter_context(changed([simulation.settings], "enabled", False))
        yield


def _rendered_elsewhere(scene: bpy.types.Scene) -> list[bpy.types.LayerCollection]:
    """The collections that this view layer excludes, and another one renders. Parents come first."""
    layers = [layer for layer in scene.view_layers if layer.use]
    included = {each.collection for layer in layers for each in _tree(layer.layer_collection) if not each.exclude}
    return [each for each in _tree(bpy.context.view_layer.layer_collection) if each.collection in included]


def _tree(root: bpy.types.LayerCollection) -> Iterator[bpy.types.LayerCollection]:
    for child in root.children:
        yield child
        yield from _tree(child)


def modifiers_from(simulation: Cache) -> list[Any]:
    """The simulation's modifier, and those after it."""
    stack = simulation.owner.modifiers
    return list(stack)[stack.find(simulation.modifier.name) :]
