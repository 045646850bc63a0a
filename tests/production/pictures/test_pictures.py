"""Pictures show the real meshes with the fault coloured, and never hold up or change a version."""

import sys
import time
from dataclasses import replace
from io import BytesIO

import bmesh
import bpy
import numpy as np
import pytest
import stages
from PIL import Image

import stagecheck
from stagecheck import Finding, Report
from stagecheck.core import summary
from stagecheck.operators import thumbnails
from stagecheck.production.pictures.flow import judged_file, pictured


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """A green ball, 2 m across, in a box of fog. To its right a wall hides a crate from the camera."""
    stages.new_scene(3)
    ball = stages.add("Ball", stages.mesh(bmesh.ops.create_icosphere, subdivisions=3, radius=1), (0, 0, 1))
    ball.data.materials.append(green := bpy.data.materials.new("Green"))
    green.diffuse_color = (0, 1, 0, 1)
    if green.node_tree:
        green.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = green.diffuse_color
    stages.block("Fog", (0, 0, 1), 2.4).data.materials.append(fog := bpy.data.materials.new("Fog"))
    if not fog.node_tree:
        fog.use_nodes = True
    fog.node_tree.nodes["Principled BSDF"].inputs["Alpha"].default_value = 0.1
    stages.block("Crate", (2.2, 0, 1), 0.4)
    stages.block("Wall", (2, -1, 1), 1)
    return stagecheck.commit(stages.save(tmp_path_factory.mktemp("pictures") / "shot.blend"))


def pixels(picture):
    return np.array(Image.open(BytesIO(picture)).convert("RGB"), int).transpose(2, 0, 1)


def assert_is_the_ball(picture):
    red, green, _ = pixels(picture)
    rows, columns = np.nonzero(green - red > 25)
    assert np.ptp(columns) / green.shape[1] == pytest.approx(0.35, abs=0.03)
    assert len(rows) / np.ptp(rows) / np.ptp(columns) == pytest.approx(np.pi / 4, abs=0.05), "round, and no box"


@pytest.mark.parametrize("has_opengl", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_hidden_fault_is_marked_in_the_shot_and_seen_close_up(committed, monkeypatch, has_opengl):
    if not has_opengl:
        if sys.platform != "linux":
            pytest.skip("Only Linux can be told to find no OpenGL")
        monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json")
    finding = Finding("cloth_collision", "warning", "Crate", 2)
    triangles = np.array([[(2.1, -0.2, 0.9), (2.3, -0.2, 0.9), (2.2, -0.2, 1.1)], np.full((3, 3), 1e30)], np.float32)
    np.savez(faces := BytesIO(), format=1, triangles=triangles)
    report = replace(committed, findings=(finding,), attachments={summary.faces_name(finding): faces.getvalue()})
    pictures = stagecheck.finish(pictured(report)).attachments

    assert_is_the_ball(pictures[summary.COVER])
    (shot_red, shot_orange), (close_red, close_orange) = (
        ((red - green > 120) & (green < 90), (red - blue > 50) & (green - blue > 30))
        for red, green, blue in (pixels(pictures[summary.picture_name(finding, view)]) for view in summary.VIEWS)
    )
    assert np.nonzero(shot_red)[1].mean() == pytest.approx(320 + 640 * 2.2 / 7.8 * 50 / 36, abs=3)
    assert shot_orange.sum() < 20 and close_orange.mean() > 0.1 and close_red.sum() > 5 * shot_red.sum()


def test_a_commit_renders_nothing_and_the_sidebar_gets_its_thumbnail_later(committed, addon):
    store = stagecheck.Store.beside(committed.details["scene"])
    before = stages.hashes(store.folder / "v0001")
    assert not [*store.folder.rglob("*.png"), *store.folder.rglob("*.jpg")]
    assert thumbnails.thumbnail_of(store, "v0001") is None and bpy.app.timers.is_registered(thumbnails.advance)
    while wait := thumbnails.advance():
        time.sleep(wait)
    assert_is_the_ball(thumbnails.thumbnail_of(store, "v0001").read_bytes())
    assert stages.hashes(store.folder / "v0001") == before


def test_a_report_is_never_pictured_from_another_runs_file(committed):
    refusal = Report((Finding("joint_gap", "refused", "Hip", 2),), details=committed.details)
    (kept := stagecheck.Store.beside(committed.details["scene"]).folder / "last-refused").mkdir()
    (kept / "shot.blend").write_text("not a scene")
    (kept / "refusal.json").write_text(refusal.dumps())
    assert judged_file(replace(refusal, findings=(replace(refusal.findings[0], frame=3),))) is None

    report = stagecheck.finish(pictured(refusal))
    assert report.findings == refusal.findings and "There are no pictures: " in stagecheck.report_page(report)


@pytest.mark.slow
def test_a_validation_with_no_camera_is_pictured_in_the_sidebars_page(addon, tmp_path):
    scene = stages.new_scene(12)
    bpy.data.objects.remove(scene.camera)
    stages.move(stages.puppet(), 0.25, 4, 9)
    stages.save(tmp_path / "shot.blend")
    with pytest.raises(RuntimeError, match="Refused"):
        bpy.ops.stagecheck.validate()
    bpy.ops.stagecheck.save_report(filepath=str(tmp_path / "page.html"))
    assert (tmp_path / "page.html").read_text(encoding="utf-8").count("data:image/jpeg") == 3
