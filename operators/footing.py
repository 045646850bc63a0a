"""Move Character, Clean Up Footing, and Read Rig."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty

from ..core.findings import Report
from ..core.progress import Steps
from ..production.footing.request import Request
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
        from ..production.footing.saved_settings import request_from

        request = request_from(scene)
        terrain = (self.terrain,) if self.terrain else request.choices.terrain
        return replace(request, choices=replace(request.choices, rig=self.rig or request.choices.rig, terrain=terrain))

    def worker_options(self) -> "Options":
        from ..production.gate.options import Options

        return Options(scripts=self.scripts)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        state.file.footing = report


class LayerSolver(SolverOperator):
    """Proves its request on a copy, and then adds the layer."""

    bl_options = {"UNDO"}

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.footing.open_scene import solve_open_scene

        return solve_open_scene(self.request(context.scene), self.worker_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        from ..production.footing.open_scene import adopt_layer
        from ..scene.paths import relative

        if not report.refusals:
            settings = context.scene.stagecheck_solve
            settings.moved = adopt_layer(context.scene, report)
            settings.evidence = relative(Path(report.details["evidence"]))
            settings.review, settings.format = "", FORMAT
        super().conclude(context, report)


class STAGECHECK_OT_solve(LayerSolver):
    """Move the character over the terrain, keeping its footing. The move is proven on a copy, then added as a layer"""

    bl_idname = "stagecheck.solve"
    bl_label = "Move Character"

    move: FloatVectorProperty(name="Move", description="The offset in the world, in metres", options=_ONCE)
    camera_right: FloatProperty(name="Camera Right", description="The offset to camera-right, in metres", options=_ONCE)
    turn: FloatProperty(name="Turn", description="In degrees, anticlockwise from above", options=_ONCE)
    clean: BoolProperty(name="Clean Up", description="Also lock sliding feet, and ground floating ones", options=_ONCE)

    def request(self, scene: bpy.types.Scene) -> Request:
        request, is_set = super().request(scene), self.properties.is_property_set
        if is_set("move") or is_set("camera_right"):
            request = replace(request, move=tuple(self.move), camera_right=self.camera_right)
        return replace(request, **{name: getattr(self, name) for name in ("turn", "clean") if is_set(name)})


class STAGECHECK_OT_clean_footing(LayerSolver):
    """Lock sliding feet and ground floating ones, in place. It is proven on a copy, then added as a layer"""

    bl_idname = "stagecheck.clean_footing"
    bl_label = "Clean Up Footing"

    def request(self, scene: bpy.types.Scene) -> Request:
        choices = Choices(rig=self.rig, terrain=(self.terrain,) if self.terrain else ())
        return Request(clean=True, in_place=True, choices=choices, from_sidebar=("cuts", "detect_cuts"))

    def outcome(self, report: Report) -> str:
        return f"The footing of {report.details['character']['rig']} is cleaned up, on a layer that can be muted"


class STAGECHECK_OT_read_rig(SolverOperator):
    """Show the controls, meshes, cuts and support phases that the solver finds, without moving anything"""

    bl_idname = "stagecheck.read_rig"
    bl_label = "Read Rig"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.footing.open_scene import read_open_scene

        return read_open_scene(replace(self.request(context.scene), camera_right=0.0), self.worker_options())


CLASSES = (STAGECHECK_OT_solve, STAGECHECK_OT_clean_footing, STAGECHECK_OT_read_rig)
