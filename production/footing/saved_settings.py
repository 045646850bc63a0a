"""What a scene says about its solve: the sidebar's settings, and the move that is on its rig."""

import math
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

import bpy

from ...checks.footing.limits import LIMITS
from ...core.errors import BadInput
from ...scene.footing.accepted import accepted_on
from ...scene.footing.character import Choices
from ...scene.footing.layer import has_layer
from ...scene.footing.members import find_members, find_rig, find_terrain, solid_objects
from ...scene.settings.footing import FORMAT
from .request import Phase, Request, parse_cuts

_OFFSET_SETTINGS = ("direction", "camera_right", "move")


def request_from(scene: bpy.types.Scene) -> Request:
    """What the sidebar asks."""
    settings, metres = scene.stagecheck_solve, scene.unit_settings.scale_length
    if settings.format > FORMAT:
        raise BadInput(f"The solver's settings have format {settings.format}; update Stagecheck to read them.")
    given = [limit for limit in LIMITS if settings.limits.is_property_set(limit.id)]
    by_camera = settings.direction == "CAMERA"
    return Request(
        move=tuple(0.0 if by_camera else metres * each for each in settings.move),
        camera_right=metres * settings.camera_right if by_camera else 0.0,
        turn=math.degrees(settings.turn),
        clean=settings.clean,
        max_depth=metres * settings.max_depth,
        choices=_choices(settings),
        phases=tuple(Phase(row.foot, row.first, row.last, row.supports) for row in settings.phases if row.foot),
        cuts=tuple(parse_cuts(settings.cuts)),
        detect_cuts=settings.detect_cuts,
        limits={limit.id: float(f"{getattr(settings.limits, limit.id):.6g}") for limit in given},
        method=settings.method,
        compare=settings.compare,
        render=settings.render,
    )


def completed(request: Request, scene: bpy.types.Scene) -> Request:
    """The request, with all that it leaves to the scene filled in. Call it while an earlier layer is still on."""
    if request.from_sidebar is not None:
        request = _over_sidebar(request, scene)
    rig = find_rig(scene, request.choices.rig)
    if request.in_place:
        request = _where_it_is(request, rig)
    if request.clean and not request.choices.terrain:
        request = replace(request, choices=replace(request.choices, terrain=_ground_of(scene, rig)))
    return replace(request, from_sidebar=None, in_place=False)


def _over_sidebar(request: Request, scene: bpy.types.Scene) -> Request:
    saved, settings = request_from(scene), scene.stagecheck_solve
    own_rig = settings.rig or settings.moved
    if request.choices.rig and own_rig and find_rig(scene, request.choices.rig) != own_rig:
        saved = replace(saved, choices=Choices(terrain=saved.choices.terrain), phases=(), cuts=())  # another rig's
    taken = {name: getattr(saved, name) for name in request.from_sidebar or ()}
    if not any(map(settings.is_property_set, _OFFSET_SETTINGS)):
        taken.pop("camera_right", None)  # nobody asked for its default
    elif "move" in taken:
        taken["in_place"] = False
    if not settings.is_property_set("max_depth"):
        taken.pop("max_depth", None)  # its default is in the scene's units, and the request's is in metres
    named = {each.name: value for each in fields(Choices) if (value := getattr(request.choices, each.name))}
    return replace(
        request,
        **taken,
        choices=replace(saved.choices, **named),
        phases=(*saved.phases, *request.phases),
        limits={**saved.limits, **request.limits},
    )


def _where_it_is(request: Request, rig: bpy.types.Object) -> Request:
    """A solve starts from the original performance, so to stay in place it must make an earlier move again."""
    has_depth = request.max_depth != Request.max_depth
    if not has_layer(rig):
        if not (request.clean or request.turn or request.bake):
            raise BadInput("Say what to do, with --move, --camera-right, --turn or --clean.")
        return replace(request, max_depth=request.max_depth if has_depth else 0.0)
    if not (accepted := accepted_on(rig)):
        raise BadInput(f"{rig.name} has been moved, by an offset that its layer does not keep. Give the offset again.")
    terrain = request.choices.terrain or accepted.named_terrain
    return replace(
        request,
        move=accepted.move,
        turn=request.turn or accepted.turn,
        clean=request.clean or accepted.clean,
        max_depth=request.max_depth if has_depth else accepted.max_depth,
        choices=replace(request.choices, terrain=terrain),
    )


def _ground_of(scene: bpy.types.Scene, rig: bpy.types.Object) -> tuple[str, ...]:
    """A clean-up needs no set-up. Where no terrain can be told, it stands on whatever is solid, as the gate has it."""
    members = find_members(scene, rig, ())
    with suppress(BadInput):
        find_terrain(scene, (), members)
        return ()
    return tuple(sorted(each.name for each in solid_objects(scene) - members))


def _choices(settings: Any) -> Choices:
    def named(role: str) -> tuple[str, ...]:
        return tuple(row.name for row in settings.overrides if row.role == role and row.name)

    return Choices(
        rig=settings.rig.name if settings.rig else "",
        terrain=tuple(each.name for each in (settings.terrain, settings.terrain_collection) if each),
        body=next(iter(named("body")), ""),
        head=next(iter(named("head")), ""),
        feet=named("feet"),
        foot_controls=named("foot_controls"),
        meshes=named("meshes"),
        parts=named("parts"),
    )
