"""Solve the open scene in this process, and look at it independently of the solver's own measuring."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from stagecheck.core.findings import Report
from stagecheck.core.limits import Limits
from stagecheck.core.messages import unstructure
from stagecheck.core.progress import finish
from stagecheck.production.footing.evidence import Evidence
from stagecheck.production.footing.jobs import search_scene
from stagecheck.production.footing.request import Request
from stagecheck.scene.footing.character import Choices


def solve(move=(1, 0, 0), choices=None, folder=None, in_force=None, **options):
    request = Request(move=move, choices=Choices(**choices or {}), **options)
    with tempfile.TemporaryDirectory() as temporary:
        evidence = Evidence(folder or Path(temporary))
        searched = finish(search_scene(bpy.context.scene, request, evidence, "unsaved", in_force or Limits()))
    return Report(searched.findings, details=unstructure(searched.proposed) or {})


def row(report, method="coordinated"):
    return report.details["methods"][method]


def refused(report):
    return {finding.check for finding in report.refusals}


def finding(report, check):
    """The worst of that check's findings."""
    return max((each for each in report.findings if each.check == check), key=lambda each: each.measured or 0)


def vertices(name="Skin"):
    """`(frames, vertices, 3)` in the world, by plain playback."""
    scene, played = bpy.context.scene, []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        evaluated = scene.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
        played.append([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])
    return np.array(played)
