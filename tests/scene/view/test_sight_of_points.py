"""The size and visibility of places, by which faults are weighed and sorted."""

import bpy
import numpy as np
import stages

from stagecheck.checks.series import Series
from stagecheck.core.findings import Finding
from stagecheck.core.summary import readable
from stagecheck.scene.view.sight import Sight


def test_a_place_is_seen_unless_hidden_or_out_of_frame():
    scene = stages.new_scene()
    scene.render.resolution_percentage = 50
    stages.block("Wall", (1, -2, 1), size=1)
    points = np.array([[-1, 0, 1], [1, 0, 1], [9, 0, 1], [0, -9, 1], [np.nan, 0, 1]])
    sight, depsgraph = Sight(scene), bpy.context.evaluated_depsgraph_get()
    assert np.allclose(sight.pixels_per_unit(1, depsgraph, points), np.array([1, 1, 0, 0, 0]) * 960 * 50 / 36 / 8)
    assert sight.sees(1, depsgraph, points).tolist() == [True, False, False, False, False]
    assert sight.sees(1, depsgraph, points, slack=3)[1]
    assert sight.sees(1, depsgraph, points, through=["Wall"])[1]


def test_the_largest_fault_on_the_screen_comes_first():
    sizes = {"Hidden": 0, "Large": 40, "Small": 2}
    findings = [Finding("pop", "warning", name, details={"pixels": pixels}) for name, pixels in sizes.items()]
    assert [each.subject for each in readable(findings)] == ["Large", "Small", "Hidden"]


def test_a_run_of_bad_frames_goes_on_from_one_piece_to_the_next():
    series = Series(range(1, 9), [1])
    series.add(range(1, 5), np.array([[2], [0], [2], [2]]))
    series.add(range(5, 9), np.array([[2], [0], [0], [np.nan]]))
    assert series.runs_over(0) == [[1, 1], [3, 5], [8, 8]]
    assert series.frames_over(0) == "frames 1-8"
