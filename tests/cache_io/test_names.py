"""Names that Windows and macOS leave about, or take for the same."""

import bpy
import cache_kinds as kinds
import numpy as np
import pytest
from stages import add, bake_by_hand, cache_of, curtain, draw, judged, new_scene, played, save

import stagecheck
from stagecheck import Store
from stagecheck.cache_io.provenance import outcome_of
from stagecheck.scene.paths import matches
from stagecheck.scene.simulations import file_caches_of

LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


def strew(top):
    for path in [top, *top.rglob("*")]:
        for name in LITTER if path.is_dir() else ():
            (path / name).write_bytes(b"litter")
        if path != top:
            path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7 Mac OS X")


def test_litter_is_in_no_cache_and_no_version(tmp_path):
    new_scene(6)
    shot = save(tmp_path / "shot.blend")
    cache_of(curtain()).use_disk_cache = True
    bake_by_hand()
    kinds.node_simulation(tmp_path)
    kinds.bake_nodes("//bakes")
    save(shot)
    [nodes] = file_caches_of(bpy.context.scene)
    clean = outcome_of(bpy.context.scene, nodes)
    strew(tmp_path)

    assert outcome_of(bpy.context.scene, nodes) == clean
    assert stagecheck.commit(shot).version == "v0001"
    names = [path.name for path in (tmp_path / "shot.versions").rglob("*")]
    assert not [name for name in names if name in LITTER or name.startswith("._")]


def test_litter_is_no_frame_of_a_fluid(tmp_path):
    new_scene(2)
    fluid = kinds.sheet("Tank").modifiers.new("Fluid", "FLUID")
    fluid.show_viewport, fluid.fluid_type = False, "DOMAIN"
    fluid.domain_settings.cache_directory = str(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "._fluid_data_0001.vdb").write_bytes(b"litter")
    assert "frame 1 of its data is missing" in judged("cache_state")["Tank"].cause


def test_litter_is_no_frame_of_a_sequence(tmp_path):
    (frame := tmp_path / "0001.png").touch()
    strew(tmp_path)
    assert matches(frame, is_sequence=True) == (frame,)


def assert_survives_any_disk(shot, wanted):
    report = stagecheck.commit(shot)
    assert report.version, report.refusals
    version = Store.beside(shot).blend(report.version)
    names = [str(path).lower() for path in version.parent.rglob("*")]
    assert len(set(names)) == len(names)
    for name, vertices in wanted.items():
        np.testing.assert_allclose(played(name, version), vertices, atol=1e-5, err_msg=name)


def capes(shot):
    new_scene(8)
    save(shot)
    for y, name in enumerate(("Cape", "cape")):
        draw(sheet := curtain(name, y), 2, 8, metres=0.1 + 0.2 * y)
        cache_of(sheet).name = name
    return {name: played(name, save(shot)) for name in ("Cape", "cape")}


@pytest.mark.windows
def test_caches_that_differ_in_case_are_baked_apart(tmp_path):
    assert_survives_any_disk(shot := tmp_path / "shot.blend", capes(shot))


@pytest.mark.posix
def test_bakes_that_differ_in_case_are_stored_apart(tmp_path):
    wanted = capes(shot := tmp_path / "shot.blend")
    for name in wanted:
        cache_of(bpy.data.objects[name]).use_disk_cache = True
    bake_by_hand()
    assert_survives_any_disk(save(shot), wanted)


@pytest.mark.parametrize(
    "on_disk", [pytest.param(False, marks=pytest.mark.windows), pytest.param(True, marks=pytest.mark.posix)]
)
def test_node_bakes_that_differ_in_case_are_stored_apart(tmp_path, on_disk):
    new_scene(6)
    shot = save(tmp_path / "shot.blend")
    first = bpy.data.objects[kinds.node_simulation(tmp_path)]
    add("snail", kinds.sheet("Shell").data).modifiers.new("Creep", "NODES").node_group = bpy.data.node_groups["Creep"]
    for name in (first.name, "snail"):
        kinds.bake_nodes(f"//blendcache_shot/{name}" if on_disk else None, name)
    wanted = {name: played(name, save(shot)) for name in ("Snail", "snail")}
    assert_survives_any_disk(shot, wanted)
