"""Move Character, and Read Rig."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty

from ..checks.footing.limits import LIMITS
from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from ..production.footing.request import Phase, Request, parse_cuts
from ..scene.footing.character import Choices
from ..scene.settings.footing import FORMAT
from .running import StepsOperator
from .state import state

if TYPE_CHECKING:
    from ..production.gate.options import Options

_ONCE = {"SKIP_SAVE"}


class SolverOperator(StepsOperator):
    """Works from the sidebar's settings. A property that a script sets wins over its setting."""

    rig: StringProperty(name="Rig", description="The armature to move", options=_ONCE)
    terrain: StringProperty(name="Terrain", description="The object or collection to stand on", options=_ONCE)
    scripts: BoolProperty(name="Run Scripts", description="Let the file's own Python run in the workers", options=_ONCE)

    def request(self, scene: bpy.types.Scene) -> Request:
        request = request_from(scene)
        terrain = (self.terrain,) if self.terrain else request.choices.terrain
        return replace(request, choices=replace(request.choices, rig=self.rig or request.choices.rig, terrain=terrain))

    def worker_options(self) -> "Options":
        from ..production.gate.options import Options

        return Options(scripts=self.scripts)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        state.file.footing = report


class STAGECHECK_OT_solve(SolverOperator):
    """Move the character over the terrain, keeping its footing. The move is proven on a copy, then added as a layer"""

    bl_idname = "stagecheck.solve"
    bl_label = "Move Character"
    bl_options = {"UNDO"}

    move: FloatVectorProperty(name="Move", description="The offset in the world, in metres", options=_ONCE)
    camera_right: FloatProperty(name="Camera Right", description="The offset to camera-right, in metres", options=_ONCE)

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.footing.open_scene import solve_open_scene

        request = self.request(context.scene)
        if self.properties.is_property_set("move") or self.properties.is_property_set("camera_right"):
            request = replace(request, move=tuple(self.move), camera_right=self.camera_right)
        return solve_open_scene(request, self.worker_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        from ..production.footing.open_scene import adopt_layer
        from ..scene.paths import relative

        if not report.refusals:
            settings = context.scene.stagecheck_solve
            settings.moved = adopt_layer(context.scene, report)
            settings.evidence = relative(Path(report.details["evidence"]))
            settings.review, settings.format = "", FORMAT
        super().conclude(context, report)


class STAGECHECK_OT_read_rig(SolverOperator):
    """Show the controls, meshes, cuts and support phases that the solver finds, without moving anything"""

    bl_idname = "stagecheck.read_rig"
    bl_label = "Read Rig"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.footing.open_scene import read_open_scene

        return read_open_scene(replace(self.request(context.scene), camera_right=0.0), self.worker_options())


def request_from(scene: bpy.types.Scene) -> Request:
    settings, metres = scene.stagecheck_solve, scene.unit_settings.scale_length
    if settings.format > FORMAT:
        raise BadInput(f"The solver's settings have format {settings.format}; update Stagecheck to read them.")
    given = [limit for limit in LIMITS if settings.limits.is_property_set(limit.id)]
    by_camera = settings.direction == "CAMERA"
    return Request(
        move=tuple(0.0 if by_camera else metres * each for each in settings.move),
        camera_right=metres * settings.camera_right if by_camera else 0.0,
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


CLASSES = (STAGECHECK_OT_solve, STAGECHECK_OT_read_rig)
