"""The subjects that a shot must show, and the parts of a hand-held camera."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from ...core.errors import BadInput

FORMAT = 1


def _is_camera(_: Any, candidate: bpy.types.Object) -> bool:
    return candidate.type == "CAMERA"


def _is_mesh(_: Any, candidate: bpy.types.Object) -> bool:
    return candidate.type == "MESH"


def _remember_name(row: Any, _: Any) -> None:
    """The name outlives the object, so that deleting a subject does not make its check pass."""
    row.name = row.target.name_full if row.target else ""


class StagecheckSubject(bpy.types.PropertyGroup):
    kind: EnumProperty(
        name="Kind",
        description="What the subject is made of",
        items=[
            ("OBJECT", "Object", "An object with all its children", "OBJECT_DATA", 0),
            ("COLLECTION", "Collection", "Every object in a collection", "OUTLINER_COLLECTION", 1),
        ],
        update=_remember_name,
    )
    object: PointerProperty(
        name="Object", description="The object to see, with its children", type=bpy.types.Object, update=_remember_name
    )
    collection: PointerProperty(
        name="Collection", description="The collection to see", type=bpy.types.Collection, update=_remember_name
    )
    camera: PointerProperty(
        name="Only Camera",
        description="The subject must be seen only while this camera is live; empty for every camera",
        type=bpy.types.Object,
        poll=_is_camera,
    )
    use_frames: BoolProperty(name="Only Some Frames", description="The subject must be seen only on a range of frames")
    frame_start: IntProperty(name="Start", description="The first frame on which it must be seen", default=1)
    frame_end: IntProperty(name="End", description="The last frame on which it must be seen", default=250)

    @property
    def target(self) -> Any:
        return self.object if self.kind == "OBJECT" else self.collection


class StagecheckViewSettings(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    subjects: CollectionProperty(name="Subjects", description="What the shot must show", type=StagecheckSubject)
    active_subject: IntProperty(name="Subject", description="The subject to edit")
    handheld_camera: PointerProperty(
        name="Camera", description="The camera to place; empty for the scene's", type=bpy.types.Object, poll=_is_camera
    )
    operator: PointerProperty(
        name="Operator", description="The figure that holds the camera. Its front is its -Y", type=bpy.types.Object
    )
    deck: PointerProperty(name="Deck", description="What the operator stands on", type=bpy.types.Object, poll=_is_mesh)
    aim: PointerProperty(name="Aim", description="The object whose middle the camera aims at", type=bpy.types.Object)
    distance: FloatProperty(
        name="Distance", description="The framing distance, from lens to aim", default=3, min=0.001, unit="LENGTH"
    )


CLASSES = (StagecheckSubject, StagecheckViewSettings)


def view_settings(scene: bpy.types.Scene) -> Any:
    """None where the add-on is not enabled."""
    settings = getattr(scene, "stagecheck_view", None)
    if settings and settings.format > FORMAT:
        raise BadInput(f"The scene's view settings have format {settings.format}; update Stagecheck to read them.")
    return settings


def declare_subject(
    scene: bpy.types.Scene, target: Any, frames: range | None = None, camera: bpy.types.Object | None = None
) -> None:
    """Require that the shot shows an object with its children, or a collection: always, or only at these times."""
    if not (settings := view_settings(scene)):
        raise BadInput("Enable the Stagecheck add-on, or call stagecheck.register(), before declaring a subject.")
    row = settings.subjects.add()
    if isinstance(target, bpy.types.Collection):
        row.kind, row.collection = "COLLECTION", target
    else:
        row.object = target
    shown = frames or range(scene.frame_start, scene.frame_end + 1)
    row.camera, row.use_frames, row.frame_start, row.frame_end = camera, frames is not None, shown[0], shown[-1]
    settings.format, settings.active_subject = FORMAT, len(settings.subjects) - 1


def register() -> None:
    bpy.types.Scene.stagecheck_view = PointerProperty(type=StagecheckViewSettings)


def unregister() -> None:
    del bpy.types.Scene.stagecheck_view
