"""What a scene has in it, so that the sidebar offers only the limits and tools that it can use."""

import time
from functools import lru_cache

import bpy

from ..operators.preferences import preferences

_REREAD_SECONDS = 2

# Each group of limits, with the checks that they belong to. Any other check's limits are under `OTHER`.
GROUPS = {
    "Cloth and Soft Bodies": ("cloth_carrier", "cloth_collision", "cloth_stretch", "self_collision"),
    "Rigid Bodies": ("held_frame", "joint_gap"),
    "Hair": ("hair",),
    "Simulations": ("empty", "jitter", "runaway", "stale_bake"),
    "Footing": ("foot_contact", "foot_slide"),
    "Playback and Render": ("pop", "render_blur", "render_jump", "render_settings", "replay"),
    "Camera": ("in_frame", "subject_size", "view_blocked"),
    "Sound": ("loudness",),
    "Theatre": ("edge_on", "line", "route", "touch", "touch_depth"),
}
OTHER = "Other"


def group_of(check: str) -> str:
    return next((title for title, checks in GROUPS.items() if check in checks), OTHER)


def groups_in(scene: bpy.types.Scene) -> set[str]:
    """Those that apply. A large scene is looked through once in a while, not on every redraw."""
    return _groups_in(scene.name_full, len(scene.objects), time.monotonic() // _REREAD_SECONDS)


@lru_cache(maxsize=1)
def _groups_in(*occasion: object) -> set[str]:
    from ..scene.simulations import caches_of

    scene = bpy.context.scene
    caches = caches_of(scene)
    applies = {
        "Cloth and Soft Bodies": any(each.is_fabric or each.node_dynamics == "fabric" for each in caches),
        "Rigid Bodies": any(each.is_world for each in caches),
        "Hair": any(each.has_strands or each.node_dynamics == "strands" for each in caches),
        "Simulations": bool(caches),
        "Footing": any(each.type == "ARMATURE" for each in scene.objects),
        "Camera": bool(scene.camera),
        "Sound": has_sound(),
        "Theatre": is_play(scene),
    }
    return {title for title in (*GROUPS, OTHER) if applies.get(title, True)}


def has_sound() -> bool:
    return bool(bpy.data.sounds)


def is_play(scene: bpy.types.Scene) -> bool:
    from ..scene.probes.play import PROMISES

    settings = scene.stagecheck_theatre
    return bool(settings.book or settings.shared or settings.owner) or PROMISES in scene


class TheatreTool:
    """For the panels of Theatre, Owners and Cast."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return preferences().shows_theatre or is_play(context.scene)
