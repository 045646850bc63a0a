"""The built zip, in the application and in the `bpy` module's own extension operators."""

import json
import sys
import tomllib
import zipfile

import pytest
import stages
from desk import ROOT, run

import stagecheck

ENABLE = """
import sys, time, addon_utils, bpy
name, heavy = "bl_ext.user_default.stagecheck", {"numpy", "scipy", "soundfile"}
heavy -= sys.modules.keys()
started = time.thread_time()
assert addon_utils.enable(name, default_set=True)
print("ENABLED", time.thread_time() - started, sorted(heavy & sys.modules.keys()))
addon_utils.disable(name, default_set=True)
assert not dir(bpy.ops.stagecheck) and not hasattr(bpy.types.Scene, "stagecheck")
assert addon_utils.enable(name, default_set=True) and "commit" in dir(bpy.ops.stagecheck)
"""


def report_of(result):
    """Blender may log a line of its own while it starts."""
    return json.loads(result.stdout[result.stdout.index("{") :])


@pytest.fixture
def shot(tmp_path):
    """It is refused for its moving start, and passes with a repair."""
    stages.new_scene()
    stages.move(stages.puppet(), 0.4, 1, 24)
    stages.draw(stages.curtain(y=1), 3, 12)
    return stages.save(tmp_path / "shot.blend")


def test_the_zip_brings_only_what_blender_lacks(archive):
    with zipfile.ZipFile(archive) as file:
        names, manifest = file.namelist(), tomllib.loads(file.read("blender_manifest.toml").decode())
    packages = {wheel.split("/")[-1].split("-")[0] for wheel in manifest["wheels"]}
    assert {"psutil", "pyloudnorm", "scipy", "soundfile", "tomlkit"} <= packages and not packages & {"numpy", "bpy"}
    assert ("cattrs" in packages) == ("attrs" in packages) == (sys.version_info < (3, 13))
    assert len(manifest["wheels"]) == len(packages) and archive.stat().st_size < 100e6
    credited = {line.rpartition("(")[2].rstrip(")").lower() for line in manifest["copyright"]}
    assert packages <= credited
    assert manifest["version"] == stagecheck.__version__ and "network" not in manifest["permissions"]
    assert not any(name.startswith(("tests/", "docs/", ".")) or name.endswith(".pyc") for name in names)


def test_the_application_validates_the_zip(desk):
    assert "Success" in desk.blender("--command", "extension", "validate", desk.archive).stdout


def test_a_pipeline_gate_in_the_application(desk, shot):
    gate = (shot, "--background", "--python-exit-code", 1, "--python-expr")
    refusal = desk.blender(*gate, "import bpy; bpy.ops.stagecheck.commit()", expect=1)
    assert "Rod moves 17.391 mm" in refusal.stdout + refusal.stderr
    desk.blender(*gate, "import bpy; bpy.ops.stagecheck.commit(repair=True, message='From the farm')")
    assert stagecheck.Store.beside(shot).manifest("v0001").message == "From the farm"
    assert report_of(desk.blender("-c", "stagecheck", "verify", shot, "--json"))["status"] == "passed"
    desk.blender("-c", "stagecheck", "validate", shot.with_name("gone.blend"), expect=2)


def test_the_bundled_wheels_measure_loudness_offline(desk, tmp_path):
    import numpy as np
    import soundfile

    tone = 10 ** (-23 / 20) * np.sin(2 * np.pi * 997 * np.arange(3 * 48000) / 48000)
    soundfile.write(tmp_path / "tone.flac", np.column_stack([tone, tone]), 48000)
    result = desk.blender("-c", "stagecheck", "loudness", tmp_path / "tone.flac", "--target", -23, "--json")
    (finding,) = (each for each in report_of(result)["findings"] if each["check"] == "loudness")
    assert finding["status"] == "passed"


def test_the_application_finds_every_library(desk):
    script = "import attrs, cattrs, psutil, tomlkit; assert cattrs.structure(['1'], list[int]) == [1]"
    desk.blender("--background", "--python-exit-code", 1, "--python-expr", script)


def test_enabling_imports_nothing_heavy_and_can_be_repeated(desk):
    result = desk.blender("--factory-startup", "--background", "--python-exit-code", 1, "--python-expr", ENABLE)
    print(result.stdout)
    assert next(line for line in result.stdout.splitlines() if line.startswith("ENABLED")).endswith(" []")


def test_the_zip_installs_and_commits_in_the_bpy_module(archive, shot, tmp_path):
    """This needs no application, so it also stands in for one."""
    script = f"""
import os, bpy
bpy.ops.extensions.package_install_files(filepath={str(archive)!r}, repo="user_default", enable_on_install=True)
bpy.ops.wm.open_mainfile(filepath={str(shot)!r})
assert "bl_ext.user_default.stagecheck" in bpy.context.preferences.addons
bpy.ops.stagecheck.commit(repair=True)
os._exit(0)
"""
    (tmp_path / "user").mkdir()
    run(sys.executable, "-c", script, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path / "user"))
    assert stagecheck.Store.beside(shot).head() == "v0001"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_package_runs_outside_the_checkout(source, shot, tmp_path):
    """Its dependencies are this environment's."""
    pip, requirement = (sys.executable, "-m", "pip"), f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run("git", "clone", "--quiet", ROOT, tmp_path / "clone", cwd=tmp_path)
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, tmp_path / "clone", cwd=tmp_path)
        requirement = next(tmp_path.glob("stagecheck-*.whl"))
    site = tmp_path / "site"
    run(*pip, "install", "--no-deps", "--target", site, requirement, cwd=tmp_path)

    where = run(
        sys.executable, "-c", "import stagecheck; print(stagecheck.__file__)", cwd=tmp_path, PYTHONPATH=str(site)
    )
    assert where.stdout.startswith(str(site))
    run(site / "bin" / "stagecheck", "commit", shot, "--repair", cwd=tmp_path, PYTHONPATH=str(site))
    assert stagecheck.Store.beside(shot).head() == "v0001"
