"""Cast drawings by other hands: python twelve_drawings.py DIR tuning|held-out|NAME...

It needs Debian's `openclipart-png` and Khronos's validator. DIR gets all.png: each drawing, its landmarks, and its
character from the front, the side and the back, and posed.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))
from casting import clipart, judges

ROWS = 300
SETS = {"tuning": clipart.TUNING, "held-out": clipart.HELD_OUT}
TURNING = """
import bpy, os, sys
from pathlib import Path
from stagecheck.cast import meshes, portrait, sheet
from stagecheck.scene import image_files
model = meshes.load_coloured(Path(sys.argv[1]))
image_files.write(Path(sys.argv[2]), sheet.compose([portrait.render(model, 300, turn) for turn in (0, 90, 180)]))
os._exit(0)
"""


def cast(name, folder):
    drawing, started = clipart.FOLDER / (clipart.TUNING | clipart.HELD_OUT)[name], time.perf_counter()
    command = [sys.executable, "-m", "stagecheck", "cast", drawing, "-o", folder, "--name", name, "--force", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False, timeout=900).stdout)
    print(f"{name}: {report['status']} in {time.perf_counter() - started:.0f} s", report.get("error", ""))
    for finding in report.get("findings", ()):
        if finding["status"] != "passed":
            print(f"  {finding['status']}: {finding['cause']}")
    if report.get("model"):
        print(f"  {judges.khronos_issues(report['model'])['numErrors']} validator errors", flush=True)
    work = folder / f"{name}.work"
    if model := next((each for each in (work / "character.glb", work / "body.glb") if each.exists()), None):
        subprocess.run([sys.executable, "-c", TURNING, model, work / "turned.png"], capture_output=True, check=True)
    return [
        each for each in (drawing, *(work / f"{it}.png" for it in ("landmarks", "turned", "pose"))) if each.exists()
    ]


def main(folder, *asked):
    names = [name for each in asked for name in SETS.get(each, [each])]
    page = Image.new("RGB", (6 * ROWS, len(names) * ROWS), "white")
    for row, name in enumerate(names):
        left = 0
        for path in cast(name, Path(folder).absolute()):
            picture = Image.open(path).convert("RGBA")
            picture.thumbnail((2.2 * ROWS, ROWS))
            page.paste(picture, (left, row * ROWS), picture)
            left += picture.width
    page.save(Path(folder, "all.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
