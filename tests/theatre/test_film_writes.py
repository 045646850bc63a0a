"""Whatever a scene writes when it is rendered, filming it leaves its version alone."""

import bpy

import stagecheck
from stagecheck import finish
from stagecheck.core.files import files_under, sha256
from stagecheck.theatre.film.steps import Filming, record_film


def compositor(scene):
    if hasattr(scene, "compositing_node_group"):
        scene.compositing_node_group = tree = bpy.data.node_groups.new("Compositor", "CompositorNodeTree")
        tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
        return tree, tree.nodes.new("NodeGroupOutput")
    scene.use_nodes = True
    return scene.node_tree, scene.node_tree.nodes["Composite"]


def add_file_output(tree, picture, folder):
    node = tree.nodes.new("CompositorNodeOutputFile")
    if hasattr(node, "directory"):
        node.directory = folder
        node.file_output_items.new("RGBA", "Image")
    else:
        node.base_path = folder
    tree.links.new(picture, node.inputs[0])


def test_file_outputs_and_another_scenes_cloth_write_nothing(scene, tmp_path):
    other = bpy.data.scenes.new("Backdrop")
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2)
    other.collection.objects.link(flag := bpy.context.object)
    scene.collection.objects.unlink(flag)
    bpy.ops.object.camera_add(location=(0, 0, 5))
    other.collection.objects.link(camera := bpy.context.object)
    for each in (scene, other):
        each.camera, each.frame_end, each.render.engine = camera, 3, "CYCLES"
        each.cycles.samples, each.cycles.use_denoising = 1, False

    tree, result = compositor(scene)
    layers = tree.nodes.new("CompositorNodeRLayers")
    layers.scene = other
    tree.links.new(layers.outputs[0], result.inputs[0])
    add_file_output(tree, layers.outputs[0], "//passes/")
    group = bpy.data.node_groups.new("Writer", "CompositorNodeTree")
    group.interface.new_socket("Image", in_out="INPUT", socket_type="NodeSocketColor")
    add_file_output(group, group.nodes.new("NodeGroupInput").outputs[0], "//grouped/")
    (grouped := tree.nodes.new("CompositorNodeGroup")).node_tree = group
    tree.links.new(layers.outputs[0], grouped.inputs[0])
    (shot := tmp_path / "shot" / "shot.blend").parent.mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(shot))
    flag.modifiers.new("Cloth", "CLOTH").point_cache.use_disk_cache = True
    bpy.ops.wm.save_mainfile()
    assert stagecheck.commit(shot).version == "v0001"

    before = {name: sha256(shot.parent / name) for name in files_under(shot.parent)}
    report = finish(record_film(shot, tmp_path / "shot.mp4", Filming(size=(32, 18))))
    assert report.details["film"]
    assert {name: sha256(shot.parent / name) for name in files_under(shot.parent)} == before
