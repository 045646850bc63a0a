import bpy
from stages import block, judged, new_scene, save

import stagecheck


def textured(path, used=True):
    image = bpy.data.images.new("Poster", 2, 2)
    image.save(filepath=str(path))
    image.source, image.filepath = "FILE", f"//{path.name}"
    if used:
        texture = bpy.data.textures.new("Poster", "IMAGE")
        texture.image = image
        block("Wall").modifiers.new("Relief", "DISPLACE").texture = texture
    return image


def test_missing_texture_is_refused_only_if_the_scene_uses_it(tmp_path):
    new_scene()
    save(tmp_path / "shot.blend")
    textured(tmp_path / "poster.png")
    assert judged("missing_file")["Poster"].status == "passed"
    (tmp_path / "poster.png").unlink()
    assert judged("missing_file")["Poster"].status == "refused"
    bpy.data.objects.remove(bpy.data.objects["Wall"])
    assert judged("missing_file")["Poster"].status == "warning"


def test_tiles_sequences_and_windows_separators_are_found(tmp_path):
    new_scene()
    save(tmp_path / "shot.blend")
    image = textured(tmp_path / "poster.1001.png")
    for image.source, image.filepath_raw in (
        ("TILED", "//poster.<UDIM>.png"),
        ("SEQUENCE", "//poster.0001.png"),
        ("FILE", "//textures\\..\\poster.1001.png"),
    ):
        assert judged("missing_file")["Poster"].status == "passed"


def test_place_that_is_not_a_number_is_refused():
    new_scene()
    prop = block("Prop")
    assert judged("finite")["Scene"].status == "passed"
    prop.data.vertices[0].co.x = 1e38
    prop.driver_add("scale", 0).driver.expression = "1 if frame < 7 else 100"
    finding = judged("finite")["Prop"]
    assert (finding.status, finding.frame) == ("refused", 7)


def test_deleted_library_is_a_missing_file(tmp_path):
    new_scene(2)
    library = save(tmp_path / "cameras.blend")
    scene = new_scene(2)
    with bpy.data.libraries.load(str(library), link=True) as (_, taken):
        taken.objects = ["Camera"]
    scene.collection.objects.link(taken.objects[0])
    scene.camera = taken.objects[0]
    shot = save(tmp_path / "shot.blend")
    library.unlink()
    assert [(each.check, each.subject) for each in stagecheck.validate(shot).refusals] == [
        ("missing_file", "cameras.blend")
    ]
