import gzip
import shutil

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import bake_by_hand, block, judged, new_scene, played, save

import stagecheck
from stagecheck.core.limits import Limits
from stagecheck.scene.simulations import simulations_of


def all_kinds(folder):
    new_scene(10)
    save(folder / "shot.blend")
    builders = (
        kinds.soft_body,
        kinds.particles,
        kinds.hair,
        kinds.dynamic_paint,
        kinds.node_simulation,
        kinds.mesh_cache,
    )
    return [build(folder) for build in builders] + [kinds.imported(folder, ".abc"), kinds.imported(folder, ".usdc")]


def statuses(report, check, stage):
    return {each.subject: each.status for each in report.findings if (each.check, each.stage) == (check, stage)}


def test_every_kind_is_baked_carried_and_compared_after_reopening(tmp_path):
    subjects = all_kinds(project := tmp_path / "project")
    shot = save(project / "shot.blend")
    bake_by_hand()
    meshes = {name: played(name) for name in subjects if name not in ("Sparks", "Scalp")}
    assert all(np.ptp(vertices, axis=0).max() > 0.001 for vertices in meshes.values())

    report = stagecheck.commit(shot)
    assert report.version == "v0001", report.refusals
    assert statuses(report, "cache_state", "reopened") == dict.fromkeys(subjects, "passed")
    assert statuses(report, "replay", "reopened").items() >= dict.fromkeys(subjects, "passed").items()

    alone = shutil.copytree(project / "shot.versions" / "v0001", tmp_path / "far" / "away")
    shutil.rmtree(project)
    for name, vertices in meshes.items():
        np.testing.assert_allclose(played(name, alone / "shot.blend"), vertices, atol=1e-5, err_msg=name)


def test_bakes_made_by_hand_are_simulated_again_and_found_fresh(tmp_path):
    all_kinds(tmp_path)
    kinds.bake_as_played()
    kinds.bake_nodes()
    report = stagecheck.validate(save(tmp_path / "shot.blend"))
    assert report.status == "passed", report.refusals
    assert statuses(report, "stale_bake", "live") == dict.fromkeys(
        ("Jelly", "Sparks", "Scalp", "Pond", "Snail"), "passed"
    )

    bpy.context.scene.gravity.z = -3
    bpy.data.objects["Stone"].scale = (0.1, 0.1, 0.1)
    bpy.data.node_groups["Creep"].nodes["Set Position"].inputs["Offset"].default_value.x = 0.2
    report = stagecheck.validate(save(tmp_path / "shot.blend"))
    assert set(statuses(report, "stale_bake", "live").values()) == {"refused"}


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize("build", [kinds.soft_body, kinds.particles, kinds.hair, kinds.dynamic_paint])
def test_point_cache_of_any_kind_is_checked_from_its_files(tmp_path, build):
    new_scene(10)
    save(tmp_path / "shot.blend")
    subject = build(tmp_path)
    simulations_of(bpy.context.scene)[0].cache.use_disk_cache = True
    kinds.bake_as_played()
    assert judged("cache_state")[subject].status == "passed"
    cut_short(next(tmp_path.glob("blendcache_shot/*_000005_*")))
    assert (judged("cache_state")[subject].status, judged("cache_state")[subject].frame) == ("refused", 5)


@pytest.mark.parametrize("surface_type", ["PAINT", "DISPLACE", "WEIGHT", "WAVE"])
def test_each_type_of_paint_surface_has_its_own_size_of_point(tmp_path, surface_type):
    new_scene(3)
    save(tmp_path / "shot.blend")
    kinds.dynamic_paint(tmp_path)
    [pond] = simulations_of(bpy.context.scene)
    pond.settings.surface_type, pond.cache.use_disk_cache = surface_type, True
    kinds.bake_as_played()
    assert judged("cache_state")["Pond"].status == "passed"


@pytest.mark.parametrize("physics", ["BOIDS", "FLUID"])
def test_frames_of_boids_and_of_springy_particles_are_whole(tmp_path, physics):
    new_scene(6)
    save(tmp_path / "shot.blend")
    kinds.particles(tmp_path)
    [sparks] = simulations_of(bpy.context.scene)
    settings = sparks.settings.settings
    settings.physics_type, settings.use_rotations, settings.use_dynamic_rotation = physics, True, True
    if physics == "FLUID":
        settings.fluid.spring_force, settings.fluid.use_viscoelastic_springs, settings.particle_size = 1, True, 0.3
    sparks.cache.use_disk_cache = True
    kinds.bake_as_played()
    assert judged("cache_state")["Sparks"].status == "passed"


@pytest.mark.parametrize(("bake_node", "pattern"), [(False, "meta/00005*"), (False, "blobs/00005*"), (True, "blobs/*")])
def test_node_bake_is_checked_from_its_files(tmp_path, bake_node, pattern):
    new_scene(10)
    save(tmp_path / "shot.blend")
    kinds.node_simulation(tmp_path, bake_node)
    kinds.bake_nodes("//bakes")
    assert judged("cache_state")["Snail"].status == "passed"
    cut_short(next(tmp_path.glob(f"bakes/*/{pattern}")))
    assert judged("cache_state")["Snail"].status == "refused"


@pytest.mark.parametrize("name", ["flag.abc", "flag.usdc", "take.pc2"])
def test_imported_cache_that_is_cut_short_is_refused(tmp_path, name):
    new_scene(10)
    save(tmp_path / "shot.blend")
    subject = kinds.mesh_cache(tmp_path) if name == "take.pc2" else kinds.imported(tmp_path, name[4:])
    assert judged("cache_state")[subject].status == "passed"
    cut_short(tmp_path / name)
    assert "cut short" in judged("cache_state")[subject].cause


def test_mesh_cache_of_another_mesh_is_refused(tmp_path):
    new_scene(10)
    save(tmp_path / "shot.blend")
    kinds.mesh_cache(tmp_path, points=9)
    assert "has 9 points, and the mesh 8" in judged("cache_state")["Take"].cause


def test_node_bake_follows_its_scene_through_bake_commit_and_restore(cli, tmp_path):
    new_scene(10)
    kinds.node_simulation(tmp_path)
    wanted = played("Snail", save(tmp_path / "draft.blend"))
    shot = tmp_path / "shot.blend"
    assert cli("bake", tmp_path / "draft.blend", "-o", shot).exit_status == 0
    assert cli("commit", shot).findings(check="stale_bake", status="passed")
    assert cli("restore", shot).exit_status == 0
    shutil.rmtree(tmp_path / "shot.versions")

    bpy.ops.wm.open_mainfile(filepath=str(shot))
    assert judged("cache_state")["Snail"].status == "passed"
    bpy.data.node_groups["Creep"].nodes["Set Position"].inputs["Offset"].default_value.x = 0  # only the bake moves it
    np.testing.assert_allclose(played("Snail"), wanted, atol=1e-6)


def test_unbaked_fluid_is_refused_where_it_cannot_be_baked(tmp_path):
    new_scene(4)
    fluid = block("Tank").modifiers.new("Fluid", "FLUID")
    fluid.show_viewport, fluid.fluid_type = False, "DOMAIN"
    fluid.domain_settings.cache_directory = "//smoke"
    [refusal] = stagecheck.validate(save(tmp_path / "shot.blend")).refusals
    assert (refusal.check, refusal.subject, refusal.measured) == ("cache_state", "Tank", 4)


def test_fluid_needs_its_config_but_a_version_accepted_without_it_stands(tmp_path):
    new_scene(2)
    save(tmp_path / "shot.blend")
    fluid = block("Tank").modifiers.new("Fluid", "FLUID")
    fluid.show_viewport, fluid.fluid_type = False, "DOMAIN"
    fluid.domain_settings.cache_directory = "//smoke"
    for name in ("data/density_0001", "data/density_0002", "config/config_0001", "config/config_0002"):
        (file := tmp_path / "smoke" / f"{name}.uni").parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.compress(b"grid"))
    assert judged("cache_state")["Tank"].status == "not_measured"
    file.unlink()
    assert "frame 2 of its config is missing" in judged("cache_state")["Tank"].cause
    assert judged("cache_state", Limits(edition=1))["Tank"].status == "not_measured"
