"""A good model and its good sheet are spoiled in one way each, by seeded amounts and in seeded colours."""

import colorsys

import bpy
import numpy as np
import pytest
from casting import mannequin
from mathutils import Matrix

from stagecheck.cast import meshes, proof, sheet
from stagecheck.cast.messages import Likeness
from stagecheck.core.limits import Limits
from stagecheck.scene import image_files

ROWS, TURNS = 256, (0, 90, 180)
HEAD = ("face", "hair", "eyes")


def colour(hue, value=0.6):
    return (*colorsys.hsv_to_rgb(hue % 1, 0.8, value), 1)


def transform(parts, names, matrix):
    bpy.context.view_layer.update()
    for piece in (piece for name in names for piece in parts[name]):
        piece.data.transform(matrix @ piece.matrix_world)
        piece.matrix_world = Matrix()


def scaled(x, y, z=1):
    return Matrix.Diagonal((x, y, z, 1))


def remove(parts, *names):
    for piece in (piece for name in names for piece in parts.pop(name)):
        bpy.data.objects.remove(piece)


def paint(parts, name, paint):
    for piece in parts[name]:
        piece.data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = paint


def another_head(parts, rng):
    remove(parts, *HEAD)
    mannequin.blob((0, 0, 1.65), (rng.uniform(0.2, 0.25), 0.15, 0.15), mannequin.SKIN)


SPOILS = {
    "flat": (lambda parts, rng: transform(parts, parts, scaled(1, rng.uniform(0.02, 0.15))), "least_depth"),
    "deep": (lambda parts, rng: transform(parts, parts, scaled(1, rng.uniform(4, 10))), "greatest_depth"),
    "a spike for a head": (lambda parts, rng: transform(parts, HEAD, scaled(*[rng.uniform(0.1, 0.4)] * 2)), "head"),
    "headless": (lambda parts, rng: remove(parts, *HEAD), "head"),
    "an arm gone": (lambda parts, rng: remove(parts, rng.choice(["left arm", "right arm"])), " arm"),
    "another head": (another_head, "head"),
    "back to front": (lambda parts, rng: transform(parts, parts, Matrix.Rotation(np.pi, 4, "Z")), "face"),
    "a recoloured face": (lambda parts, rng: paint(parts, "face", colour(rng.uniform(0.3, 0.8))), "face"),
    "no eyes": (lambda parts, rng: remove(parts, "eyes"), "features"),
}


@pytest.fixture(params=[1, pytest.param(2, marks=pytest.mark.slow)])
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def parts(scene, rng, tmp_path):
    """A mannequin, with its front as the drawing and its own three views as the sheet."""
    hue = rng.uniform(0.25, 0.6)
    made = mannequin.build(coat=colour(hue), pack=colour(hue), dark=colour(hue + 0.3, 0.06))
    seen = mannequin.views(TURNS, ROWS)
    image_files.write(tmp_path / "drawing.png", sheet.compose(seen[:1]))
    image_files.write(tmp_path / "sheet.png", sheet.compose(seen))
    for piece in (piece for own in made.values() for piece in own):  # a portrait rewires the materials
        tree = piece.data.materials[0].node_tree
        tree.links.new(tree.nodes["Principled BSDF"].outputs[0], tree.nodes["Material Output"].inputs[0])
    return made


def refusals(folder, name, views=None):
    job = Likeness(folder / name, folder / "drawing.png", folder / "differences.png", Limits(), views=views)
    return [f"{each.check} {each.subject}" for each in proof.likeness(job).findings if each.status != "passed"]


def test_the_good_model_and_its_sheet_pass(parts, tmp_path):
    meshes.export(tmp_path / "model.glb")
    assert refusals(tmp_path, "sheet.png") == refusals(tmp_path, "model.glb") == []
    assert refusals(tmp_path, "model.glb", tmp_path / "sheet.png") == []


@pytest.mark.parametrize("spoil", SPOILS)
def test_a_spoiled_model_is_refused_for_what_is_wrong(parts, rng, tmp_path, spoil):
    change, named = SPOILS[spoil]
    change(parts, rng)
    meshes.export(tmp_path / "model.glb")
    found = refusals(tmp_path, "model.glb")
    assert any(named in each for each in found), found


def test_a_depth_that_could_be_right_is_refused_where_the_side_view_differs(parts, tmp_path):
    transform(parts, parts, scaled(1, 0.6))
    meshes.export(tmp_path / "model.glb")
    assert refusals(tmp_path, "model.glb") == []
    assert {each.split()[0] for each in refusals(tmp_path, "model.glb", tmp_path / "sheet.png")} == {"profile"}


@pytest.mark.parametrize("spoil", ["colours swapped", "another build", "back to front"])
def test_a_sheet_of_mixed_views_is_refused(parts, tmp_path, spoil):
    own = mannequin.views(TURNS, ROWS)
    if spoil == "colours swapped":
        coat, dark = (
            parts[name][0].data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value[:]
            for name in ("trunk", "hair")
        )
        remove(parts, *parts)
        mannequin.build(coat=dark, pack=dark, dark=coat)
    elif spoil == "another build":
        transform(parts, parts, scaled(1.7, 1))
    mixed = own[::-1] if spoil == "back to front" else [own[0], *mannequin.views(TURNS[1:], ROWS)]
    image_files.write(tmp_path / "mixed.png", sheet.compose(mixed))

    found = refusals(tmp_path, "mixed.png")

    assert found and all((" at 0°" in each) == (spoil == "back to front") for each in found), found
