"""Jobs that look at a scene, or listen to it, and save nothing of it."""

import bpy

from ...cache_io.save_as import open_at
from ...core.limits import Limits
from ...core.progress import Progress, Steps
from ...scene.as_rendered import as_rendered
from ...scene.probes.view import on_every_frame
from ...scene.recorder import record
from ...scene.settings import register_settings
from ...scene.settings.gate import limits_in_force
from ...scene.settings.sound import set_loudness_target
from ...scene.simulations import simulations_of
from ...scene.view.catalogue import catalogue
from ...scene.view.subjects import declare_by_name, declared_subjects
from .messages import Catalogue, ListCameras, Opening, RecordTrack


def record_track(job: RecordTrack) -> Steps[Limits]:
    scene = yield from _open(job.opening)
    if job.target:
        set_loudness_target(scene, job.target)
    limits = limits_in_force(scene, job.opening.working)
    with as_rendered(scene):
        yield from record(scene, [job.track], job.folder, own_probes={"view": on_every_frame})
    return limits


def list_cameras(job: ListCameras) -> Steps[Catalogue]:
    scene = yield from _open(job.opening)
    limits = limits_in_force(scene, job.opening.working)
    frame = scene.frame_current if job.frame is None else job.frame
    subjects = list({subject.name: subject for subject in declared_subjects(scene)}.values())
    entries = yield from catalogue(scene, frame, subjects, job.thumbnails)
    return Catalogue(frame, entries, [each.subject for each in simulations_of(scene) if not each.is_baked], limits)


def _open(opening: Opening) -> Steps[bpy.types.Scene]:
    yield Progress("Opening the scene")
    register_settings()
    scene = open_at(opening.source, opening.copy, scripts=opening.scripts)
    if opening.subjects:
        scene.stagecheck_view.subjects.clear()
        declare_by_name(scene, opening.subjects)
    return scene
