"""What every panel of the Stagecheck tab shares."""

import textwrap

import bpy

_LETTER_PIXELS = 6.3


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Stagecheck"


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, margin: int = 60) -> None:
    """Draw text over as many lines as the sidebar needs. Blender's labels cut long text off."""
    pixels = context.region.width / context.preferences.system.ui_scale - margin
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(text, max(int(pixels / _LETTER_PIXELS), 12)):
        column.label(text=line, translate=False)
