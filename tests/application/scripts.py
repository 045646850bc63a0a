"""What an artist does in the window. These run inside the application; see `hands.py`."""

import os
import signal
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import bpy
from hands import addon, find, open_tab, pause, photograph, press, tap, until, view, window, write
from mathutils import Vector

state = addon("operators.state").state
shown = addon("operators.last_report").shown


def arrive():
    preferences = bpy.context.preferences  # the window is drawn without a GPU
    preferences.system.viewport_aa, preferences.view.smooth_view, preferences.view.show_tooltips = "OFF", 0, False
    yield from open_tab()
    space = view().spaces.active
    space.shading.color_type, space.overlay.show_relationship_lines = "MATERIAL", False
    space.region_3d.view_rotation = (0.76, 0.63, 0.1, 0.12)
    space.region_3d.view_location, space.region_3d.view_distance = (0.9, 0, 1), 6


def idle():
    yield from until(lambda: not state.work)


def workers():
    children = Path(f"/proc/{os.getpid()}/task/{os.getpid()}/children").read_text().split()
    return [child for child in children if Path(f"/proc/{child}/comm").read_text().startswith("blender")]


@contextmanager
def worker_paused():
    """So that the work cannot end before a slow window has caught up."""
    worker = int(workers()[0])
    os.kill(worker, signal.SIGSTOP)
    yield
    with suppress(ProcessLookupError):
        os.kill(worker, signal.SIGCONT)


def leftovers():
    return list(Path(bpy.data.filepath).parent.rglob(".*"))


def first_commit():
    """On the demo's scene: press the button, see a refusal, click it, repair, undo, commit, cancel."""
    yield from arrive()
    store = addon("production.store.store").Store.beside(Path(bpy.data.filepath))
    yield from early_refusal()
    yield from press("stagecheck.commit")
    yield from idle()
    assert [each.subject for each in shown().findings if each.status == "refused"] == ["Rod", "Waist"]
    assert store.head() is None

    distance = view().spaces.active.region_3d.view_distance
    yield from press("show_finding", "Waist")
    yield from until(lambda: shown().chosen)
    assert bpy.context.scene.frame_current == shown().chosen.frame == 2
    assert [each.name for each in bpy.context.view_layer.objects.selected] == ["Waist"]
    assert view().spaces.active.region_3d.view_distance < distance
    yield from photograph("refusal")
    yield from tap("RIGHT_ARROW")
    assert bpy.context.scene.frame_current == 3 and not shown().is_outdated(bpy.context.scene)

    yield from press("try_repair", "Waist", "hold")
    yield from until(lambda: state.file.offer and not state.work)
    assert state.file.offer.trial.before.measured > 3 > state.file.offer.trial.after.measured
    yield from photograph("trial", "UI")
    yield from press("apply_repair")
    yield from idle()
    assert cache_start() == 0 and shown().report.status == "passed" and not shown().is_outdated(bpy.context.scene)
    yield from tap("Z", ctrl=True)
    assert cache_start() == 1 and shown().is_outdated(bpy.context.scene)
    yield from tap("Z", ctrl=True, shift=True)
    assert cache_start() == 0

    bpy.context.window_manager.stagecheck.message = "The puppet walks on, with a held frame"
    yield from pause()
    yield from press("stagecheck.commit")
    yield from idle()
    assert store.head() == shown().report.version == "v0001"
    assert store.manifest("v0001").message.startswith("The puppet")
    assert not shown().is_outdated(bpy.context.scene)
    yield from until(lambda: (store.folder / "pictures" / "v0001" / "thumbnail.png").exists() and not workers())
    yield from interruptions(store)


def early_refusal():
    """During a slow bake, the refusal that needs no bake is shown. Esc then leaves no process and no file."""
    cloth = bpy.data.objects["Curtain"].modifiers["Cloth"].settings
    quality, cloth.quality = cloth.quality, 400
    yield from press("stagecheck.commit")
    yield from until(lambda: state.work and state.work.findings and state.work.clock.time_left())
    assert [each.check for each in state.work.findings] == ["held_frame"] and workers() and leftovers()
    yield from photograph("running", "UI")
    yield from tap("ESC")
    assert (traces := (state.work, workers(), leftovers(), shown())) == (None, [], [], None), traces
    cloth.quality = quality


def cache_start():
    return bpy.context.scene.rigidbody_world.point_cache.frame_start


def interruptions(store):
    """The button, and loading a file, each leave no process and no file."""

    def load():
        bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=False)
        yield from pause()

    for interrupt in (lambda: press("stagecheck.cancel"), load):
        yield from press("stagecheck.commit")
        yield from until(workers, then=0)
        with worker_paused():
            assert leftovers()
            yield from pause()
            yield from interrupt()
            yield from idle()
        assert not workers() and not leftovers() and store.versions() == ["v0001"]
    assert shown().report.version == "v0001" and shown().is_outdated(bpy.context.scene)


def spoiled_take():
    """On a skirt with a leg through it, unbaked: see the faces and the heat map, then find the fix."""
    yield from arrive()
    scene, space = bpy.context.scene, view().spaces.active
    space.region_3d.view_rotation, space.overlay.show_bones = (0.72, 0.55, 0.26, 0.34), False
    timeline = next(area for area in window().screen.areas if area.type == "DOPESHEET_EDITOR")
    with bpy.context.temp_override(window=window(), area=timeline, region=timeline.regions[-1]):
        bpy.ops.view2d.zoom_border(xmin=0, xmax=timeline.width // 9, ymin=0, ymax=timeline.height)
    yield from press("stagecheck.validate", across=0.7)
    yield from until(lambda: shown() and not state.work)
    for check in ("cloth_collision", "cloth_stretch"):
        yield from press("show_finding", check)
        yield from until(lambda check=check: shown().chosen and shown().chosen.check == check and not state.work)
        assert scene.frame_current == shown().chosen.frame
        space.region_3d.view_distance *= 1.5  # clear of the sidebar and the plot
        space.region_3d.view_location += space.region_3d.view_rotation @ Vector((0.2, -0.15, 0))
        yield from photograph(check)
        yield from photograph(f"{check}_timeline", part=timeline)
    assert not scene.timeline_markers
    yield from tap("LEFT_ARROW")
    yield from photograph("another_frame")

    cloth = bpy.data.objects["Skirt"].modifiers["Cloth"]
    yield from press("show_finding", "cloth_collision")
    yield from idle()
    yield from press("try_repair", "cloth_collision")
    yield from until(lambda: state.file.offer and not state.work)
    settings = state.file.offer.trial.settings
    assert settings and all(cloth.path_resolve(each.path) == each.before for each in settings)
    yield from photograph("fix", "UI")
    yield from press("apply_repair")
    yield from idle()
    assert all(abs(cloth.path_resolve(each.path) - each.after) < 1e-6 for each in settings)
    assert shown().find("cloth_collision", "Skirt").status == "passed"


def versions_and_waivers():
    """On the same scene, which has one version and whose saved file is still refused."""
    yield from arrive()
    yield from press("stagecheck.validate", across=0.7)
    yield from until(lambda: not state.work and shown().report.refusals)
    for subject in ("Rod", "Waist"):
        yield from press("show_finding", subject)
        yield from idle()
        yield from press("stagecheck.waive", subject, across=0.7)
        yield from write("Approved for the animatic")
        for _ in range(2):
            yield from tap("RET")
    assert [row.reason for row in bpy.context.scene.stagecheck.waivers] == 2 * ["Approved for the animatic"]
    bpy.context.window_manager.stagecheck.message = "As animated"
    yield from pause()
    yield from press("stagecheck.commit")
    yield from until(lambda: not state.work and shown().report.version == "v0002")

    yield from alone("STAGECHECK_PT_limits")
    yield from photograph("limits", "UI")
    yield from restore_and_open()


def restore_and_open():
    yield from alone("STAGECHECK_PT_versions")
    yield from thumbnail_moves_no_button()
    yield from press("unfold_version", "v0001")
    yield from press("stagecheck.restore", "v0001", across=0.7)
    yield from tap("RET")
    yield from until(lambda: shown() and shown().report.details.get("restored") and cache_start() == 0)
    assert sorted(each.name for each in Path(bpy.data.filepath).parent.glob("*.blend")) == [
        *("demo.backup1.blend", "demo.backup2.blend", "demo.blend")
    ]
    yield from press("open_version", "v0002", across=0.7)
    yield from until(lambda: "v0002" in bpy.data.filepath)


def thumbnail_moves_no_button():
    picture = Path(bpy.data.filepath).with_suffix(".versions") / "pictures" / "v0002" / "thumbnail.png"
    yield from until(lambda: picture.exists() and not state.file.thumbnailing)
    with_picture = yield from find("unfold_version", "v0001")
    picture.unlink()
    view().tag_redraw()
    yield from pause(5)
    assert (yield from find("unfold_version", "v0001")) == with_picture


def panels(kind=bpy.types.Panel):
    return [each for each in kind.__subclasses__() if getattr(each, "bl_category", "") == "Stagecheck"]


def alone(name):
    """Show one panel with its sub-panels, unfolded. Blender remembers folds by id, so each gets a new one."""
    for panel in reversed(panels()):
        if panel.is_registered:
            bpy.utils.unregister_class(panel)
    for panel in panels():
        parent = getattr(panel, "bl_parent_id", "").removesuffix("_alone")
        if name in (panel.__name__, parent):
            panel.bl_idname, panel.bl_options = f"{panel.__name__}_alone", set()
            if not parent:  # also where the scene has no use for it
                panel.poll = classmethod(lambda cls, context: True)
            if parent:
                panel.bl_parent_id = f"{parent}_alone"
            bpy.utils.register_class(panel)
    view().tag_redraw()
    yield from pause(5)
    yield from open_tab()


def crowd():
    """Every panel is drawn, and a report of 500 findings with long names can be paged through."""
    yield from arrive()
    findings, sample = [], shown().report.findings[-1]
    for number in range(500):
        name = (
            "Marionette_Hero_LeftForearm_SecondaryFastening_Constraint",
            "人形劇の主人公の左前腕の関節と糸の留め具",
        )[number % 2]
        name, status = f"{name}.{number:03d}", ("refused", "passed", "passed", "passed", "not_measured")[number % 5]
        gap = 4.25 if status == "refused" else 1.5
        cause = f"{name} opens {gap} mm at frame 1234 (limit 3.000 mm). Its control Rod moves at 1.43 m/s there."
        words = {"check": "joint_gap", "subject": name, "cause": cause, "fix": "Slow Rod on frames 1230-1240."}
        figures = {"frame": 1234, "measured": gap, "limit": 3.0, "details": {"control_speed_m_s": 1.43}}
        findings.append(replace(sample, status=status, repair="rebake", unit="mm", **words, **figures))
        addon("scene.settings.gate").set_limit(bpy.context.scene, "joint_gap", 3, name)
    addon("operators.last_report").keep(replace(shown().report, findings=tuple(findings), version=None))
    view().tag_redraw()
    yield from pause()
    yield from press("turn_page", "page=9", across=0.83)
    yield from press("show_finding", ".455")
    yield from idle()
    yield from photograph("crowd", "UI")
    yield from press("stagecheck.set_limit", ".455")
    yield from photograph("dialog")
    yield from tap("ESC")
    yield from every_panel()


def every_panel():
    for name in [each.__name__ for each in panels() if not hasattr(each, "bl_parent_id")]:
        yield from alone(name)
        yield from photograph(name, "UI")
