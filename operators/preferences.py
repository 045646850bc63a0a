"""What a person chooses once, for every file."""

from types import SimpleNamespace
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

ADDON = __package__.rpartition(".")[0]

_UNSET = SimpleNamespace(author="", loads_bake=False, shows_theatre=False)


class StagecheckPreferences(bpy.types.AddonPreferences):
    bl_idname = ADDON

    author: StringProperty(
        name="Your Name", description="Signs your versions, notes and approvals. Empty for your login"
    )
    loads_bake: BoolProperty(
        name="Load the Bake After a Commit",
        description="After a commit or a refusal, play the judged frames in the open scene, unless you have edited it",
    )
    shows_theatre: BoolProperty(
        name="Show Theatre, Owners and Cast",
        description="Offer the tools that build a play from a cue book, merge owners' work and cast a drawing",
    )

    def draw(self, context: bpy.types.Context) -> None:
        draw_preferences(self.layout)


def preferences() -> Any:
    """Blender keeps none for a package that a script has registered."""
    addon = bpy.context.preferences.addons.get(ADDON)
    return (addon and addon.preferences) or _UNSET


def draw_preferences(layout: bpy.types.UILayout) -> None:
    if (own := preferences()) is not _UNSET:
        layout.prop(own, "author", text="", placeholder="Your name", icon="USER")
        layout.prop(own, "loads_bake")
        layout.prop(own, "shows_theatre")


CLASSES = (StagecheckPreferences,)
