"""Kill commit, bake, restore and prune at random moments, and check the store and the working file after each.

./dev python tests/benchmarks/kill_at_random.py [KILLS] [SEED]
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import bpy  # noqa: F401 - first, because bmesh exists only after it

sys.path.insert(0, str(Path(__file__).parents[1]))

from random_kills import Project, kill_at_random

ROUND = ["commit"] * 12 + ["prune"] * 2 + ["bake"] * 3 + ["restore"] * 3


def main(kills=200, seed=9):
    total = Counter()
    for start in range(0, kills, len(ROUND)):
        with tempfile.TemporaryDirectory() as folder:
            if not start:
                trial = Project(Path(folder, "trial"))
                lengths = {name: trial.run(name) for name in dict.fromkeys(ROUND)}
            project = Project(Path(folder))
            project.run("commit")
            total += kill_at_random(project, dict(lengths), ROUND[: kills - start], seed + start)
            project.recovers()
        print(f"{total.total()} kills survived: {dict(total)}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
    os._exit(0)  # the bpy module's own shutdown can hang
