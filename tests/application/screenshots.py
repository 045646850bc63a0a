"""Take the manual's screenshots in the real window: `./dev python tests/application/screenshots.py`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy
import garments
import numpy as np
import sounds
import stages
from desk import NO_APPLICATION, ROOT, Desk, build_zip, find_application, python_of, run
from footing import walkers
from PIL import Image

import stagecheck
from stagecheck.theatre import demo
from stagecheck.theatre.messages import BuildDemo

IMAGES = ROOT / "docs" / "images"
# The photographs that stand side by side in each picture, and the height to which they are cut.
PICTURES = {
    "refusal": (["refusal"], 1000),
    "repair": (["running", "trial"], 840),
    "versions": (["sidebar", "versions"], 760),
    "ghost": (["ghost"], 800),
    "limits": (["limits"], 620),
}


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        program = find_application() or sys.exit(NO_APPLICATION)
        desk = Desk(program, folder, build_zip(folder, python_of(program)))
        desk.install()
        (shot := folder / "shot" / "demo.blend").parent.mkdir()
        demo.build(BuildDemo(shot))
        for script in ("first_commit", "versions_and_waivers"):
            desk.perform(script, shot)
        desk.perform("spoiled_take", garments.kicked(folder / "skirt" / "skirt.blend"))
        desk.perform("takes", sound_skirt(folder), module="handing_on")
        desk.perform("moved", walk_on_a_slope(folder), module="other_panels")
        for script in ("measured", "booked"):
            desk.perform(script, loud_scene(folder / script), module="other_panels")
        publish(folder)
        photograph_page(folder)
        compare_methods(folder)


def sound_skirt(folder):
    garments.walker(frames=10, around=24, down=10)
    return stages.save(folder / "takes" / "skirt.blend")


def walk_on_a_slope(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    walkers.walker(24, drive="ik")
    walkers.terrain(walkers.SLOPE)
    walkers.camera(location=(0, -7, 1.4), target=(0, 0, 0.9))
    return stages.save(folder / "walk" / "walk.blend")


def loud_scene(folder):
    shutil.copytree(ROOT / "theatre" / "plays", folder)
    strips = stages.new_scene(120).sequence_editor_create().strips
    for channel, (name, gain) in enumerate({"Act One": 4, "Voice": 0.3}.items(), start=1):
        strips.new_sound(name, str(sounds.write(folder / f"{name}.wav", gain * sounds.music(5))), channel, 1)
    return stages.save(folder / "shot.blend")


def compare_methods(folder):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    walkers.walker(48, drive="ik")
    ground = walkers.terrain(walkers.beside(lambda x, y: 0.05 - 0.25 * y + 0.04 * np.sin(5 * y)))
    for painted, colour in ((bpy.data.objects["Skin"], (0.8, 0.35, 0.12, 1)), (ground, (0.2, 0.3, 0.13, 1))):
        painted.data.materials.append(bpy.data.materials.new(painted.name))
        painted.active_material.diffuse_color = colour
    walkers.camera(location=(-6, -0.4, 1.6), target=(0.5, -0.8, 1))
    bpy.context.scene.frame_step = 14
    moved = folder / "methods" / "moved.blend"
    stagecheck.solve(stages.save(moved.with_name("walk.blend")), moved, move=(1, 0, 0), render=True)
    evidence = moved.with_suffix(".solves") / "0001"
    for plot in ("clearance", "speed"):
        shutil.copy(evidence / f"{plot}.svg", IMAGES / f"solver-{plot}.svg")
    rows = [Image.open(each).convert("RGB") for each in sorted(evidence.glob("render/side-by-side/*.png"))[1:3]]
    Image.fromarray(np.vstack(rows)).resize((1440, 540)).save(IMAGES / "solver-comparison.jpg", quality=85)


def publish(folder):
    save(Image.fromarray(np.load(folder / "sound.npy")[:400]), "sound-panel")
    panels = [np.load(folder / f"{name}.npy")[:360] for name in ("theatre", "owners")]
    save(Image.fromarray(np.hstack(panels)), "theatre-panel")
    save(Image.fromarray(np.load(folder / "moved.npy")[:620]), "solver-panel")
    take = np.vstack([np.load(folder / f"cloth_collision{part}.npy") for part in ("", "_timeline")])
    save(Image.fromarray(take), "sidebar-take")
    for name, (parts, height) in PICTURES.items():
        pixels = np.hstack([np.load(folder / f"{part}.npy")[:height] for part in parts])
        save(Image.fromarray(pixels), f"sidebar-{name}")


def photograph_page(folder):
    """The demo's scene is built anew, with its faults waived."""
    (shot := folder / "page" / "demo.blend").parent.mkdir()
    stagecheck.register()
    demo.build(BuildDemo(shot))
    stagecheck.waive(bpy.context.scene, "held_frame", "Rod", "Approved for the animatic")
    stagecheck.waive(bpy.context.scene, "joint_gap", "Waist", "Approved for the animatic")
    stagecheck.commit(stages.save(shot), "The puppet walks on", author="Animation")
    stagecheck.playblast(shot)
    page = stagecheck.write_report(shot).details["page"]
    flags = ["--headless", "--disable-background-networking", "--hide-scrollbars", "--window-size=940,1500"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    run("chromium", *flags, f"--user-data-dir={folder}/browser", "--screenshot=page.png", page.as_uri(), cwd=folder)
    save(Image.open(folder / "page.png").convert("RGB"), "report-page")


def save(image, name):
    image.quantize(255, dither=Image.Dither.NONE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module's own shutdown can hang
