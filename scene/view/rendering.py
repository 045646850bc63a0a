"""Visit frames in the depsgraph that a render gets.

The viewport's depsgraph differs from it in visibility, modifiers, subdivision, particle counts and node trees. Blender
hands the render's only to a render engine, so this is an engine that draws nothing. It replaces the Render Result,
so it belongs in a worker.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy

from ...core.errors import Failure
from ...core.progress import Progress, Steps
from ..simulations import unplayable_caches
from ..temporary import changed

_Frame = TypeVar("_Frame", int, float)

Visit = Callable[[_Frame, Any, bool], object]
"""Gets the frame, the depsgraph, and whether that depsgraph is new. It must keep no Blender data past the call."""

_ENGINE = "STAGECHECK_VIEW"
# Progress can be shown only between renders, and each builds its depsgraph and its trees anew. So they grow longer,
# and last at least so many times as long as their first frame took.
_FIRST_SECONDS, _LONGEST_SECONDS = 4.0, 60.0
_STARTS_PER_RENDER = 8


def visit_frames(scene: bpy.types.Scene, frames: Sequence[_Frame], visit: Visit[_Frame], label: str) -> Steps[None]:
    """Call `visit` for each frame or subframe in turn. Between two steps the scene is as it was found."""
    waiting, seconds = deque(frames), _FIRST_SECONDS
    while waiting:
        yield Progress(f"{label} {waiting[0]:.0f}", 1 - len(waiting) / len(frames), holds_scene=True)
        _render_some(scene, waiting, visit, seconds)
        seconds = min(2 * seconds, _LONGEST_SECONDS)


@contextmanager
def camera_alone(scene: bpy.types.Scene) -> Iterator[None]:
    """Render nothing but the 3D view: no compositing, strips or stamps, and no fluid that would abort this Blender."""
    with ExitStack() as stack:
        stack.enter_context(changed([each.modifier for each in unplayable_caches(scene)], "show_render", False))
        for name in ("use_compositing", "use_sequencer", "use_multiview", "use_freestyle", "use_border", "use_stamp"):
            stack.enter_context(changed([scene.render], name, False))
        yield


def rendered_layer(scene: bpy.types.Scene) -> bpy.types.ViewLayer:
    """The active view layer if it renders, or else the first that does."""
    active = bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]
    return next((layer for layer in (active, *scene.view_layers) if layer.use), active)


def _render_some(scene: bpy.types.Scene, waiting: deque[_Frame], visit: Visit[_Frame], seconds: float) -> None:
    """Take frames from `waiting` for about this long."""
    raised: list[BaseException] = []
    started, count = time.monotonic(), len(waiting)

    class Engine(bpy.types.RenderEngine):
        bl_idname, bl_label = _ENGINE, "Stagecheck"

        def render(self, depsgraph: Any) -> None:
            try:
                _visit_some(self, depsgraph, waiting, visit, started, seconds)
            except BaseException as error:  # Blender would only print it.
                raised.append(error)

    layer, frame, subframe = rendered_layer(scene), scene.frame_current, scene.frame_subframe
    camera = scene.camera
    with ExitStack() as stack:
        stack.callback(setattr, scene, "camera", camera)
        stack.callback(scene.frame_set, frame, subframe=subframe)
        bpy.utils.register_class(Engine)
        stack.callback(bpy.utils.unregister_class, Engine)
        if bpy.context.mode == "EDIT_MESH":  # Python sees no faces in a mesh that is being edited.
            bpy.ops.object.mode_set(mode="OBJECT")
            stack.callback(bpy.ops.object.mode_set, mode="EDIT")
        stack.enter_context(camera_alone(scene))
        stack.enter_context(changed([scene.render], "engine", _ENGINE))
        stack.enter_context(changed([scene.render], "use_persistent_data", False))
        # Grease Pencil is drawn after any engine, on the GPU, which a farm machine may lack.
        stack.enter_context(changed([layer], "use_grease_pencil", False))
        stack.enter_context(changed([layer], "use", True))
        stack.enter_context(changed([other for other in scene.view_layers if other != layer], "use", False))
        if not camera:  # Blender renders nothing without one
            scene.camera = bpy.data.objects.new("Stand-in", bpy.data.cameras.new("Stand-in"))
            stack.callback(bpy.data.batch_remove, [scene.camera, scene.camera.data])
        scene.frame_current = math.floor(waiting[0])  # the depsgraph is built there, as on a farm
        bpy.ops.render.render(scene=scene.name)
    if raised:
        raise raised[0]
    if len(waiting) == count:
        raise Failure("Blender did not evaluate the scene for rendering, so its view cannot be checked.")


def _visit_some(
    engine: Any, depsgraph: Any, waiting: deque[_Frame], visit: Visit[_Frame], started: float, seconds: float
) -> None:
    deadline = None
    while waiting and (deadline is None or time.monotonic() < deadline):
        frame = waiting.popleft()
        engine.frame_set(math.floor(frame), frame % 1)
        visit(frame, depsgraph, deadline is None)
        if deadline is None:
            deadline = started + max(seconds, _STARTS_PER_RENDER * (time.monotonic() - started))
