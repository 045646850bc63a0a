"""Drag a drawing's landmarks, over the 3D view."""

from typing import Any

import bpy

from ..core.errors import StagecheckError
from .cast import order_of
from .running import fail

_MARGIN = 0.08  # of the view's height
_DOT, _PAPER, _BONE = 6, (0.85, 0.85, 0.85, 1), (0.1, 0.1, 0.1, 0.6)
_FOUND, _PLACED, _ABSENT = (0.85, 0.1, 0.25, 1), (0.1, 0.65, 0.2, 1), (0.45, 0.45, 0.45, 1)
_HELP = "Drag the dots onto the joints and the eyes. Enter saves, Esc cancels"


class STAGECHECK_OT_place_landmarks(bpy.types.Operator):
    """Show the drawing over the 3D view, and drag its joints and eyes to where they belong"""

    bl_idname = "stagecheck.place_landmarks"
    bl_label = "Place Landmarks"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("It needs the 3D view")
        return bool(context.area and context.area.type == "VIEW_3D")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        from ..cast.placing import Board

        try:
            self._order = order_of(context)
            self._board = Board.of(self._order)
        except (StagecheckError, OSError) as error:
            return fail(self, error)
        self._area, self._texture = context.area, None
        self._region = next(each for each in context.area.regions if each.type == "WINDOW")
        self._held: str | None = None
        self._handle = bpy.types.SpaceView3D.draw_handler_add(self._draw, (), "WINDOW", "POST_PIXEL")
        context.window_manager.modal_handler_add(self)
        self._area.header_text_set(_HELP)
        self._area.tag_redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        origin, scale = self._frame()
        point = ((event.mouse_x - self._region.x, event.mouse_y - self._region.y) - origin) / scale
        if event.type == "LEFTMOUSE":
            self._held = self._board.near(point) if event.value == "PRESS" else None
        elif event.type == "MOUSEMOVE" and self._held:
            self._board.move(self._held, point)
        elif event.type in ("ESC", "RIGHTMOUSE", "RET", "NUMPAD_ENTER") and event.value == "PRESS":
            self.cancel(context)
            return {"CANCELLED"} if event.type in ("ESC", "RIGHTMOUSE") else self._save(context)
        name = self._held or self._board.near(point)
        self._area.header_text_set(f"{name.replace('_', ' ').title()}. {_HELP}" if name else _HELP)
        self._area.tag_redraw()
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handle, "WINDOW")
        self._area.header_text_set(None)
        self._area.tag_redraw()

    def _save(self, context: bpy.types.Context) -> set[str]:
        try:
            path = self._board.save(self._order)
        except (StagecheckError, OSError) as error:
            return fail(self, error)
        settings = context.scene.stagecheck_cast
        settings.landmarks = settings.landmarks or str(path)
        self.report({"INFO"}, f"Saved {path.name}. Make the character again")
        return {"FINISHED"}

    def _frame(self) -> tuple[Any, float]:
        """Where in the view the point between the soles is, and how many pixels tall the figure is."""
        import numpy as np

        width = self._region.width - next(each.width for each in self._area.regions if each.type == "UI")
        rows, columns = self._board.front.shape[:2]
        scale = (1 - 2 * _MARGIN) * min(self._region.height, max(width, 1) * rows / columns)
        return np.array([width / 2, (self._region.height - scale) / 2]), scale

    def _draw(self) -> None:
        if bpy.context.region != self._region:
            return
        import gpu
        import numpy as np
        from gpu_extras.batch import batch_for_shader
        from gpu_extras.presets import draw_texture_2d

        def fill(kind: str, points: Any, colour: tuple[float, ...]) -> None:
            shader = gpu.shader.from_builtin("UNIFORM_COLOR")
            shader.bind()
            shader.uniform_float("color", colour)
            batch_for_shader(shader, kind, {"pos": np.asarray(points, np.float32).tolist()}).draw(shader)

        board, (origin, scale) = self._board, self._frame()
        rows, columns = board.front.shape[:2]
        if self._texture is None:
            pixels = gpu.types.Buffer("FLOAT", board.front.size, board.front[::-1].astype(np.float32).ravel())
            self._texture = gpu.types.GPUTexture((columns, rows), format="RGBA16F", data=pixels)
        square, width = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]), scale * columns / rows
        gpu.state.blend_set("ALPHA")
        fill("TRI_STRIP", square * (self._region.width, self._region.height), _PAPER)
        draw_texture_2d(self._texture, (origin[0] - width / 2, origin[1]), width, scale)
        at = {name: origin + scale * point for name, point in board.points.items()}
        fill("LINES", [at[name] for line in board.lines() for name in line], _BONE)
        for name, place in at.items():
            colour = _PLACED if name in board.placed.points else _ABSENT if name in board.absent else _FOUND
            for size, paint in ((_DOT + 1.5, (1, 1, 1, 1)), (_DOT, colour)):
                diamond = (2 * square - 1) @ [[0.5, -0.5], [0.5, 0.5]]
                fill("TRI_STRIP", place + diamond * size * bpy.context.preferences.system.ui_scale, paint)
        gpu.state.blend_set("NONE")


CLASSES = (STAGECHECK_OT_place_landmarks,)
