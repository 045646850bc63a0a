import shutil

import numpy as np
import pytest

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
