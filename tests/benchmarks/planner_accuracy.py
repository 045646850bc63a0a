"""Play seeded random movements in Blender until the planner has accepted COUNT.

    python planner_accuracy.py [--paths] [--puppet lively] [COUNT] [SEED]

The seed is not one of those that the stock puppet was probed with, and the costumes take turns.
"""

import argparse
import itertools
import sys
from collections import defaultdict

import numpy as np

from stagecheck.theatre.art.figures import COSTUMES
from stagecheck.theatre.build.bench import Bench
from stagecheck.theatre.build.probing import peak_mm
from stagecheck.theatre.plan import check_book
from stagecheck.theatre.plan.blocking import block
from stagecheck.theatre.plan.gaps import JOINT_GAP_MM
from stagecheck.theatre.puppets.profile import STOCK_PUPPETS, read_profile
from stagecheck.theatre.puppets.trials import LEAD_IN, random_movements, random_paths, trial_book


def as_offered(profile, cues, costume):
    """The trial with the timings that its refusals offer, which puts it as near the limit as the planner goes."""
    cues = [dict(cue) for cue in cues]
    for _ in range(4):
        book = trial_book(profile, cues, costume)
        if not (refusals := check_book(book).refusals):
            return book
        index = [cue.line for cue in book.cues].index(refusals[0].details["line"])
        cues[index] |= refusals[0].details["retime"]
        cues[index]["at"] = max(cues[index].get("at", 0) - LEAD_IN * ("at" in refusals[0].details["retime"]), 0)
    return None


def main(count, seed, puppet, paths):
    profile, bench = read_profile(STOCK_PUPPETS[puppet]), Bench()
    movements = (random_paths if paths else random_movements)(profile, seed)
    accepted, refused, retimed_mm = [], defaultdict(list), []
    for (_, cues), costume in zip(movements, itertools.cycle(COSTUMES)):
        book = trial_book(profile, cues, costume)
        measured_mm = bench.play(block(book)).worst_mm
        if checks := sorted({finding.check for finding in check_book(book).refusals}):
            refused[" and ".join(checks)].append(measured_mm <= JOINT_GAP_MM)
            if offered := as_offered(profile, cues, costume):
                retimed_mm.append(bench.play(block(offered)).worst_mm)
        else:
            accepted.append((peak_mm(block(book)), measured_mm))
        if len(accepted) == count:
            break
    predicted, measured = np.transpose(accepted)
    over = np.count_nonzero(~(measured <= JOINT_GAP_MM))
    print(f"Accepted {count}: {over} exceed {JOINT_GAP_MM:g} mm, and the widest gap is {measured.max():.3f} mm.")
    print(f"{np.count_nonzero(measured > 2)} of them open more than 2 mm.")
    print(f"Measured less predicted: {np.min(measured - predicted):+.3f} to {np.max(measured - predicted):+.3f} mm.")
    for reason, passed in [("any reason", [*itertools.chain(*refused.values())]), *sorted(refused.items())]:
        print(f"Refused for {reason}: {len(passed)}, of which {sum(passed)} ({np.mean(passed):.0%}) would have passed.")
    print(f"Retimed as offered: {len(retimed_mm)}, with gaps of {np.median(retimed_mm):.3f} mm in the median, ", end="")
    print(f"and {np.max(retimed_mm):.3f} mm at most.")
    sys.exit(0 if not over and np.max(retimed_mm) <= JOINT_GAP_MM else 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("count", type=int, nargs="?", default=200)
    parser.add_argument("seed", type=int, nargs="?", default=2024)
    parser.add_argument("--puppet", choices=STOCK_PUPPETS, default="reference")
    parser.add_argument("--paths", action="store_true", help="free paths, in place of walks, turns, bows and arms")
    main(**vars(parser.parse_args()))
