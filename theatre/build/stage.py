"""The stage that a play is built on: a prepared one or none, with whichever stock parts it lacks."""

from pathlib import Path
from typing import Any

import bpy

from ...cache_io import baking
from ...cache_io.save_as import open_at
from ...scene.simulations import simulations_of
from .. import layout
from ..book.model import Book
from .cameras import build_cameras
from .curtains import build_curtains
from .house import build_backdrop, build_house
from .lamps import build_lamps, build_screens
from .objects import collection

# What a play adds lies in this collection, and goes when the next play is built on its stage.
PLAY_COLLECTION = "Play"

_RIGGING = {
    "Theatre.Curtains": build_curtains,
    "Theatre.Lamps": build_lamps,
    "Theatre.Screens": build_screens,
    "Theatre.Cameras": build_cameras,
}


def set_stage(book: Book, scratch: Path) -> Any:
    """Returns the scene, with the play's frame range, and no bake left from an earlier play."""
    if book.stage.file:
        scene = open_at(book.stage.file, scratch)
        _strike(scene)
    else:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene = bpy.context.scene
        build_house(collection("Theatre.House"))
        _set_look(scene)
    for name, build in _RIGGING.items():
        if name not in bpy.data.collections:
            build(collection(name))
    scene.render.fps, scene.render.fps_base, scene.unit_settings.scale_length = layout.FPS, 1, 1
    scene.frame_start, scene.frame_end, scene.frame_current = 1, book.last_frame, layout.HELD_FRAME
    for simulation in simulations_of(scene):
        simulation.cache.frame_start, simulation.cache.frame_end = scene.frame_start, scene.frame_end
    if book.stage.backdrop or not book.stage.file:
        _remove("Theatre.Backdrop")
        build_backdrop(collection("Theatre.Backdrop"), book.stage.backdrop or "day")
    return scene


def _remove(name: str) -> None:
    if old := bpy.data.collections.get(name):
        bpy.data.batch_remove([*old.all_objects, *old.children_recursive, old])
        bpy.data.orphans_purge(do_recursive=True)


def _strike(scene: Any) -> None:
    baking.empty(scene, simulations_of(scene))
    scene.timeline_markers.clear()
    for thing in scene.objects:
        if thing.name in ("Theatre.Camera.handheld", "Theatre.Operator"):
            thing.animation_data_clear()
    _remove(PLAY_COLLECTION)


def _set_look(scene: Any) -> None:
    """Direct light only, and a fixed seed: what noise there is stands still, like the grain of the card."""
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.cycles.max_bounces, scene.cycles.use_adaptive_sampling, scene.cycles.filter_width = 0, False, 1.2
    scene.render.dither_intensity = 0
