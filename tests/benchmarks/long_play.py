"""Time a 3-minute play from its book to its accepted version, and the check alone: python long_play.py [--check]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HEAD = """\
format = 1
cast.Ada = { at = [-1.5, 0.3] }
cast.Bo = { at = [1.6, 0.3], costume = "elder", facing = "left" }
scenery.well = { painting = "well", at = [0, 0.3] }
scenery.tree = { painting = "tree", at = [3.5, 1] }
"""
ACT = """
[[act]]
duration = 30
cues = [
  { at = 0, do = "music", tune = "waltz", seed = SEED, duration = 30 },
  { at = 0, do = "curtain", to = "open", duration = 4 },
  { at = 1, do = "cart", what = "tree", to = [1, 1], duration = 5 },
  { at = 2, do = "touch", who = "Ada", target = "well.handle", approach = 3, duration = 2 },
  { at = 3, do = "line", who = "Bo", text = "Is there water in it?", duration = 3 },
  { at = 4, do = "arm", who = "Bo", to = [0.35, 0.1], duration = 2 },
  { at = 6, do = "camera", camera = "handheld", aim = "Ada" },
  { at = 7, do = "arm", who = "Bo", to = "rest", duration = 2 },
  { at = 8, do = "release", who = "Ada", duration = 2 },
  { at = 9, do = "line", who = "Ada", text = "Not yet.", duration = 3 },
  { at = 10, do = "light", lamp = "key", level = 0.6, duration = 2 },
  { at = 11, do = "walk", who = "Ada", to = [0.9, 0.3], duration = 4 },
  { at = 14, do = "camera", camera = "house" },
  { at = 15, do = "incline", who = "Bo", to = 15, duration = 1 },
  { at = 17, do = "incline", who = "Bo", to = 0, duration = 1 },
  { at = 17, do = "turn", who = "Ada", to = "left", duration = 1.5 },
  { at = 19, do = "walk", who = "Ada", to = [-1.5, 0.3], duration = 5 },
  { at = 20, do = "light", lamp = "key", level = 1, duration = 2 },
  { at = 22, do = "cart", what = "tree", to = [3.5, 1], duration = 5 },
  { at = 24, do = "turn", who = "Ada", to = "right", duration = 1.5 },
  { at = 25, do = "curtain", to = "closed", duration = 4 },
]
"""
BOOK = HEAD + "".join(ACT.replace("SEED", str(seed)) for seed in range(6))


def timed(label, *words):
    """One whole command, interpreter start included."""
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-m", "stagecheck", "play", *words, "--json"], capture_output=True, check=False
    )
    wall, cpu = time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    report = json.loads(done.stdout)
    refusals = sum(finding["status"] == "refused" for finding in report["findings"])
    print(
        f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU; {report['status']}, {refusals} refusals", report.get("message", "")
    )


def main():
    with tempfile.TemporaryDirectory() as temporary:
        book, hasty = Path(temporary) / "long.toml", Path(temporary) / "hasty.toml"
        book.write_text(BOOK)
        hasty.write_text(book.read_text().replace("duration = 2 ", "duration = 0.3 ").replace("= 4 ", "= 2 "))
        timed("Check, 126 cues", book, "--check")
        timed("Check, with its arms and walks far too quick", hasty, "--check")
        if "--check" not in sys.argv:
            timed("Book to accepted version", book, "-o", temporary, "--no-film")


if __name__ == "__main__":
    main()
