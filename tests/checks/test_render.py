"""What a renderer receives, against the viewport: each fault, and the sound scene next to it."""

import tempfile
from pathlib import Path

import bmesh
import bpy
import cache_kinds
import pytest
from renders import bake, cloth, follower, modifier, nodes, sheet, shift, sinking, splitting, subdivision
from stages import add, block, body, hashes, joint, mesh, new_scene, save

from stagecheck import finish
from stagecheck.checks.catalogue import judge, needed_tracks
from stagecheck.core.limits import Limits
from stagecheck.production.gate.jobs import record_exposed

CHECKS = ["render_settings", "render_jump", "render_blur", "render_deformer"]


@pytest.fixture(autouse=True)
def stage():
    scene = new_scene(12)
    scene.render.engine = "CYCLES"
    return scene


@pytest.fixture
def faults(tmp_path):
    """Bakes and reopens the scene. Gives what did not pass as "check status subject", with its cause."""

    def found():
        path = bake(tmp_path / "shot.blend")
        bpy.ops.wm.open_mainfile(filepath=str(path))
        before, names = hashes(tmp_path), (bpy.data.objects.keys(), bpy.data.node_groups.keys())
        with tempfile.TemporaryDirectory() as work:
            replay = finish(record_exposed(bpy.context.scene, needed_tracks(CHECKS), Path(work), "reopened", tmp_path))
            findings = judge(replay, Limits(), CHECKS)
        assert (hashes(tmp_path), (bpy.data.objects.keys(), bpy.data.node_groups.keys())) == (before, names)
        assert {"render_settings", "render_jump"} <= {each.check for each in findings}
        return {f"{it.check} {it.status} {it.subject}": it.cause for it in findings if it.status != "passed"}

    return found


def sparks(render_type="OBJECT"):
    made = modifier(sheet("Sparks"), "PARTICLE_SYSTEM")
    settings = made.particle_system.settings
    settings.count, settings.frame_start, settings.frame_end, settings.lifetime = 30, 3, 10, 5
    settings.render_type, settings.instance_object = render_type, block("Bead", (0, 0, 50))
    return made


@pytest.mark.parametrize("cuts", [1, 6])
@pytest.mark.parametrize("levels", [(0, 3), (1, 2), (2, 0)])
def test_more_subdivision_and_a_thickness_are_no_difference(faults, cuts, levels):
    flap = sheet("Flap", cuts)
    cloth(flap)
    subdivision(flap, *levels)
    modifier(flap, "SOLIDIFY", show_viewport=False)
    assert not faults()


def test_of_two_modifiers_that_differ_the_one_that_mangles_is_named(faults):
    flap = sheet("Flap")
    cloth(flap)
    subdivision(flap, 1, 2)
    shift(flap, 0.5, show_viewport=False)
    [(verdict, cause)] = faults().items()
    assert verdict == "render_settings refused Flap"
    assert "Displace is on only in renders" in cause
    assert "Subsurf" not in cause


@pytest.mark.parametrize("levels", [1, 2])
def test_follower_of_a_proxy_with_other_levels_is_refused(faults, levels):
    proxy = sheet("Proxy")
    cloth(proxy)
    subdivision(proxy, 1, levels, "SIMPLE")
    follower(proxy)
    found = faults()
    assert [*found] == ["render_settings refused Gown"] * (levels - 1)
    assert levels == 1 or "Proxy's modifier Subsurf has levels 1" in found["render_settings refused Gown"]


@pytest.mark.parametrize("way", ["surface", "parent", "nodes", "instance"])
@pytest.mark.parametrize("renders", [True, False])
def test_whatever_follows_a_proxy_that_is_off_for_renders_is_frozen(faults, way, renders):
    proxy = sheet("Proxy")
    cloth(proxy).show_render, proxy.hide_render = renders, True

    def reading(tree):
        info, wrap, unused = (
            tree.nodes.new(f"GeometryNode{it}") for it in ("ObjectInfo", "GeometryToInstance", "Transform")
        )
        info.inputs["Object"].default_value = proxy
        tree.links.new(info.outputs["Geometry"], wrap.inputs[0])
        return unused.inputs[0], wrap.outputs[0] if way == "instance" else info.outputs["Geometry"]

    gown = follower(proxy) if way == "surface" else block("Gown")
    if way == "parent":
        gown.parent, gown.parent_type = proxy, "VERTEX"
    elif way != "surface":
        nodes(gown, reading)
    found = faults()
    assert [*found] == ([] if renders else ["render_settings refused Gown", "render_settings warning Proxy"])
    assert all("Proxy's modifier Cloth is on only in the viewport" in cause for cause in found.values())
    assert renders or "frozen" in found["render_settings refused Gown"]


def test_follower_that_moves_only_in_the_render_warns(faults):
    proxy = sheet("Proxy")
    cloth(proxy)
    follower(proxy).modifiers[0].show_viewport = False
    assert [*faults()] == ["render_settings warning Gown"]


@pytest.mark.parametrize("kind", ["cloth", "paint", "nodes"])
@pytest.mark.parametrize("way", ["alike", "levels", "simplify", "is viewport"])
def test_render_that_feeds_a_simulation_other_points_is_named(faults, stage, kind, way):
    flap = sheet("Flap", 3)
    if way == "is viewport":
        nodes(flap, splitting(0, 1))
    else:
        subdivision(flap, 1, 2 if way == "levels" else 1, "SIMPLE")
        stage.render.use_simplify, stage.render.simplify_subdivision = way == "simplify", 0
    if kind == "paint":
        canvas = modifier(flap, "DYNAMIC_PAINT")
        bpy.ops.dpaint.type_toggle(type="CANVAS")
        canvas.canvas_settings.canvas_surfaces[0].frame_end = stage.frame_end
    else:
        cloth(flap) if kind == "cloth" else nodes(flap, sinking)
    found = faults()
    assert [*found] == [f"render_settings {'warning' if kind == 'nodes' else 'refused'} Flap"] * (way != "alike")
    assert all("a render feeds it" in cause and "Flap's modifier" in cause for cause in found.values())


def test_render_that_feeds_a_soft_body_moved_points_is_refused(faults, stage):
    jelly = block("Jelly")
    shift(jelly, show_viewport=False)
    modifier(jelly, "SOFT_BODY").point_cache.frame_end = stage.frame_end
    assert "feeds Jelly points up to 1000.0 mm" in faults()["render_settings refused Jelly"]


@pytest.mark.parametrize("is_before", [True, False])
def test_is_viewport_in_a_simulation_s_own_tree_warns_only_before_the_zone(faults, is_before):
    nodes(sheet("Flap"), *(splitting(0, 1), sinking)[:: 1 if is_before else -1])
    assert [*faults()] == ["render_settings warning Flap"] * is_before


@pytest.mark.parametrize("way", ["drawn", "by another", "halo", "off", "hidden"])
def test_particles_that_are_not_drawn_warn(faults, way):
    emitter = sparks("HALO" if way in ("halo", "by another") else "OBJECT")
    emitter.show_render, emitter.id_data.hide_render = way != "off", way == "hidden"
    emitter.particle_system.settings.display_percentage = 50
    if way == "by another":
        modifier(block("Swarm"), "PARTICLE_INSTANCE", object=emitter.id_data, show_dead=False, show_unborn=False)
    found = faults()
    assert [*found] == ["render_settings warning Sparks"] * (way not in ("drawn", "by another")), found


def test_cloth_with_no_face_warns(faults):
    rope = add("Rope", mesh(bmesh.ops.create_circle, segments=8, radius=1))
    cloth(rope)
    assert "no face" in faults()["render_settings warning Rope"]


def test_every_kind_is_silent_when_sound_even_with_motion_blur(faults, stage, tmp_path):
    for build in ("soft_body", "hair", "dynamic_paint", "node_simulation", "mesh_cache"):
        getattr(cache_kinds, build)(tmp_path)
    bpy.data.objects["Scalp"].particle_systems[0].settings.display_percentage = 50
    sparks()
    crate = body("Crate", (0, 0, 3))
    block("Label").parent = crate
    stage.render.use_motion_blur = True
    assert not faults()


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="The dynamics assets came with Blender 5.2")
@pytest.mark.parametrize("levels", [1, 2])
def test_dynamics_assets_are_silent_unless_a_render_feeds_them_otherwise(faults, levels):
    cache_kinds.node_hair()
    drape = bpy.data.objects[cache_kinds.node_cloth()]
    subdivision(drape, 1, levels, "SIMPLE")
    drape.modifiers.move(2, 0)
    assert [*faults()] == ["render_settings warning Drape"] * (levels - 1)


@pytest.mark.parametrize("kind", ["SURFACE_DEFORM", "MESH_DEFORM"])
@pytest.mark.parametrize("binding", ["good", "none", "outdated"])
def test_deformer_that_does_nothing_is_refused(faults, kind, binding):
    cage = block("Cage", size=2)
    gown = block("Gown", size=1)
    deform = modifier(gown, kind, **{"target": cage} if kind == "SURFACE_DEFORM" else {"object": cage, "precision": 2})
    if binding != "none":
        getattr(bpy.ops.object, f"{kind.lower().replace('_', '')}_bind")(modifier=deform.name)
        bpy.context.view_layer.update()
    if binding == "outdated":
        gown.data.vertices.add(1)
    cloth(cage)
    found = faults()
    assert [*found] == ["render_deformer refused Gown"] * (binding != "good")
    assert all(("not bound" in cause) == (binding == "none") for cause in found.values())


@pytest.mark.parametrize(("start", "is_jointed"), [(-10, True), (-10, False), (0, True), (0, False)])
def test_only_jointed_bodies_that_start_before_frame_0_differ_after_a_jump(faults, stage, tmp_path, start, is_jointed):
    crate, differs = body("Crate"), start < 0 and is_jointed
    if is_jointed:
        joint("Strap", "FIXED", crate, body("Lid", (0, 0, 1)), (0, 0, 0.5))
    stage.rigidbody_world.point_cache.frame_start = start
    assert [*faults()] == ["render_jump refused Crate", "render_jump refused Lid"] * differs
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    for frame in range(start, 5):
        bpy.context.scene.frame_set(frame)
    in_order = bpy.data.objects["Crate"].matrix_world.translation.z
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.context.scene.frame_set(4)
    assert (abs(bpy.data.objects["Crate"].matrix_world.translation.z - in_order) > 0.01) == differs


def test_linked_cloth_with_no_bake_differs_after_a_jump(faults, tmp_path):
    cloth(sheet("Flap"))
    library = save(tmp_path / "library.blend")
    scene = new_scene(12)
    with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
        wanted.objects = ["Flap"]
    scene.collection.objects.link(wanted.objects[0])
    assert [each.split(" [")[0] for each in faults()] == ["render_jump refused Flap"]


@pytest.mark.parametrize(
    ("start", "position", "smears"), [(1, "CENTER", True), (1, "START", False), (22, "END", False)]
)
def test_shutter_that_opens_on_the_missing_frame_0_is_refused(faults, stage, start, position, smears):
    stage.frame_start, stage.frame_end = start, start + 5
    stage.render.use_motion_blur, stage.render.motion_blur_position = True, position
    cloth(sheet("Flap")).point_cache.frame_start = start - 21
    found = faults()
    assert [*found] == ["render_blur refused Flap"] * smears
    assert all("between frames 0.75 and 1" in cause for cause in found.values())
