"""Jobs that look at a scene, or listen to it, and save nothing of it."""

from pathlib import Path
from typing import Any

import bpy

from ...cache_io.save_as import open_at
from ...checks.sound.targets import Target
from ...core.progress import Progress, Steps
from ...scene.as_rendered import as_rendered
from ...scene.probes.view import on_every_frame
from ...scene.recorder import record
from ...scene.settings import register_settings
from ...scene.settings.gate import limits_of
from ...scene.settings.sound import set_loudness_target
from ...scene.simulations import simulations_of
from ...scene.view.catalogue import catalogue
from ...scene.view.subjects import declare_by_name, declared_subjects


def record_track(opening: dict[str, Any], track: str, folder: str, target: dict[str, Any] | None) -> Steps[Any]:
    """Record one track into `folder`, and return the scene's limits."""
    yield Progress("Opening the scene")
    scene = _open(**opening)
    if target:
        set_loudness_target(scene, Target(**target))
    with as_rendered(scene):
        yield from record(scene, [track], Path(folder), own_probes={"view": on_every_frame})
    return limits_of(scene).to_json()


def cameras(opening: dict[str, Any], frame: int | None, thumbnails: str | None) -> Steps[dict[str, Any]]:
    yield Progress("Opening the scene")
    scene = _open(**opening)
    frame = scene.frame_current if frame is None else frame
    subjects = list({subject.name: subject for subject in declared_subjects(scene)}.values())
    entries = yield from catalogue(scene, frame, subjects, Path(thumbnails) if thumbnails else None)
    unbaked = [each.subject for each in simulations_of(scene) if not each.is_baked]
    return {"frame": frame, "cameras": entries, "unbaked": unbaked, "limits": limits_of(scene).to_json()}


def _open(source: str, copy: str, scripts: bool, subjects: list[str]) -> bpy.types.Scene:
    register_settings()
    scene = open_at(Path(source), Path(copy), scripts=scripts)
    if subjects:
        scene.stagecheck_view.subjects.clear()
        declare_by_name(scene, subjects)
    return scene
