"""The outside files. Facts: `files`, each with the fields of `scene.outside_files.OutsideFile`."""

from dataclasses import asdict
from pathlib import Path

import bpy

from ...core.recording import Timeline
from ..outside_files import outside_files
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe:
    missing = [block for block in bpy.data.user_map() if block.is_missing]
    return Probe(
        {
            "files": [asdict(each) for each in outside_files(scene)],
            "missing_blocks": [{"name": block.name, "library": block.library.name_full} for block in missing],
        }
    )
