"""Time a second `stagecheck run` of a pipeline whose steps are all fresh: python fresh_pipeline.py [STEPS]"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from stagecheck.production import runner


def run(path):
    """Wall seconds, CPU seconds and the statuses of one whole command, interpreter start included."""
    started, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([sys.executable, "-m", "stagecheck", "run", path, "--json"], capture_output=True, check=True)
    wall, cpu = time.perf_counter() - started, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return wall, cpu, {step["status"] for step in json.loads(done.stdout)["steps"]}


def main(count=1000):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "0.bin").write_bytes(bytes(10_000))
        pairs = [(f"{number // 2}.bin", f"{number}.bin") for number in range(1, count + 1)]
        steps = [runner.Step(f"make {b}", ("cp", a, b), inputs=(a,), outputs=(b,)) for a, b in pairs]
        path = folder / "pipeline.toml"
        path.write_text(runner.dumps(runner.Pipeline(folder, "pipeline", tuple(steps))))
        print("first run: {:.2f} s, {:.2f} s of CPU, {}".format(*run(path)))
        walls, cpus, statuses = zip(*(run(path) for _ in range(5)), strict=True)
        assert set.union(*statuses) == {"skipped"}
        print(f"{count} fresh, median of 5: {statistics.median(walls):.2f} s, {statistics.median(cpus):.2f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
