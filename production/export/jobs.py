"""The two jobs of an export: write the file, and import it in another process to compare it."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from typing import Any

import bpy

from ...core.errors import BadInput
from ...core.progress import Progress, Steps, portion
from ...scene.simulations import unplayable_caches
from ...scene.view.rendering import camera_alone, visit_frames
from ..movies.jobs import open_to_play
from .formats import TYPES, import_file, require_exporter, write_file
from .matching import Comparison
from .messages import FORMATS, Compared, CompareExport, Sampling, WriteExport, Written
from .pieces import Moments, joined, piece_of
from .stand_ins import StandIns
from .survey import MOST_JOINED_POINTS, Survey

_SUBFRAMES_WITH_BLUR = 3  # quarters of a frame: the default shutter opens and closes on two of them


def write(job: WriteExport) -> Steps[Written]:
    require_exporter(job.file.suffix)
    scene = open_to_play(job.blend, job.scripts)
    chosen = (_named(scene, job.objects) if job.objects else {*_objects(scene)}) - _named(scene, job.without)
    sampling, types = _sampling(scene, job.subframes), TYPES[job.file.suffix]
    survey = Survey(chosen, types, Moments(job.rendered))
    yield from portion(_visit(scene, sampling, survey.see, "Playing frame"), 0, 0.4)
    subjects, left_out = dict(sorted(survey.subjects.items())), survey.left_out
    for cache in (each for each in unplayable_caches(scene) if each.owner in chosen):
        left_out[cache.owner.name_full].add("its fluid, which only the Blender application plays")
        subjects.pop(cache.owner.name_full, None)
    for name, subject in [*subjects.items()]:
        if survey.needs_stand_in(subject) and subject.most_points > MOST_JOINED_POINTS:
            left_out[name].add(f"its instances, which have more than {MOST_JOINED_POINTS:,} points together")
            del subjects[name]
    if not subjects:
        lost = "".join(f" Of {name}, it cannot carry {' or '.join(sorted(own))}." for name, own in left_out.items())
        raise BadInput(f"A render draws nothing there that {FORMATS[job.file.suffix]} carries.{lost}")

    to_join = [name for name, subject in subjects.items() if survey.needs_stand_in(subject)]
    stand_ins = StandIns(to_join, types, job.rendered)
    if to_join:
        yield from portion(_visit(scene, sampling, stand_ins.keep, "Joining the instances of frame"), 0.4, 0.6)
    yield Progress(f"Writing {job.file.name}", 0.6)
    collection = bpy.data.collections.new("Export")
    scene.collection.children.link(collection)
    for name in subjects.keys() - to_join:
        collection.objects.link(subjects[name].owner)
    scene.render.engine = "BLENDER_WORKBENCH"  # Cycles would leave an adaptive subdivision to itself
    scene.frame_set(sampling.first)
    with camera_alone(scene), stand_ins.playing(scene, collection, sampling.times):
        write_file(scene, collection, job.file, sampling)
    return Written(
        sampling=sampling,
        rate=(scene.render.fps, scene.render.fps_base),
        mm_per_unit=1000 * scene.unit_settings.scale_length,
        subjects=[*subjects],
        joined=to_join,
        changing=[name for name, subject in subjects.items() if len(subject.builds) > 1],
        left_out={name: " or ".join(sorted(own)) for name, own in sorted(left_out.items())},
        blender=bpy.app.version_string,
    )


def compare(job: CompareExport) -> Steps[Compared]:
    written, moments, comparison = job.written, Moments(job.rendered), Comparison()
    scene, times, subjects = import_file(job.file, written.rate), written.sampling.times, {*written.subjects}

    def see(number: int, depsgraph: Any) -> None:
        rendered = joined((each for each in moments.pieces(number) if each.subject in subjects), {*written.joined})
        comparison.see(times[number], rendered, filter(None, map(piece_of, depsgraph.object_instances)))

    yield from _visit(scene, written.sampling, see, "Comparing frame")
    return comparison.result()


def _visit(scene: Any, sampling: Sampling, see: Callable[[int, Any], None], label: str) -> Steps[None]:
    numbers = {time: number for number, time in enumerate(sampling.times)}
    return visit_frames(scene, [*numbers], lambda time, depsgraph, _: see(numbers[time], depsgraph), label)


def _objects(scene: Any) -> Iterator[Any]:
    while scene:
        yield from scene.objects
        scene = scene.background_set


def _named(scene: Any, names: list[str]) -> set[Any]:
    """Each is an object's name, a collection's, or a pattern for objects."""
    objects, named = [*_objects(scene)], set()
    for name in names:
        collections = [each for each in scene.collection.children_recursive if name in (each.name, each.name_full)]
        found = (
            [each for each in objects if name in (each.name, each.name_full)]
            or [each for collection in collections for each in collection.all_objects]
            or [each for each in objects if fnmatchcase(each.name.casefold(), name.casefold())]
        )
        if not found:
            raise BadInput(f"This version has no object or collection called {name}.")
        named.update(found)
    return named


def _sampling(scene: Any, subframes: int | None) -> Sampling:
    """A frame's samples lie round it as the shutter does, so that the first and the last frame blur too."""
    render = scene.render
    per_frame = 1 + (_SUBFRAMES_WITH_BLUR * render.use_motion_blur if subframes is None else subframes)
    early = {"START": 0, "CENTER": per_frame // 2, "END": per_frame - 1}[render.motion_blur_position]
    return Sampling(scene.frame_start, scene.frame_end, per_frame, early)
