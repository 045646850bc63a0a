"""The files that a scene writes by itself when it is rendered, beside the picture that was asked for."""

import bpy


def mute_own_outputs() -> None:
    """Only for a worker: it is not undone. The picture stays as it was, compositing included."""
    # Before 5.0 a scene's compositor is not among the node groups. Any scene may be rendered, as another's layer.
    for tree in (*bpy.data.node_groups, *(getattr(scene, "node_tree", None) for scene in bpy.data.scenes)):
        for node in tree.nodes if tree else ():
            if node.type == "OUTPUT_FILE":
                node.mute = True
    for scene in bpy.data.scenes:
        for name in ("use_render_cache", "use_auto_generate_texture_cache"):  # each is in only some versions
            if getattr(scene.render, name, False):
                setattr(scene.render, name, False)
