"""The outside files, and the linked data that their libraries no longer hold."""

from pathlib import Path

import bpy

from ...checks.missing_file import FileFacts, MissingBlock
from ...core.recording import Timeline
from ..outside_files import outside_files
from . import Probe


def attach(scene: bpy.types.Scene, timeline: Timeline, folder: Path) -> Probe[FileFacts]:
    lost = (block for block in bpy.data.user_map() if block.is_missing and block.library)  # a library has none
    missing = [MissingBlock(name=block.name, library=block.library.name_full) for block in lost]
    return Probe({"files": list(outside_files(scene)), "missing_blocks": missing})
