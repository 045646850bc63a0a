"""What an artist does with versions in the window. See `hands.py`."""

from pathlib import Path

import bpy
from hands import addon, pause, photograph, press, tap, until, view, window, write
from scripts import alone, arrive, idle, shown, state


def skirt():
    return bpy.data.objects["Skirt"].modifiers["Cloth"]


def takes():
    """On a sound, unbaked skirt: commit, load the bake, store two takes, accept one, go back, and export."""
    yield from arrive()
    space, shot = view().spaces.active, Path(bpy.data.filepath)
    space.region_3d.view_rotation, space.overlay.show_bones = (0.72, 0.55, 0.26, 0.34), False
    space.region_3d.view_location, space.region_3d.view_distance = (0.25, 0, 0.8), 2.6
    space.overlay.show_extras, addon("operators.preferences").preferences().author = False, "Cloth FX"
    store = addon("production.store.store").Store.beside(shot)
    yield from commit("The skirt, as it hangs", "stagecheck.commit")
    assert store.head() == "v0001" and not skirt().point_cache.is_baked

    yield from press("stagecheck.load_bake")
    yield from until(lambda: skirt().point_cache.is_baked and not state.work)
    assert not shown().lacks_bake and not shown().is_outdated(bpy.context.scene)
    yield from tap("Z", ctrl=True)
    assert not skirt().point_cache.is_baked

    skirt().settings.quality, skirt().settings.bending_stiffness = 8, 40
    yield from commit("Stiffer", "stagecheck.commit", "take=True")
    assert shown().report.version == "v0002" and store.head() == "v0001"
    yield from until(lambda: (store.folder / "pictures" / "v0002" / "thumbnail.png").exists())
    yield from photograph("sidebar", "UI")

    yield from alone("STAGECHECK_PT_versions")
    yield from compare()
    yield from press("stagecheck.accept", "v0002")
    yield from until(lambda: store.head() == "v0002" and not state.work)
    yield from press("unfold_version", "v0001")
    yield from press("stagecheck.accept", "v0001")
    yield from until(lambda: store.head() == "v0001" and not state.work)
    yield from press("stagecheck.remark", "approval", across=0.5)
    yield from write("Softer reads better")
    for _ in range(2):
        yield from tap("RET")
    yield from until(lambda: (store.folder / "pictures" / "v0001" / "thumbnail.png").exists())
    yield from photograph("versions", "UI")
    yield from export(shot.with_name("skirt-v0001.abc"))


def commit(message, *button):
    bpy.context.window_manager.stagecheck.message = message
    yield from pause()
    yield from press(*button)
    yield from idle()


def compare():
    yield from press("stagecheck.diff")
    yield from until(lambda: state.file.comparison and not state.work)
    (sentence,) = state.file.comparison.sentences["Settings and Keys"]
    assert sentence.startswith("Skirt: ") and "quality 6 to 8" in sentence, sentence
    bpy.ops.stagecheck.load_bake(version="v0001")
    bpy.context.scene.frame_set(15)
    yield from photograph("no_ghost")
    yield from press("stagecheck.ghost", "v0002", across=0.7)
    yield from until(lambda: state.file.ghost and not state.work)
    yield from photograph("ghost")
    yield from press("close_diff", across=0.81)
    yield from press("hide_ghost", across=0.81)


def export(expected):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from press("stagecheck.export", across=0.7)

    def browser():
        return next((area for area in window().screen.areas if area.type == "FILE_BROWSER"), None)

    yield from until(browser, then=10)
    assert browser().spaces.active.params.filename == expected.name
    yield from tap("RET", browser().x + browser().width // 2, browser().y + browser().height // 2)
    assert state.work.title == "Export"
    yield from idle()
