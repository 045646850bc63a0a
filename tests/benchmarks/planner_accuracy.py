"""Play seeded random movements in Blender until the planner has accepted COUNT.

    python planner_accuracy.py [COUNT] [SEED]

The seed is not one of those that the stock puppet was probed with, and the costumes take turns.
"""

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
from stagecheck.theatre.puppets.profile import REFERENCE, read_profile
from stagecheck.theatre.puppets.trials import LEAD_IN, random_movements, trial_book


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


def main(count=200, seed=2024):
    profile, bench = read_profile(REFERENCE), Bench()
    accepted, refused, retimed_mm = [], defaultdict(list), []
    for (_, cues), costume in zip(random_movements(profile, seed), itertools.cycle(COSTUMES)):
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
    main(*map(int, sys.argv[1:]))
