"""Findings that need no bake, so that an artist hears of them while the bake still runs."""

from pathlib import Path

import bpy

from ...checks.catalogue import judge
from ...core.findings import Finding
from ...core.limits import Limits
from ...core.recording import RecordingWriter
from ...scene.as_rendered import as_rendered
from ...scene.probes import files, forming
from ...scene.recorder import timeline_of

_PROBES = {"forming": forming, "files": files}


def early_refusals(scene: bpy.types.Scene, limits: Limits, work: Path) -> tuple[Finding, ...]:
    """A forecast only: the report's own findings come from the playback."""
    timeline, folder = timeline_of(scene), work / "early"
    writer = RecordingWriter(folder, "live", timeline)
    with as_rendered(scene):
        probes = {track: module.attach(scene, timeline, folder) for track, module in _PROBES.items()}
    recording = writer.close({track: probe.facts for track, probe in probes.items() if probe})
    findings = judge(recording, limits, ("held_frame", "missing_file"))
    return tuple(finding for finding in findings if finding.status == "refused")
