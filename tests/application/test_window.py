import json
import shutil

import garments
import numpy as np
import pytest
import stages
from casting import drawings

from stagecheck.theatre import demo
from stagecheck.theatre.messages import BuildDemo


@pytest.mark.timeout(3000)
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not on PATH")
def test_an_artist_gets_from_a_refusal_to_a_version_with_the_mouse(desk, tmp_path):
    shot = tmp_path / "demo.blend"
    demo.build(BuildDemo(shot))

    desk.perform("first_commit", shot)
    viewport = np.load(desk.folder / "refusal.npy")[:, :-300].astype(int)
    red, green = (np.abs(viewport - colour).max(axis=-1) < 12 for colour in ((255, 51, 38), (64, 217, 89)))
    assert red[-200:].sum() > 200, "the plot of the refused joint"
    assert red[:-200].sum() > 40 and green[:-200].sum() > 40, "the refused joint, and those that hold"

    desk.perform("versions_and_waivers", shot)
    desk.perform("crowd", shot)


@pytest.mark.timeout(3000)
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not on PATH")
def test_an_artist_sees_a_spoiled_take_on_the_mesh_and_finds_its_fix(desk, tmp_path):
    desk.perform("spoiled_take", garments.kicked(tmp_path / "skirt.blend"))

    def pixels(photograph, channel):
        """Of the mesh, clear of the sidebar and the legend: those in which red, or blue, is far the strongest."""
        colours = np.load(desk.folder / f"{photograph}.npy")[100:-280, 60:-300].astype(int)
        return (colours[..., channel] - colours[..., 1] > 60).sum()

    assert pixels("cloth_collision", 0) > pixels("another_frame", 0) + 200, "the faces that the leg crosses"
    assert pixels("cloth_stretch", 2) > pixels("another_frame", 2) + 5000, "the heat map, where the skirt is at rest"
    timeline = np.load(desk.folder / "cloth_collision_timeline.npy").astype(int)
    assert (np.abs(timeline - (255, 51, 38)).max(axis=-1) < 12).sum() > 100, "the refused frames"


@pytest.mark.timeout(3000)
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not on PATH")
def test_an_artist_drags_a_landmark_on_the_drawing(desk, tmp_path):
    drawings.porter().save(tmp_path / "porter.png")
    garments.walker(frames=2, around=8, down=4)
    desk.perform("landmarks", stages.save(tmp_path / "shot.blend"), module="casting_by_hand")

    placed = json.loads((tmp_path / "cast" / "porter.landmarks.json").read_bytes())["points"]
    assert list(placed) == ["left_knee"]
    coat = np.abs(np.load(desk.folder / "landmarks.npy").astype(int) - (0x3F, 0x8F, 0x6B)).max(axis=-1) < 6
    assert coat.sum() > 5000, "the drawing, in its own colours"


@pytest.mark.timeout(3000)
@pytest.mark.skipif(not shutil.which("Xvfb"), reason="Xvfb is not on PATH")
def test_an_artist_loads_the_bake_stores_a_take_goes_back_and_exports(desk, tmp_path):
    garments.walker(frames=10, around=24, down=10)
    desk.perform("takes", stages.save(tmp_path / "skirt.blend"), module="handing_on")

    without, with_ghost = (
        np.load(desk.folder / f"{name}.npy")[100:, 60:-300].astype(int) for name in ("no_ghost", "ghost")
    )
    assert ((with_ghost - without)[..., 2] - (with_ghost - without)[..., 0] > 25).sum() > 2000, "the ghost is blue"
    assert "Softer reads better" in (tmp_path / "skirt.versions" / "notes" / "v0001.json").read_text()
    if not (output := tmp_path / "skirt-v0001.abc").exists():  # as with Debian's Blender
        refusal = desk.blender("--command", "stagecheck", "export", tmp_path / "skirt.blend", "-o", output, expect=2)
        assert "This Blender was built without Alembic" in refusal.stderr
        pytest.skip("All passed, but this application has no Alembic to export with")
    receipt = json.loads(output.with_name(f"{output.name}.receipt.json").read_bytes())
    assert receipt["version"] == "v0001" and receipt["largest_distance_mm"] < 0.1
