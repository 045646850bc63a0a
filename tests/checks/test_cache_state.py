import bmesh
import bpy
import pytest
from stages import bake_by_hand, baked_curtain, block, cache_of, judged, new_scene, puppet, save


@pytest.fixture
def frame_12(tmp_path):
    baked_curtain(tmp_path / "shot.blend")
    return next(tmp_path.glob("blendcache_shot/*_000012_*"))


def state():
    return judged("cache_state")["Curtain"]


def test_whole_cache_passes(frame_12):
    assert (state().status, state().details["frames"]) == ("passed", 24)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(b""), "is cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-1]), "is cut short"),
        (lambda path: path.write_bytes(path.read_bytes() + b"??"), "2 bytes too many"),
        (lambda path: path.write_bytes(b"x" * 500), "not a point-cache file"),
    ],
)
def test_one_bad_frame_is_named_although_blender_says_baked(frame_12, damage, words):
    damage(frame_12)
    assert cache_of(bpy.data.objects["Curtain"]).is_baked
    finding = state()
    assert (finding.status, finding.frame, finding.measured) == ("refused", 12, 1)
    assert words in finding.cause


def test_mesh_edited_after_baking_has_the_wrong_point_count(frame_12):
    data, shape = bpy.data.objects["Curtain"].data, bmesh.new()
    shape.from_mesh(data)
    shape.verts.new()
    shape.to_mesh(data)
    data.update()
    assert "has 49 points, and the mesh 50" in state().cause


def test_cache_with_a_step_may_skip_frames_but_not_steps(tmp_path):
    new_scene()
    cache = block("Curtain").modifiers.new("Jelly", "SOFT_BODY").point_cache
    cache.frame_end = 24
    save(tmp_path / "shot.blend")
    cache.use_disk_cache, cache.frame_step = True, 4
    bake_by_hand()
    files = sorted(tmp_path.glob("blendcache_shot/*"))
    assert len(files) < 24
    assert state().status == "passed"
    for file in files[2:5]:
        file.unlink()
    assert state().status == "refused"


def test_rigid_bake_that_was_stretched_after_baking_is_refused():
    scene = new_scene(12)
    puppet()
    bake_by_hand()
    assert judged("cache_state")["Rigid Body World"].status == "passed"
    scene.frame_end = 20
    assert judged("cache_state")["Rigid Body World"].status == "warning"
    scene.rigidbody_world.point_cache.frame_end = 20
    finding = judged("cache_state")["Rigid Body World"]
    assert (finding.status, finding.frame) == ("refused", 13)
