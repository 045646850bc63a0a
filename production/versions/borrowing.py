"""Lend judged frames to unbaked simulations, so that a finding is seen as it was judged, and take them back.

A bake locks a simulation's settings and goes stale at the next edit, which a click on a finding must not bring about.
The loan is noted in the scene itself, so that it is also known after an undo or a crash.
"""

import json
from contextlib import suppress
from pathlib import Path

import bpy

from ...cache_io import baking
from ...core.progress import Steps
from ...scene.settings.gate import BORROWED
from ...scene.simulations import Simulation, simulations_of
from ...scene.temporary import frame_restored
from ..gate.options import Options
from .loading import load_into


def borrow(blend: Path, options: Options) -> Steps[None]:
    scene = bpy.context.scene
    if unbaked := {each.subject: each for each in simulations_of(scene) if not each.is_baked and each.can_bake}:

        def write_note() -> None:
            was_on_disk = {subject: each.cache.use_disk_cache for subject, each in unbaked.items()}
            scene[BORROWED] = json.dumps({"format": 1, "was_on_disk": was_on_disk})

        yield from load_into(
            blend, lambda each: isinstance(each, Simulation) and not each.is_baked, options, write_note
        )


def give_back(scene: bpy.types.Scene) -> None:
    """Leave those simulations unbaked, as they were."""
    was_on_disk = {}
    with suppress(ValueError, LookupError, TypeError):
        was_on_disk = dict(json.loads(scene.pop(BORROWED))["was_on_disk"])
    if lent := [each for each in simulations_of(scene) if each.subject in was_on_disk]:
        with frame_restored(scene):
            baking.empty(scene, lent)
            for simulation in lent:
                if simulation.cache.use_disk_cache and not was_on_disk[simulation.subject]:
                    simulation.cache.use_disk_cache = False
        with suppress(OSError):  # it holds other caches
            lent[0].folder.rmdir()
