"""Take the manual's screenshots in the real window: `./dev python tests/application/screenshots.py`."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from desk import NO_APPLICATION, ROOT, Desk, build_zip, find_application, python_of, run
from PIL import Image

import stagecheck
from stagecheck.theatre import demo
from stagecheck.theatre.messages import BuildDemo

# The photographs that stand side by side in each picture, and the height to which they are cut.
PICTURES = {
    "refusal": (["refusal"], 1000),
    "repair": (["running", "trial"], 840),
    "versions": (["versions"], 400),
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
        desk.perform("spoiled_take", kicked_skirt(folder))
        publish(folder)
        photograph_page(shot, folder)


def kicked_skirt(folder):
    sys.path.insert(0, str(ROOT / "tests"))
    import garments

    return garments.kicked(folder / "skirt" / "skirt.blend")


def publish(folder):
    take = np.vstack([np.load(folder / f"cloth_collision{part}.npy") for part in ("", "_timeline")])
    save(Image.fromarray(take), "sidebar-take")
    for name, (parts, height) in PICTURES.items():
        pixels = np.hstack([np.load(folder / f"{part}.npy")[:height] for part in parts])
        save(Image.fromarray(pixels), f"sidebar-{name}")


def photograph_page(shot, folder):
    """The demo's scene is built anew, so that it is refused."""
    demo.build(BuildDemo(shot))
    (page := folder / "report.html").write_text(stagecheck.report_page(stagecheck.validate(shot)), encoding="utf-8")
    flags = ["--headless", "--disable-background-networking", "--hide-scrollbars", "--window-size=940,1170"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    run("chromium", *flags, f"--user-data-dir={folder}/browser", "--screenshot=page.png", page.as_uri(), cwd=folder)
    save(Image.open(folder / "page.png").convert("RGB"), "report-page")


def save(image, name):
    image.quantize(255, dither=Image.Dither.NONE).save(ROOT / "docs" / "images" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
