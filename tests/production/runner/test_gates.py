import bpy
import numpy as np
import pytest
import soundfile

from stagecheck import BadInput
from stagecheck.production.runner import Gate, Step
from stagecheck.scene import image_files, mesh_files

pytestmark = pytest.mark.windows


def deliver(name, gate):
    return Step("deliver", builtin="copy", inputs=(name,), outputs=(f"out/{name}",), gates=(gate,))


def test_a_mesh_is_judged_by_a_fresh_import(shop, scene):
    bpy.ops.mesh.primitive_cube_add(size=2)
    bpy.ops.export_scene.gltf(filepath=str(shop.folder / "cube.glb"))
    gate = Gate("mesh", minimum={"height": 1.99, "bones": 1}, maximum={"triangles": 12, "open_edges": 0})
    assert shop.run(deliver("cube.glb", gate)) == ["refused"]
    assert {each.unit: (each.measured, each.status) for each in shop.report.findings if each.unit} == {
        "height": (2, "passed"),
        "bones": (0, "refused"),
        "triangles": (12, "passed"),
        "open_edges": (0, "passed"),
    }
    (shop.folder / "cube.glb").write_bytes((shop.folder / "cube.glb").read_bytes()[:-40])
    with pytest.raises(BadInput, match="does not import"):
        mesh_files.figures(shop.folder / "cube.glb")


def test_a_picture_must_decode_whole(shop, scene):
    picture = np.random.default_rng(0).integers(0, 256, (20, 30, 4)).astype(np.float32) / 255
    path = shop.folder / "a.png"
    image_files.write(path, picture)
    np.testing.assert_allclose(image_files.read(path), picture, atol=1e-6)
    assert shop.run(deliver("a.png", Gate("image", minimum={"width": 30, "contrast": 0.1}))) == ["ran"]
    for content, words in ((path.read_bytes()[:1200], "truncated"), (b"words", "not a picture")):
        path.write_bytes(content)
        with pytest.raises(BadInput, match=words):
            image_files.read(path)


def test_a_sound_is_decoded_and_timed(shop):
    step = deliver("a.wav", Gate("sound", minimum={"seconds": 1}, maximum={"peak": 1}))
    for samples, status in ((np.full(8000, 0.5), "ran"), (np.zeros(7000), "refused"), ([np.nan] * 8000, "refused")):
        soundfile.write(shop.folder / "a.wav", samples, 8000, "FLOAT")
        assert shop.run(step) == [status]
    shop.write("a.wav", "words")
    assert shop.run(step) == ["refused"]


@pytest.mark.parametrize(("faces", "status"), [("9", "ran"), ("11", "refused"), ("NaN", "refused"), ('"9"', "refused")])
def test_figures_in_json_are_held_to_limits(shop, faces, status):
    shop.write("a.json", '{"mesh": {"faces": ' + faces + "}}")
    assert shop.run(deliver("a.json", Gate("json", maximum={"mesh.faces": 10}))) == [status]
