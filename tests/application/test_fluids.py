"""Only the application plays a fluid."""

import json
import re
import shutil

import pytest
from desk import HERE


def do(desk, take, path):
    script = ("--python-exit-code", 1, "--python", HERE / "fluids.py", "--", take, path)
    return desk.blender("--background", "--factory-startup", *script).stdout


def smoke_in(desk, path):
    return float(re.search(r"SMOKE (\S+)", do(desk, "print_smoke", path))[1])


def gate(desk, command, shot, *options, expect=0):
    """The domain's findings by check, and any other that is no pass."""
    printed = desk.blender("-c", "stagecheck", command, shot, "--json", *options, expect=expect).stdout
    findings = json.JSONDecoder().raw_decode(printed, printed.index("{"))[0]["findings"]
    assert expect or not [each["cause"] for each in findings if each["status"] == "warning"]
    return {each["check"]: each for each in findings if each["subject"] == "Domain"}


def test_smoke_is_baked_and_its_version_plays_it_alone(desk, tmp_path):
    do(desk, "unbaked_smoke", shot := tmp_path / "shot.blend")
    found = gate(desk, "commit", shot)
    assert found["cache_state"]["status"] == found["replay"]["status"] == "passed"
    alone = shutil.copytree(tmp_path / "shot.versions" / "v0001", tmp_path / "far")
    (tmp_path / "hand").mkdir()
    do(desk, "smoke", by_hand := tmp_path / "hand" / "shot.blend")
    assert smoke_in(desk, alone / "shot.blend") == pytest.approx(smoke_in(desk, by_hand), rel=1e-4) != 0


def test_smoke_whose_source_moved_is_stale_until_it_is_repaired(desk, tmp_path):
    do(desk, "smoke", shot := tmp_path / "shot.blend")
    assert gate(desk, "validate", shot)["stale_bake"]["status"] == "passed"
    assert gate(desk, "validate", shot)["stale_bake"]["details"]["by_record"]
    do(desk, "move_source", shot)
    assert gate(desk, "validate", shot, expect=1)["stale_bake"]["status"] == "refused"
    assert gate(desk, "commit", shot, "--repair")["cache_state"]["status"] == "passed"


@pytest.mark.parametrize("take", ["resumed_smoke", "played_liquid"])
def test_sound_fluid_that_was_not_baked_in_one_go_is_not_accused(desk, tmp_path, take):
    do(desk, take, shot := tmp_path / "shot.blend")
    assert gate(desk, "validate", shot)["cache_state"]["status"] == "passed"


def test_liquid_baked_in_stages_needs_every_folder(desk, tmp_path):
    do(desk, "liquid_with_spray", shot := tmp_path / "shot.blend")
    assert gate(desk, "validate", shot)["stale_bake"]["status"] == "passed"
    for frame, part in enumerate(("config", "mesh", "particles"), start=1):
        next((tmp_path / "fluid" / part).glob(f"*_{frame:04d}.*")).unlink()
    finding = gate(desk, "validate", shot, expect=1)["cache_state"]
    assert (finding["measured"], "frame 1 of its config is missing" in finding["cause"]) == (3, True)


def test_a_source_outside_its_domain_leaves_it_empty(desk, tmp_path):
    do(desk, "smokeless", shot := tmp_path / "shot.blend")
    assert "no smoke or fire on any frame" in gate(desk, "validate", shot, "--strict", expect=1)["empty"]["cause"]
