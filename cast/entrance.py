"""Bring a finished character into the user's scene."""

from pathlib import Path

import bpy

from ..core.errors import BadInput
from ..core.files import sha256
from ..core.findings import Report
from ..scene import mesh_files


def bring_on(report: Report, scene: bpy.types.Scene) -> bpy.types.Object:
    """Import the very file that a passing report measured, at the 3D cursor. Returns its rig."""
    model = Path(report.details["model"])
    measured = next(finding.details["sha256"] for finding in report.findings if finding.check == "copy")
    if not model.is_file() or sha256(model) != measured:
        raise BadInput(f"{model} has changed since it was measured. Make the character again.")
    rig = next(each for each in mesh_files.add_to_scene(model) if each.type == "ARMATURE")
    rig.location = scene.cursor.location
    return rig
