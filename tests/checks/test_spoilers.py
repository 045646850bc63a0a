"""What else spoils a simulated shot."""

import bmesh
import bpy
import pytest
from stages import add, block, body, curtain, draw, judged, mesh, move, new_scene, puppet, save


@pytest.fixture(autouse=True)
def stage():
    return new_scene()


def floor(z=0.0):
    return add("Floor", mesh(bmesh.ops.create_grid, x_segments=1, y_segments=1, size=2), (0, 0, z))


@pytest.mark.parametrize(
    ("stiffness", "gravity", "status"), [(15, -9.8, "passed"), (0.1, -60, "warning"), (0, -900, "refused")]
)
def test_cloth_that_stretches_warns_and_cloth_that_explodes_is_refused(stage, stiffness, gravity, status):
    cloth = curtain().modifiers["Cloth"].settings
    cloth.tension_stiffness = cloth.shear_stiffness = stiffness
    cloth.bending_stiffness = cloth.tension_damping = cloth.shear_damping = cloth.bending_damping = stiffness / 30
    stage.gravity.z = gravity
    assert judged("cloth_stretch")["Curtain"].status == status


@pytest.mark.parametrize(("solid", "catches"), [(False, True), (False, False), (True, True), (True, False)])
def test_cloth_that_passes_through_its_collider_is_refused(solid, catches):
    sheet = add("Sheet", mesh(bmesh.ops.create_grid, x_segments=4, y_segments=4, size=0.4), (0, 0, 0.2))
    cloth = sheet.modifiers.new("Cloth", "CLOTH")
    (block("Floor", (0, 0, -1), 2) if solid else floor()).modifiers.new("Collision", "COLLISION")
    if not catches:
        sheet.vertex_groups.new(name="Ghost").add(range(25), 1, "REPLACE")
        cloth.collision_settings.vertex_group_object_collisions = "Ghost"
    finding = judged("cloth_collision", stage="reopened")["Sheet"]
    assert finding.status == ("passed" if catches else "refused")
    assert "Floor" in finding.cause


@pytest.mark.parametrize(("x", "collides", "warned"), [(0, True, False), (0, False, True), (3, True, False)])
def test_body_that_falls_through_the_floor_warns_and_one_beside_it_does_not(x, collides, warned):
    body("Crate", (x, 0, 0.5)).rigid_body.collision_collections = [collides, True] + [False] * 18
    floor()
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    assert [each.subject for each in judged("through_floor").values() if each.status == "warning"] == ["Crate"] * warned


def test_scene_without_a_camera_warns(stage):
    assert not judged("render_settings")
    stage.camera = None
    assert judged("render_settings")["Scene"].status == "warning"


def test_absolute_path_warns(stage, tmp_path):
    save(tmp_path / "shot.blend")
    (tmp_path / "take.mdd").touch()
    modifier = block("Take").modifiers.new("Take", "MESH_CACHE")
    modifier.filepath = "//take.mdd"
    assert not judged("absolute_path")
    modifier.filepath = str(tmp_path / "take.mdd")
    assert judged("absolute_path")["take.mdd"].status == "warning"


def test_drivers_that_need_scripts_say_so(cli, tmp_path):
    rod = puppet()
    text = bpy.data.texts.new("sway.py")
    text.write("import bpy\nbpy.app.driver_namespace['sway'] = lambda frame: max(frame - 4, 0) * 0.01")
    text.use_module = True
    for owner in (rod, block("Bird")):
        owner.driver_add("location", 0).driver.expression = "sway(frame)"
    draw(curtain(y=2), 2, 9)
    move(block("Cloud"), 1, 1, 9)
    shot = save(tmp_path / "shot.blend")
    found = {each["subject"]: each["status"] for each in cli("validate", shot).findings(check="drivers")}
    assert found == {"Rod": "refused", "Bird": "not_measured"}
    trusted = cli("validate", shot, "--scripts")
    assert (trusted.exit_status, trusted.findings(check="drivers")) == (0, [])
    assert trusted.findings(check="joint_gap")[0]["measured"] == pytest.approx(1, abs=0.1)
