"""`stagecheck solve`, with its real workers."""

import json
from pathlib import Path
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from footing.solving import vertices
from footing.walkers import BUMPS, FLAT, box, camera, save, terrain, walker

import stagecheck
from stagecheck.core.files import sha256


def test_a_walk_is_moved_proved_and_reviewed(scene, cli, tmp_path):
    walker()
    terrain(BUMPS)
    camera(location=(0, -7, 1.4), target=(0, 0, 0.9))
    before = vertices()
    source, output = save(tmp_path / "scène 1.blend"), tmp_path / "new" / "moved.blend"
    digest = sha256(source)

    outcome = cli("solve", source, "--camera-right", 1, "--compare", "-o", output)

    assert outcome.exit_status == 0
    methods = outcome.report["methods"]
    assert methods["root-height"]["frames_passed"] < 24
    assert methods["per-frame"]["support_mm"] < 0.5 and methods["per-frame"]["speed"] > 0.5
    assert methods["coordinated"]["frames_passed"] == 24
    assert outcome.findings(check="replay", stage="reopened", status="passed")
    assert outcome.findings(check="artistic_review", status="open")
    assert sha256(source) == digest == outcome.report["source_sha256"]
    bpy.ops.wm.open_mainfile(filepath=str(output))
    assert np.abs((vertices() - before)[:, :8, 0] - 1).max() < 1e-4

    evidence = tmp_path / "new" / "moved.solves" / "0001"
    assert sorted(each.name for each in output.parent.iterdir()) == ["moved.blend", "moved.solves"]
    assert json.loads((evidence / "report.json").read_text()) == outcome.report
    proposals = sorted(evidence.glob("proposals/*.json"))
    assert [each.stem for each in proposals] == ["01-root-height", "02-per-frame", "03-coordinated"]
    for proposal in proposals:
        assert json.loads(proposal.read_text())["protocol_sha256"] == sha256(evidence / "protocol.json")
    for name in ("search", "reopen"):
        assert json.loads((evidence / "logs" / f"{name}.receipt.json").read_text())["seconds"] > 0

    assert cli("review", evidence, "--reject", "--by", "Layout").exit_status == 1
    assert cli("review", evidence, "--accept", "--by", "Layout").findings(check="artistic_review", status="passed")
    assert [each["accepted"] for each in json.loads((evidence / "review.json").read_text())["reviews"]] == [False, True]


def test_a_baked_cloth_survives_and_the_comparison_is_rendered(scene, tmp_path):
    walker(2)
    terrain(FLAT)
    camera()
    cloth = box("Flag", (-1, 2, 1), (-0.9, 2.1, 2)).modifiers.new("Cloth", "CLOTH").point_cache
    source = save(tmp_path / "shot.blend")
    cloth.frame_end, cloth.use_disk_cache = 2, True
    bpy.ops.ptcache.bake_all()
    flag = vertices("Flag")
    save(source)

    report = stagecheck.solve(source, tmp_path / "moved.blend", move=(1, 0, 0), terrain="ground", render=True)

    render = Path(report.details["evidence"]) / "render"
    hashes = json.loads((render / "frames.json").read_text())["sha256"]
    assert len(hashes) == 8 and all(sha256(render / name) == digest for name, digest in hashes.items())
    strip = bpy.data.images.load(str(render / "side-by-side" / "0002.png"))
    assert tuple(strip.size) == (1920, 360)
    panes = np.array(np.split(np.array(strip.pixels).reshape(360, 1920, 4)[30:330], 3, axis=1))
    assert np.abs(panes[2] - panes[0]).mean() > 10 * np.abs(panes[2] - panes[1]).mean()
    for plot in ("clearance", "speed"):
        assert len(ElementTree.parse(render.parent / f"{plot}.svg").findall(".//{*}path[@class='figure']")) >= 6
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "moved.blend"))
    assert np.ptp(flag, axis=0).max() > 1e-3 and np.array_equal(vertices("Flag"), flag)


def test_a_refusal_keeps_its_evidence_and_the_old_output(scene, cli, tmp_path):
    walker(6)
    terrain(FLAT)
    camera()
    box("Wall", (0.6, -3, 0), (2, -2.9, 3))
    output = tmp_path / "moved.blend"
    output.write_bytes(b"yesterday")

    outcome = cli("solve", save(tmp_path / "shot.blend"), "--move", 1, 0, 0, "-o", output)

    assert outcome.exit_status == 1
    assert "frames 1-6" in outcome.findings(check="occlusion", status="refused")[0]["cause"]
    assert output.read_bytes() == b"yesterday"
    assert (tmp_path / "moved.solves/0001/proposals/01-coordinated.layer.npz").exists()
    assert cli("review", tmp_path / "moved.solves/0001", "--accept", "--by", "Layout").exit_status == 2


def test_a_scene_with_no_armature_leaves_nothing_behind(scene, cli, tmp_path):
    terrain(FLAT)

    outcome = cli("solve", save(tmp_path / "shot.blend"), "--move", 1, 0, 0, "-o", tmp_path / "moved.blend")

    assert outcome.exit_status == 2
    assert "no armature" in outcome.report["message"]
    assert [each.name for each in tmp_path.iterdir()] == ["shot.blend"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--move", "nan", 0, 0], "An offset of nan m"),
        (["--camera-right", "inf"], "An offset of inf m"),
        (["--camera-right", 1, "--max-depth", -1], "give 0 or more"),
        (["--camera-right", 1, "--limit", "support=nan"], "finite"),
        (["--camera-right", 1, "--limit", "suport=3"], "no limit called suport"),
        (["--camera-right", 1, "--limit", "support"], "like support=10"),
        (["--camera-right", 1, "--support", "foot.L"], "like foot.L:3-10"),
        (["--camera-right", 1, "--swing", "foot.L:9-3"], "backwards"),
        (["--camera-right", 1, "--cut", "3-9"], "one frame"),
        (["--camera-right", 1], "does not exist"),
    ],
)
def test_bad_arguments_are_named_before_blender_starts(cli, tmp_path, words, message):
    outcome = cli("solve", tmp_path / "shot.blend", "-o", tmp_path / "moved.blend", *words)

    assert outcome.exit_status == 2
    assert message in outcome.report["message"]
