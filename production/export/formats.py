"""Blender's own exporters and importers, set to carry what a render draws. Only for a worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import BadInput, Failure
from .messages import FORMATS, Sampling

# The types of pieces that each format carries through Blender's exporter and importer.
TYPES = {".abc": ("MESH", "CURVES"), ".usdc": ("MESH", "CURVES", "POINTCLOUD")}


def require_exporter(ending: str) -> None:
    if not (bpy.app.build_options.alembic if ending == ".abc" else bpy.app.build_options.usd):
        raise BadInput(f"This Blender was built without {FORMATS[ending]}. Export with one from blender.org.")


def write_file(scene: Any, collection: Any, path: Path, sampling: Sampling) -> None:
    (_write_alembic if path.suffix == ".abc" else _write_usd)(scene, collection, path, sampling)
    if not path.is_file():
        raise Failure(f"Blender's exporter wrote no {path.suffix} file.")


def import_file(path: Path, rate: tuple[int, float]) -> Any:
    """Into an empty scene, with the importer's defaults, as a lighter would. Alembic counts time in seconds."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.render.fps_base = rate
    (bpy.ops.wm.alembic_import if path.suffix == ".abc" else bpy.ops.wm.usd_import)(filepath=str(path))
    return scene


def _write_alembic(scene: Any, collection: Any, path: Path, sampling: Sampling) -> None:
    opens = -sampling.early / sampling.per_frame
    bpy.ops.wm.alembic_export(
        filepath=str(path),
        collection=collection.name,
        start=sampling.first,
        end=sampling.last,
        init_scene_frame_range=False,
        xsamples=sampling.per_frame,
        gsamples=sampling.per_frame,
        sh_open=opens,
        sh_close=opens + 1,
        evaluation_mode="RENDER",
        apply_subdiv=True,
        face_sets=True,
        vcolors=True,
        export_hair=False,
        export_particles=False,
    )


def _write_usd(scene: Any, collection: Any, path: Path, sampling: Sampling) -> None:
    for each in collection.objects:
        if each.data and each.data.users == 1 and not each.data.library:
            each.data.name = each.name  # which Blender's importer names the object after
    with _a_frame_for_each(scene, sampling.times):
        bpy.ops.wm.usd_export(
            filepath=str(path),
            collection=collection.name,
            export_animation=True,
            evaluation_mode="RENDER",
            export_subdivision="TESSELLATE",
            export_armatures=False,
            export_shapekeys=False,
            export_lights=False,
            export_volumes=False,
            convert_world_material=False,
            export_textures_mode="KEEP",
            relative_paths=False,
            xform_op_mode="MAT",
        )
    if path.is_file():
        _retime(path, sampling)


@contextmanager
def _a_frame_for_each(scene: Any, times: list[float]) -> Iterator[None]:
    """Blender's USD exporter visits only whole frames. So it counts frames, and each shows one moment."""
    first, last = scene.frame_start, scene.frame_end

    def show_moment(*_: object) -> None:
        scene.frame_float = times[scene.frame_current - first]

    scene.frame_end = first + len(times) - 1
    bpy.app.handlers.frame_change_pre.insert(0, show_moment)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_pre.remove(show_moment)
        scene.frame_end = last


def _retime(path: Path, sampling: Sampling) -> None:
    """Move each sample from the frame that the exporter counted to its true moment."""
    bpy.utils.expose_bundled_modules()
    from pxr import Sdf

    counted, times, first = Sdf.Layer.OpenAsAnonymous(str(path)), sampling.times, sampling.first
    attributes: list[Any] = []
    counted.Traverse(Sdf.Path.absoluteRootPath, attributes.append)
    for attribute in filter(Sdf.Path.IsPropertyPath, attributes):
        samples = {
            frame: counted.QueryTimeSample(attribute, frame) for frame in counted.ListTimeSamplesForPath(attribute)
        }
        for frame in samples:
            counted.EraseTimeSample(attribute, frame)
        for frame, value in samples.items():
            counted.SetTimeSample(attribute, times[round(frame) - first], value)
    counted.startTimeCode, counted.endTimeCode = sampling.first, sampling.last
    counted.Export(str(retimed := path.with_stem("retimed")))
    del counted  # Windows replaces no file that is mapped
    retimed.replace(path)
