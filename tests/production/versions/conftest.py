import shutil
import wave

import bpy
import pytest
import stages

import stagecheck


def picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = bpy.data.images.new("Made", 4, 4)
    image.save(filepath=str(path))
    bpy.data.images.remove(image)
    return path


def painted(owner, path, source="FILE"):
    material = bpy.data.materials.new(path.stem)
    if not material.node_tree:
        material.use_nodes = True
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = bpy.data.images.load(str(path))
    node.image.source = source
    owner.data.materials.append(material)
    return node.image


def link(library, name):
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0]


def build_assets(assets):
    """A library that links another, whose texture has an absolute path and the same name as the shot's own."""
    stages.new_scene()
    painted(stages.block("Vase"), picture(assets / "maps" / "wood.png"))
    bpy.data.libraries.write(str(assets / "vase.blend"), {bpy.data.objects["Vase"]}, path_remap="ABSOLUTE")
    stages.new_scene()
    stages.block("Table").parent = link(assets / "vase.blend", "Vase")
    stages.save(assets / "set.blend")


def build_shot(root):
    shot = stages.baked_curtain(root / "projekt é" / "shot.blend")
    painted(bpy.data.objects["Curtain"], picture(shot.parent / "maps" / "wood.png")).filepath = "//maps/wood.png"
    frames = [picture(shot.parent / "film" / f"flame.{number:03d}.png") for number in (1, 2, 3)]
    painted(stages.block("Screen", (5, 0, 0)), frames[0], "SEQUENCE")
    link(root / "assets" / "set.blend", "Table")
    with wave.open(str(root / "assets" / "bell.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(1600))
    stages.add("Bell", bpy.data.speakers.new("Bell")).data.sound = bpy.data.sounds.load(str(root / "assets/bell.wav"))
    bpy.ops.file.make_paths_relative()
    return stages.save(shot)


@pytest.fixture(scope="session")
def two_versions(tmp_path_factory):
    """v0001 draws its curtain by 0.6 m. v0002, which is the working file too, draws it by 0.2 m under a new limit."""
    root = tmp_path_factory.mktemp("versions") / "studio"
    build_assets(root / "assets")
    shot = build_shot(root)
    assert stagecheck.commit(shot, "Wide").version == "v0001"
    stagecheck.register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(shot))
        stagecheck.set_limit(bpy.context.scene, "cloth_carrier", 1.5, "Curtain")
        bpy.ops.ptcache.free_bake_all()
        stages.draw(bpy.data.objects["Curtain"], 12, 22, metres=0.2)
        stages.bake_by_hand()
        stages.save(shot)
    finally:
        stagecheck.unregister()
    assert stagecheck.commit(shot, "Narrow").version == "v0002"
    return shot


@pytest.fixture
def shot(two_versions, tmp_path):
    """A copy of the whole studio, to change."""
    shutil.copytree(two_versions.parents[1], tmp_path / "studio")
    return tmp_path / "studio" / two_versions.parent.name / two_versions.name
