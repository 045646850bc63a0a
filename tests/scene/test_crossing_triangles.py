"""Crossings and their depths, against an independent judge and against shapes whose answers are known."""

import signal
import subprocess
import sys

import bmesh
import bpy
import numpy as np
import pytest
import stages
from mathutils import Matrix

from stagecheck.scene.fabric.cuts import meeting_of
from stagecheck.scene.fabric.depths import crossing_of
from stagecheck.scene.fabric.meshes import Mesh
from stagecheck.scene.fabric.patches import Patches


def sheet(cuts, height=lambda x, y: 0 * x, size=1.0):
    x, y = (each.ravel() for each in np.meshgrid(*[np.linspace(-size, size, cuts + 1)] * 2))
    first = np.arange((cuts + 1) ** 2).reshape(cuts + 1, -1)[:-1, :-1].ravel()
    triangles = np.concatenate([first[:, None] + [0, 1, cuts + 2], first[:, None] + [0, cuts + 2, cuts + 1]])
    return Mesh(np.column_stack([x, y, height(x, y)]).astype(np.float32), triangles)


def solid(create, **arguments):
    stages.new_scene()
    return Mesh.of(
        stages.add("Solid", stages.mesh(create, **arguments)).evaluated_get(bpy.context.evaluated_depsgraph_get())
    )


def depth(mesh, other, is_solid=False):
    found = crossing_of(mesh, other, *(np.ones(len(each.vertices), bool) for each in (mesh, other)), is_solid=is_solid)
    return found.depths.max() if found else 0


def test_crossing_frames_agree_with_ipctk_on_random_meshes():
    trial = "import ipctk, numpy; ipctk.is_edge_intersecting_triangle(*numpy.tri(5, 3))"
    if subprocess.run([sys.executable, "-c", trial], timeout=60).returncode == -signal.SIGILL:
        pytest.skip("This wheel of ipctk was built for instructions that this processor lacks")
    import ipctk

    def crosses(mesh):
        vertices, faces = mesh.vertices.astype(float), mesh.triangles.astype(np.int32)
        return ipctk.has_intersections(ipctk.CollisionMesh(vertices, ipctk.edges(faces), faces), vertices)

    random, answers = np.random.default_rng(16), []
    for _ in range(12):
        flat, size = sheet(int(random.integers(3, 9))), 10 ** random.uniform(-1.5, 1.5)
        drift, ripple = random.normal(size=(2, *flat.vertices.shape))
        for time in np.linspace(0.02, 1, 12):
            crumpled, low, high = (
                Mesh(((flat.vertices + shift) * size).astype(np.float32), flat.triangles)
                for shift in (0.25 * time * drift, drift * [0, 0, 0.2 * time], ripple * [0, 0, 0.1] + [0.03, 0.07, 0.4])
            )
            found = (meeting_of(crumpled, crumpled) is not None, meeting_of(low, high) is not None)
            assert found == (crosses(crumpled), crosses(Mesh.joined([low, high])))
            answers.append(found)
    assert (np.abs(np.mean(answers, axis=0) - 0.5) < 0.35).all()


@pytest.mark.parametrize(("cuts", "least"), [(1, 0.045), (9, 0.03), (120, 0.049)])
def test_a_ball_is_found_in_a_coarse_sheet_as_in_a_fine_one_and_never_deeper_than_it_is(cuts, least):
    ball = solid(bmesh.ops.create_icosphere, subdivisions=5, radius=0.3, matrix=Matrix.Translation((0.4, -0.4, -0.25)))
    assert least < depth(sheet(cuts), ball, is_solid=True) < 0.0501


@pytest.mark.parametrize("facing", [1, -1])
def test_a_dip_through_an_open_floor_is_measured_whichever_way_it_faces(facing):
    floor = sheet(1, size=3)
    dipped = sheet(60, lambda x, y: 0.02 - 0.1 * np.exp(-20 * (x * x + y * y)))
    assert depth(dipped, Mesh(floor.vertices, floor.triangles[:, ::facing])) == pytest.approx(0.08, abs=1e-4)


def test_fabric_beyond_a_thin_board_is_deep_but_fabric_that_comes_back_out_is_not():
    board = solid(bmesh.ops.create_cube, size=1, matrix=Matrix.Diagonal((5, 5, 0.01, 1)))
    assert depth(sheet(60, lambda x, y: 0.2 * x + 0.1), board, is_solid=True) == pytest.approx(0.095, abs=1e-3)
    assert depth(sheet(60, lambda x, y: 0.2 * (x - 0.2) ** 2 + 0.003), board, True) == pytest.approx(0.002, abs=1e-4)


def test_a_wide_shallow_dip_is_not_taken_for_the_right_side():
    mostly_under = sheet(40, lambda x, y: np.maximum(x - 0.5, -0.002))
    assert depth(mostly_under, sheet(1, size=3)) == pytest.approx(0.002, abs=1e-4)


@pytest.mark.parametrize("shells", [1, 2])
def test_a_layer_through_its_own_mesh_is_measured_even_if_solidified(shells):
    def bump(x, y):
        return 0.0205 - 0.06 * np.exp(-10 * (x * x + y * y))

    layers = [sheet(41, lambda x, y, at=at: 0 * x + at) for at in (0, -0.002)[:shells]]
    both = Mesh.joined([*layers, *(sheet(60, lambda x, y, at=at: bump(x, y) + at) for at in (0, 0.002)[:shells])])
    assert depth(both, both) == pytest.approx(0.04, abs=0.003)


def test_ruling_out_patches_loses_no_crossing():
    def pairs(mesh, other):
        meeting = meeting_of(mesh, other)
        return {*map(tuple, meeting.pairs.tolist())} if meeting else set()

    random, flat, floor = np.random.default_rng(16), sheet(44), sheet(3, lambda x, y: 0.1 * x - 0.05)
    layers = Mesh.joined([sheet(30), sheet(31, lambda x, y: 0 * x + 0.01)])
    found, kept = [], []
    for rest in (flat, layers):
        patches = Patches(rest.vertices, rest.triangles)
        for height in np.geomspace(0.01, 0.2, 8):
            waves = np.sin(rest.vertices @ random.normal(size=(3, 6)) * 4 + rest.vertices[:, 2:] * 30)
            vertices = (rest.vertices + height * waves @ random.normal(size=(6, 3))).astype(np.float32)
            vertices[random.integers(len(vertices))] += random.normal(size=3) * 0.1
            plain, quick = Mesh(vertices, rest.triangles), Mesh(vertices, rest.triangles, patches)
            found.append(pairs(plain, plain))
            assert pairs(quick, quick) == found[-1]
            assert pairs(quick, floor) == pairs(plain, floor)
            kept.append(len(quick.suspects(quick)) / len(rest.triangles))
    assert sum(map(bool, found)) > 8
    assert min(kept) < 0.7
