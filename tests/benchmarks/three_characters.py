"""Cast three drawings, judge each with Khronos's validator, and move one's walk: python three_characters.py DIR

DIR keeps the drawings and characters, and gets cast.jpg, the picture in the manual.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1]))
from casting import drawings, judges

HEIGHTS = {"sailor": 1.75, "witch": 1.9, "robot": 1.2}


def stagecheck(*words):
    """The report of a command that must pass, its wall seconds and its CPU seconds."""
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "stagecheck", *map(str, words), "--json"]
    done = subprocess.run(command, capture_output=True, check=True, timeout=900)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads(done.stdout), time.perf_counter() - started, cpu


def figures(report):
    reopened = (each for each in report["findings"] if each["stage"] == "reopened" and each["measured"] is not None)
    return ", ".join(f"{each['check']} {each['measured']:.6g} {each['unit']}" for each in reopened)


def save_picture(folder):
    page = Image.new("RGB", (820, 900), "white")
    for row, name in enumerate(HEIGHTS):
        for left, path in ((0, folder / f"{name}.png"), (240, folder / f"{name}.work/pose.png")):
            picture = Image.open(path).convert("RGBA")
            picture.thumbnail((760, 300), Image.Resampling.LANCZOS)
            page.paste(picture, (left, 300 * row), picture)
    page.save(folder / "cast.jpg", quality=88)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, height in HEIGHTS.items():
        drawings.DRAWINGS[name]().save(drawing := folder / f"{name}.png")
        report, wall, cpu = stagecheck("cast", drawing, "-o", folder, "--height", height, "--walk", "--force")
        issues = judges.khronos_issues(report["model"])
        print(f"{name}: {wall:.0f} s, {cpu:.0f} s of CPU, {issues['numErrors']} validator errors; {figures(report)}")
    save_picture(folder)
    judges.save_walking_shot(folder / "sailor.glb", shot := folder / "walk.blend", frames=56)
    report, _, _ = stagecheck("solve", shot, "--move", 1, 0, 0, "--terrain", "Ground", "-o", folder / "moved.blend")
    print(f"solve: {figures(report)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
