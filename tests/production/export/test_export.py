"""An export, imported in plain Blender, is the version. One that is not never takes its name."""

import json
import shutil

import bmesh
import bpy
import cache_kinds
import numpy as np
import pytest
import stages

import stagecheck
from stagecheck.core.files import sha256
from stagecheck.production.export import flow, jobs
from stagecheck.production.export.messages import CompareExport, WriteExport

FORMATS = [".abc", ".usdc"]


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    """A curtain that only the render subdivides, a falling body and a hidden block, at 30 frames a second."""
    scene = stages.new_scene(6)
    scene.render.fps, scene.render.use_motion_blur, scene.render.motion_blur_position = 30, True, "START"
    stages.draw(sheet := stages.curtain("Rideau é"), 2, 6, 0.1)
    smoothing = sheet.modifiers.new("Smooth", "SUBSURF")
    smoothing.levels, smoothing.render_levels = 0, 1
    stages.body("Stone", (3, 0, 2))
    stages.block("Guide", (5, 0, 0)).hide_render = True
    shot = stages.save(tmp_path_factory.mktemp("export") / "plan #1.blend")
    assert stagecheck.commit(shot, "Drawn").version == "v0001"
    return shot


def meshes_at(time):
    """By their number of vertices."""
    bpy.context.scene.frame_set(int(time), subframe=time % 1)
    shown = (each.object for each in bpy.context.evaluated_depsgraph_get().object_instances)
    meshes = [each for each in shown if each.type == "MESH" and not each.hide_render]
    places = [np.array([each.matrix_world @ vertex.co for vertex in each.data.vertices]) for each in meshes]
    return sorted(places, key=len)


def import_plainly(path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    (bpy.ops.wm.alembic_import if path.suffix == ".abc" else bpy.ops.wm.usd_import)(filepath=str(path))


@pytest.mark.parametrize("ending", FORMATS)
def test_plain_blender_imports_what_the_version_renders(shot, cli, tmp_path, ending):
    version = shot.with_suffix(".versions") / "v0001"
    before, output = stages.hashes(version), tmp_path / "é #" / f"take{ending}"
    outcome = cli("export", shot, "-o", output)
    assert outcome.exit_status == 0 and {each["status"] for each in outcome.report["findings"]} == {"passed"}
    assert stages.hashes(version) == before

    times = np.arange(1, 7, 0.25).tolist()
    bpy.ops.wm.open_mainfile(filepath=str(version / shot.name))
    bpy.data.objects["Rideau é"].modifiers["Smooth"].levels = 1
    played = [meshes_at(time) for time in times]
    assert [*map(len, played[0])] == [8, 169] and np.abs(played[0][1] - played[-1][1]).max() > 0.05
    import_plainly(output)
    for time, own in zip(times, played, strict=True):
        for ours, theirs in zip(own, meshes_at(time), strict=True):
            assert np.linalg.norm(ours - theirs, axis=1).max() < 1e-4, time

    receipt = json.loads(output.with_name(f"{output.name}.receipt.json").read_bytes())
    assert (receipt["version"], receipt["subframes"], receipt["objects"]) == ("v0001", 3, ["Rideau é", "Stone"])
    assert (receipt["sha256"], receipt["manifest_sha256"]) == (sha256(output), sha256(version / "manifest.json"))
    assert len([*output.parent.iterdir()]) == 2


def written(blend, file, objects=(), without=(), subframes=None):
    """The first job, in this process."""
    (rendered := file.with_name(f"{file.name}.rendered")).mkdir()
    job = WriteExport(blend, file, rendered, [*objects], [*without], subframes, False)
    return CompareExport(file, rendered, stagecheck.finish(jobs.write(job)))


def findings(job):
    return {
        (each.subject, each.check): each for each in flow.judged(job.written, stagecheck.finish(jobs.compare(job)), "")
    }


def nodes(name, *kinds):
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    chain = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *kinds, "NodeGroupOutput")]
    for one, other in zip(chain, chain[1:], strict=False):  # noqa: RUF007
        tree.links.new(one.outputs[0], other.inputs[0])
    owner = stages.block(name, (-4, len(name), 0), 1)
    owner.modifiers.new("Wave", "WAVE")
    owner.modifiers.new("Nodes", "NODES").node_group = tree
    return tree, chain[1]


@pytest.mark.parametrize("ending", FORMATS)
def test_what_the_exporters_lose_is_carried_or_named(tmp_path, ending):
    stages.new_scene(5)
    tree, scatter = nodes("Scatter", "GeometryNodeInstanceOnPoints")
    tree.links.new(tree.nodes.new("GeometryNodeMeshCone").outputs[0], scatter.inputs["Instance"])
    nodes("Cloud", "GeometryNodeMeshToPoints")
    nodes("Wires", "GeometryNodeMeshToCurve")  # Blender renders nothing of these
    blink = stages.add("Blink", stages.mesh(bmesh.ops.create_icosphere, subdivisions=1, radius=1))
    blink.data.materials.append(bpy.data.materials.new("Brass"))
    for frame, blink.hide_render in ((1, False), (3, True), (5, False)):
        blink.keyframe_insert("hide_render", frame=frame)
    bpy.ops.object.text_add()
    bpy.data.objects[cache_kinds.hair(None)].particle_systems[0].use_hair_dynamics = False
    sparks = bpy.data.objects[cache_kinds.particles(None)].particle_systems[0].settings
    sparks.render_type, sparks.instance_object, sparks.count = "OBJECT", stages.block("Spark"), 5
    stages.bake_by_hand()

    found = findings(written(stages.save(tmp_path / "zoo.blend"), tmp_path / f"zoo{ending}", subframes=1))
    carried = {subject for (subject, check), each in found.items() if each.status == "passed"}
    named = {subject: each.cause for (subject, check), each in found.items() if each.status != "passed"}
    points = {"Cloud"} if ending == ".usdc" else set()
    assert carried == {"Scatter", "Blink", "Text", "Scalp", "Sparks", "Spark", *points}
    assert named.keys() == {"Scalp", "Sparks", "Cloud"} - points
    assert "particle hair" in named["Scalp"] and "cannot blur" in named["Sparks"]
    assert {each.status for each in found.values()} == {"passed", "warning"}
    assert "Brass" in bpy.data.materials


def test_a_file_that_differs_is_refused(tmp_path):
    stages.new_scene(4)
    stages.move(stages.block("Cart"), 1, 1, 4)
    cache_kinds.sheet("Flag")
    first = written(stages.save(tmp_path / "first.blend"), tmp_path / "first.abc")

    stages.new_scene(4)
    stages.move(stages.block("Cart"), 1.00015, 1, 4)
    stages.add("Ball", stages.mesh(bmesh.ops.create_icosphere, subdivisions=1, radius=1))
    second = written(stages.save(tmp_path / "second.blend"), tmp_path / "second.abc")

    found = findings(CompareExport(second.file, first.rendered, first.written))
    assert {subject: each.status for (subject, _), each in found.items()} == dict.fromkeys(
        ("Cart", "Flag", "Ball"), "refused"
    )
    assert (found["Cart", "export"].frame, found["Cart", "export"].measured) == (4, pytest.approx(0.15, abs=0.002))


def test_objects_are_chosen_by_name_collection_or_pattern(tmp_path):
    scene = stages.new_scene(1)
    scene.collection.children.link(props := bpy.data.collections.new("Props"))
    for name in ("Leg [L]", "Leg R", "Arm", "Cup"):
        last = stages.block(name)
    props.objects.link(last)
    blend = stages.save(tmp_path / "shot.blend")
    assert written(blend, tmp_path / "a.abc", ["leg*", "Props"], ["Leg [L]"]).written.subjects == ["Cup", "Leg R"]
    with pytest.raises(stagecheck.BadInput, match="no object or collection called Head"):
        written(blend, tmp_path / "b.abc", ["Head"])
    with pytest.raises(stagecheck.BadInput, match="draws nothing"):
        written(blend, tmp_path / "c.abc", ["Camera"])


def test_a_damaged_version_leaves_the_earlier_export(shot, tmp_path):
    copy = shutil.copytree(shot.parent, tmp_path / "copy", copy_function=shutil.copyfile) / shot.name
    next(copy.parent.glob("*.versions/v0001/blendcache*/*")).write_bytes(b"lost")
    (output := tmp_path / "take.abc").write_text("earlier")
    report = stagecheck.export(copy, output)
    assert (report.status, report.details["output"], output.read_text()) == ("refused", None, "earlier")


def test_bad_requests_are_named(shot, cli, tmp_path):
    for words, complaint in (
        (("-o", tmp_path / "take.fbx"), ".abc or .usdc"),
        (("-o", shot.with_suffix(".versions") / "take.abc"), "inside the version store"),
        (("-o", tmp_path / "take.abc", "--subframes", "32"), "0 to 31"),
        (("-o", tmp_path / "take.abc", "--version", "7"), "has no version 7"),
    ):
        outcome = cli("export", shot, *words)
        assert outcome.exit_status == 2 and complaint in outcome.report["message"]


@pytest.mark.slow
def test_the_button_exports_the_selection(shot, addon, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shot))
    for each in bpy.context.scene.objects:
        each.select_set(each.name == "Stone")
    bpy.ops.stagecheck.export(filepath=str(tmp_path / "stone"), format="USD", selected_only=True, subframes=0)
    import_plainly(tmp_path / "stone.usdc")
    assert [*map(len, meshes_at(1))] == [8]
