"""Hash what a simulation reads, as Blender evaluates it on every frame.

It stands in for what a fingerprint cannot hash: drivers, bound deformers, imported caches and images. Playing the
inputs costs far less than simulating.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy

from ..core.hashing import hash_files
from ..core.progress import Progress, Steps
from ..scene.as_rendered import as_rendered, muted
from ..scene.dependencies import Dependencies, has_frame_handlers
from ..scene.joints import all_fcurves
from ..scene.paths import absolute
from ..scene.shapes import geometry_parts, matrix_of
from ..scene.simulations import Cache
from ..scene.temporary import changed, frame_restored
from .digests import Describer, attributes


def played_inputs(scene: bpy.types.Scene, bake: Cache, frames: range) -> Steps[str]:
    """Empty where even this cannot vouch for them. It switches modifiers, so the open file must be a scratch copy."""
    read = in_order(Dependencies(scene).inputs([bake.owner]) | {scene})
    if has_frame_handlers() or any(is_unreadable(each, bake) for each in read):
        return ""
    stack = list(bake.owner.modifiers) if bake.modifier else []
    later = stack[stack.index(bake.modifier) + 1 :] if stack else []
    driven = {each: _driven_paths(each) for each in read}
    whole = hashlib.sha256(repr([pixels_of(each) for each in read if isinstance(each, bpy.types.Image)]).encode())
    with frame_restored(scene), as_rendered(scene), muted([bake]), changed(later, "show_viewport", False):
        for done, frame in enumerate(frames):
            scene.frame_set(frame)
            depsgraph = bpy.context.evaluated_depsgraph_get()
            for block, paths in driven.items():
                whole.update(repr(list(_values(block.evaluated_get(depsgraph), paths))).encode())
            yield Progress(f"Playing the inputs of {bake.subject}", done / len(frames))
    return whole.hexdigest()


def in_order(blocks: Iterable[Any]) -> list[Any]:
    return sorted(blocks, key=lambda each: (each.id_type, each.name_full))


def is_unreadable(block: Any, bake: Cache) -> bool:
    """Moving pictures, volumes, and the flow of a fluid."""
    if isinstance(block, bpy.types.Image):
        return block.source not in ("FILE", "GENERATED")
    fluids = (each for each in getattr(block, "modifiers", ()) if each.type == "FLUID" and each != bake.modifier)
    is_domain = any(each.fluid_type == "DOMAIN" for each in fluids)
    return is_domain or isinstance(block, bpy.types.MovieClip | bpy.types.Volume)


def pixels_of(image: bpy.types.Image) -> object:
    path = absolute(image.filepath, image.library)
    if image.packed_file:
        content = hashlib.sha256(image.packed_file.data).hexdigest()
    else:
        content = hash_files([path]) if image.source == "FILE" and path.is_file() else ""
    made = image.generated_type, image.generated_width, image.generated_height, tuple(image.generated_color)
    return content, made, image.colorspace_settings.name, image.alpha_mode


def _driven_paths(block: Any) -> list[str]:
    """A scene's keys too, since a fingerprint cannot tell how its NLA blends them."""
    if not (animation := getattr(block, "animation_data", None)):
        return []
    curves = all_fcurves(block) if isinstance(block, bpy.types.Scene) else animation.drivers
    return sorted({curve.data_path for curve in curves})


def _values(evaluated: Any, paths: list[str]) -> Iterator[object]:
    for path in paths:
        with suppress(ValueError):  # a driver may outlive its property
            yield Describer().value(evaluated.path_resolve(path))
    if isinstance(evaluated, bpy.types.Object) and evaluated.is_evaluated:
        yield matrix_of(evaluated).tobytes()
        yield from (list(attributes(part)) for part in geometry_parts(evaluated))
