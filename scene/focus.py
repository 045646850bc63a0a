"""Show the artist a finding's subject."""

from collections.abc import Iterable

import bpy

from .simulations import file_caches_of, scene_frames, simulations_of


def frames_to(scene: bpy.types.Scene, frame: int) -> range:
    """The frames to play so as to see this one. An unbaked simulation has to be played from its start."""
    unbaked = [each.cache for each in simulations_of(scene) if not each.is_baked]
    starts = [scene_frames(scene, cache.frame_start, cache.frame_end).start for cache in unbaked]
    starts += [each.frames(scene).start for each in file_caches_of(scene) if each.is_programmed and not each.is_baked]
    return range(min([frame, *starts]), frame + 1)


def object_named(subject: str) -> bpy.types.Object | None:
    """A subject is an object's full name, or that of an object's further simulation, such as "Flag/Sparks"."""
    by_name = {each.name_full: each for each in bpy.data.objects}
    return by_name.get(subject) or by_name.get(subject.rpartition("/")[0])


def point_at(context: bpy.types.Context, subject: str, around: Iterable[str] = ()) -> str:
    """Select the subject and frame it. Returns why it could not, or nothing.

    A joint's own object stays behind when its bodies move, so the view is framed on those, `around` it.
    """
    if not (target := object_named(subject)):
        return ""
    if context.mode != "OBJECT" and bpy.ops.object.mode_set.poll():
        bpy.ops.object.mode_set(mode="OBJECT")
    if _select(context, list(filter(None, map(object_named, around)))) or _select(context, [target]):
        _frame_selection(context)
    if not _select(context, [target]):
        return f"{target.name} is hidden, unselectable or in another view layer, so it was not selected"
    context.view_layer.objects.active = target
    return ""


def _select(context: bpy.types.Context, objects: list[bpy.types.Object]) -> bool:
    """Select only these. Returns whether any could be."""
    for each in list(context.view_layer.objects.selected):
        each.select_set(False)
    possible = [each for each in objects if each.visible_get() and not each.hide_select]
    for each in possible:
        each.select_set(True)
    return bool(possible)


def _frame_selection(context: bpy.types.Context) -> None:
    views = [area for area in context.screen.areas if area.type == "VIEW_3D"] if context.screen else []
    area = context.area if context.area in views else next(iter(views), None)
    # With the camera locked to the view, framing would move the shot's camera.
    if area and not bpy.app.background and not area.spaces.active.lock_camera:
        region = next(each for each in area.regions if each.type == "WINDOW")
        with context.temp_override(area=area, region=region):
            bpy.ops.view3d.view_selected()
