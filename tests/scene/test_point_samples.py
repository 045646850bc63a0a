import numpy as np
import pytest

from stagecheck.scene.probes.points import evenly


@pytest.mark.windows
@pytest.mark.parametrize(("count", "size"), [(1_100_000, 2048), (5_000_000, 2048), (60_000, 50_000)])
def test_sample_of_many_points_is_evenly_spread(count, size):
    points = np.broadcast_to(np.arange(count, dtype=np.float32)[:, None], (count, 3))
    assert evenly(points, size)[:, 0].tolist() == [step * count // size for step in range(size)]
