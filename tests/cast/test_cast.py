import importlib
import inspect
import shlex
import shutil
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from casting import drawings, judges, mannequin
from PIL import Image

from stagecheck import finish
from stagecheck.cast import meshes, proof
from stagecheck.cast.messages import Likeness, ProveCharacter
from stagecheck.cli.commands.cast import describe
from stagecheck.core.findings import Report
from stagecheck.core.limits import Limits
from stagecheck.core.messages import structure, unstructure
from stagecheck.core.summary import verdict
from stagecheck.production.runner import Call
from stagecheck.scene import image_files, mesh_files

SMALL = ("--body-resolution", 96, "--head-resolution", 48, "--triangles", 6000)


@pytest.fixture
def one_blender(scene, monkeypatch):
    """Do the workers' jobs in this Blender, which saves starting a dozen more."""

    def in_this_blender(call, job, **arguments):
        is_typed = not isinstance(job, str)
        module, function = (job.function if is_typed else job).split(":")
        arguments = {"job": structure(unstructure(job), type(job))} if is_typed else unstructure(arguments)
        result = getattr(importlib.import_module(f"stagecheck.{module}"), function)(**arguments)
        yield from ()
        answer = unstructure(finish(result) if inspect.isgenerator(result) else result)
        return structure(answer, job.answer) if is_typed else answer

    monkeypatch.setattr(Call, "in_blender", in_this_blender)


def statuses(outcome):
    return {step["name"]: step["status"] for step in outcome.report["steps"]}


@pytest.mark.slow
def test_a_drawing_becomes_a_character_that_walks_and_is_moved(cli, addon, tmp_path):
    drawings.witch().save(drawing := tmp_path / "a drawing.png")
    made = cli("cast", drawing, "-o", tmp_path / "cast", "--name", "Zoë/2", "--height", 1.55, "--walk", "-j", 1)
    model = tmp_path / "cast" / "Zoë_2.glb"
    assert (made.exit_status, made.report["model"]) == (0, str(model))
    doubts = [(each["subject"], each["status"]) for each in made.report["findings"] if each["status"] != "passed"]
    assert doubts == [("views.png", "not_measured")], "views that were made from the drawing are no evidence"
    measured = {each["check"] for each in made.findings(stage="reopened")}
    assert measured - {"least_depth", "greatest_depth"} == {
        "part_outline",
        "copy",
        "mesh",
        "outline",
        "identity",
        "neck_seam",
        "pose_stretch",
        "pose_lag",
    }
    assert set(statuses(cli("run", tmp_path / "cast/Zoë_2.work/pipeline.toml")).values()) == {"skipped"}

    settings = bpy.context.scene.stagecheck_cast
    settings.drawing, settings.folder = str(drawing), str(tmp_path / "cast")
    settings.character, settings.height_m, settings.walk = "Zoë/2", 1.55, True
    assert not bpy.ops.stagecheck.import_character.poll()
    assert bpy.ops.stagecheck.cast() == bpy.ops.stagecheck.import_character() == {"FINISHED"}
    rig, skin = bpy.data.objects["Zoë/2"], [bpy.data.objects[name] for name in ("Body", "Eyes")]
    rig.data.pose_position = "REST"
    figures = mesh_files.measure(skin)
    assert (figures["bones"], figures["weighted_percent"], figures["open_edges"]) == (52, 100, 0)
    assert figures["height"] == pytest.approx(1.55, abs=1e-4)
    assert figures["triangles"] <= 20_000
    assert rig.data.bones["LeftHand"].head_local.x > 0.3
    shutil.copy(model, kept := tmp_path / "kept.glb")
    model.write_bytes(b"edited")
    with pytest.raises(RuntimeError, match="changed since it was measured"):
        bpy.ops.stagecheck.import_character()

    judges.save_walking_shot(kept, shot := tmp_path / "walk.blend", frames=24)
    moved = cli("solve", shot, "--move", 1, 0, 0, "--terrain", "Ground", "-o", tmp_path / "moved.blend")
    assert (moved.exit_status, len(moved.findings(check="support", status="passed", stage="reopened"))) == (0, 2)

    if not judges.has_validator():
        pytest.skip("all but Khronos's validator passed; docs/internals/benchmarks.md says how to install it")
    assert judges.khronos_issues(kept)["numErrors"] == 0


@pytest.mark.parametrize("recoloured", [slice(0, 5), slice(4, 5)], ids=["all", "back"])
def test_a_recoloured_sheet_is_refused_before_meshing(cli, one_blender, tmp_path, monkeypatch, recoloured):
    page = np.asarray(drawings.sailor())[::2, ::2]
    views = np.array([page] * 5)
    views[recoloured] = views[recoloured][..., [1, 2, 0, 3]]
    monkeypatch.chdir(tmp_path)
    Image.fromarray(page).save("sailor.png")
    Image.fromarray(np.hstack(views)).save("made.png")
    command = """sh -c 'cp "$0" "$1"; echo $2 > seed' made.png {sheet} {seed}"""
    outcome = cli("cast", "sailor.png", "-o", "cast", "--views-command", command, "--seed", 7)
    assert outcome.exit_status == 1
    assert list(statuses(outcome).values()) == ["ran", "refused"] + ["blocked"] * 9
    refusals = outcome.findings(status="refused")
    assert {each["check"] for each in refusals} == {"identity"}
    assert len({each["subject"].partition(",")[0] for each in refusals}) == len(views[recoloured])
    assert Path(refusals[0]["details"]["picture"]).is_file()
    assert Path("cast/sailor.work/seed").read_text() == "7\n"
    assert not list(tmp_path.rglob("*.glb"))


def test_a_projects_limits_and_waivers_bind_and_a_change_is_judged_again(cli, one_blender, tmp_path):
    page, project = np.asarray(drawings.sailor())[::2, ::2], tmp_path / "art" / "stagecheck.toml"
    project.parent.mkdir()
    Image.fromarray(page).save(drawing := project.with_name("sailor.png"))
    Image.fromarray(np.hstack([page, page, page[..., [1, 2, 0, 3]]])).save(sheet := tmp_path / "sheet.png")

    def views(toml):
        project.write_text(toml, encoding="utf-8")
        outcome = cli("cast", drawing, "-o", tmp_path / "cast", "--turnaround", sheet, "--mesh-command", "true {mesh}")
        [back] = outcome.findings(check="identity", subject="views.png at 180°")
        return statuses(outcome)["views"], back["status"], back["limit"]

    assert views("[limits]\nidentity = 200") == ("ran", "passed", 200)
    assert views("[limits]\nidentity = 200\njoint_gap = 4") == ("skipped", "passed", 200)
    assert views("") == ("refused", "refused", 10)
    assert views('[[waiver]]\ncheck = "identity"\nsubject = "views.png at 180°"\nreason = "A cape"')[1] == "warning"


@pytest.mark.slow
def test_a_named_mesher_is_judged_by_the_same_gates(cli, one_blender, tmp_path):
    drawings.robot().resize((256, 384)).save(drawing := tmp_path / "robot.png")
    tool = (
        shlex.join([sys.executable, str(Path(__file__).parents[1] / "casting" / "slab_tool.py")])
        + " {image} {mesh} {resolution}"
    )
    words = ("cast", drawing, "-o", tmp_path, "--mesh-command", tool, "--mesh-format", "ply", *SMALL)
    small = cli(*words)
    [loose], [welded] = (small.findings(check="mesh", subject=name, unit=None) for name in ("body.ply", "body.blend"))
    assert loose["details"]["vertices"] == 3 * loose["details"]["triangles"]
    assert welded["details"]["vertices"] < welded["details"]["triangles"] <= 3960 < loose["details"]["triangles"]
    [smeared] = small.findings(status="refused")
    assert smeared["subject"] == "head.blend, features", "so few vertices cannot keep the colours of its eyes"
    made = cli(*(words := (*words, "--triangles", 20_000)))
    assert (made.exit_status, made.findings(status="refused")) == (0, [])

    before = (tmp_path / "robot.glb").read_bytes()
    again = cli(*words, "--body-resolution", 80)
    assert "body-2.ply" in again.findings(check="stale_output", status="refused")[0]["cause"]
    assert (statuses(again)["deliver"], again.report["model"]) == ("blocked", None)
    assert (tmp_path / "robot.glb").read_bytes() == before


@pytest.mark.slow
def test_arms_on_the_hips_are_parted_and_pose(cli, one_blender, tmp_path):
    drawings.porter().save(drawing := tmp_path / "porter.png")
    made = cli("cast", drawing, "-o", tmp_path)
    assert (made.exit_status, made.report["caveat"], made.findings(status="warning")) == (0, None, [])
    assert [each["status"] for each in made.findings(check="pose_lag")] == ["passed"]


@pytest.mark.slow
def test_the_verdict_names_an_arm_that_cannot_move(cli, one_blender, tmp_path):
    drawings.porter().resize((256, 384)).save(drawing := tmp_path / "porter.png")
    (marks := tmp_path / "marks.json").write_text('{"format": 1, "still_arms": ["right"]}')
    made = cli("cast", drawing, "-o", tmp_path, "--landmarks", marks, *SMALL)
    report = Report.from_json(made.report)
    assert verdict(report) == "Passed, but its right arm cannot move"
    assert "Passed, but its right arm cannot move" in describe(report).splitlines()[-1]


def test_a_turnaround_is_carved_and_a_spoilt_character_refused(cli, one_blender, tmp_path):
    for name, picture in zip(("front.png", "sheet.png"), mannequin.turnaround(rows=256), strict=True):
        image_files.write(tmp_path / name, picture)
    made = cli("cast", tmp_path / "front.png", "-o", tmp_path, "--turnaround", tmp_path / "sheet.png", *SMALL)
    assert (made.exit_status, made.findings(status="refused")) == (0, [])
    [figures] = made.findings(check="mesh", subject="front.glb", unit=None)
    assert figures["details"]["depth"] > 1.7 * mannequin.CHEST_DEPTH

    body = next(each for each in mesh_files.load(tmp_path / "front.glb") if each.name == "Body")
    for group in body.vertex_groups:
        group.remove([vertex.index for vertex in body.data.vertices if vertex.co.x > 0.4])
    with meshes.editing(body) as mesh:
        level = body.parent.data.bones["Head"].head_local.z
        mesh.faces.remove(min(mesh.faces, key=lambda face: abs(face.calc_center_median().z - level)))
    for image in bpy.data.images:
        image.pixels.foreach_set(np.tile(np.float32([1, 0, 1, 1]), len(image.pixels) // 4))
        image.pack()
    meshes.export(spoilt := tmp_path / "spoilt.glb")
    likeness = Likeness(spoilt, tmp_path / "front.png", tmp_path / "a.png", Limits())
    answer = proof.character(ProveCharacter(likeness, tmp_path / "b.png", []))
    refused = {each.check for each in answer.findings if each.status == "refused"}
    assert refused == {"identity", "neck_seam", "pose_stretch", "pose_lag"}
    assert answer.figures["weighted_percent"] < 99.9


def test_a_dry_run_lists_the_steps_and_writes_nothing(cli, tmp_path):
    (tmp_path / "a.png").touch()
    outcome = cli("cast", tmp_path / "a.png", "-o", tmp_path / "cast", "--dry-run")
    assert list(statuses(outcome).values()) == ["would_run"] * 11
    assert not (tmp_path / "cast").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--height", "170"), "from 0.01 to 100 metres"),
        (("--height", "nan"), "from 0.01 to 100 metres"),
        (("--turnaround", "gone.png"), "does not exist"),
        (("--mesh-command", "no-such-mesher {mesh}"), '"no-such-mesher" is missing'),
        (("--mesh-command", "cp {imag} out.glb"), 'did you mean "image"'),
        (("--views-command", "cp 'unclosed"), "cannot be read"),
        ((), "not a picture"),
    ],
)
def test_bad_input_is_named(cli, one_blender, tmp_path, words, message):
    (tmp_path / "a.png").write_text("words")
    outcome = cli("cast", tmp_path / "a.png", "-o", tmp_path / "cast", *words)
    assert outcome.exit_status == 2
    assert message in outcome.report["message"]
