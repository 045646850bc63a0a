import numpy as np
import pytest
import stages

from stagecheck import Check, Finding, Report, finish, register_check, unregister_check
from stagecheck.checks.faces import Faces
from stagecheck.production.gate.jobs import record_exposed
from stagecheck.production.reports.coloured_faces import MOST_TRIANGLES, faces_of, packed_faces

FAULT = Finding("painted", "warning", "Sheet", frame=1)


@pytest.fixture
def carried(tmp_path):
    """Gives a check's faces as the viewport gets them."""
    recording = finish(record_exposed(stages.new_scene(2), ["objects"], tmp_path, "live", tmp_path))

    def carry(faces):
        register_check(check := Check("painted", "Painted", (), faces=lambda recording, finding: faces))
        try:
            return faces_of(Report((FAULT,), attachments=packed_faces(Report((FAULT,)), recording)), FAULT)
        finally:
            unregister_check(check)

    return carry


def test_faces_arrive_as_they_were_judged_without_those_that_are_nowhere(carried):
    triangles = np.random.default_rng(1).random((5, 3, 3), np.float32)
    triangles[0, 1, 2] = np.nan
    faces = carried(Faces(triangles))
    assert faces.heat is None and np.array_equal(faces.triangles, triangles[1:])
    assert carried(None) is None


def test_of_a_large_mesh_the_hottest_faces_arrive(carried):
    heat = np.repeat(np.random.default_rng(1).random((200_000, 1), np.float32), 3, axis=1)
    triangles = np.repeat(heat[..., None], 3, axis=2)
    faces = carried(Faces(triangles, heat))
    assert np.array_equal(np.sort(faces.heat[:, 0]), np.sort(heat[:, 0])[-MOST_TRIANGLES:])
    assert np.array_equal(faces.triangles[..., 0], faces.heat)
    assert len(carried(Faces(triangles)).triangles) == MOST_TRIANGLES
