"""Kill whole commands, Blender and all, at random moments. A test runs a few rounds, and a benchmark two hundred."""

import itertools
import random
import time
from collections import Counter

import psutil
import stages
from crashes import command, family, kill, litter

import stagecheck
from stagecheck import Store
from stagecheck.production.store.swap import finish_interrupted


class Project:
    """An unbaked shot with a rigid body. With two curtains, a commit bakes in two processes and adopts frames."""

    def __init__(self, folder, curtains=("Left", "Right")):
        stages.new_scene(last=12)
        stages.body("Ball", (0, -2, 3))
        for place, name in enumerate(curtains):
            stages.draw(stages.curtain(name, y=3 * place), 4, 12, metres=0.1)
        self.shot, self.temporary = stages.save(folder / "project" / "shot.blend"), folder / "tmp"
        self.store = Store.beside(self.shot)

    def start(self, name):
        flags = {"bake": ("-o", self.shot), "prune": ("--keep", 1)}.get(name, ())
        return command(name, self.shot, *flags, temporary=self.temporary)

    def run(self, name):
        """Let the command finish. Returns its processor time, which a busy machine does not stretch."""
        with self.start(name) as process:
            seconds = _run_for(process, float("inf"))
            assert process.returncode == 0, f"{name} ended with {process.returncode}"
        return seconds

    def working(self):
        hashes = stages.hashes(self.shot.parent).items()
        return {path: digest for path, digest in hashes if path.parts[0] in ("shot.blend", "blendcache_shot")}

    def survives(self, name, seconds, victim):
        """Kill the command, or a worker of it, after this much processor time. False if it ended before."""
        before, history = self.working(), self.store.history()
        with self.start(name) as process:
            _run_for(process, seconds)
            if is_hit := process.poll() is None:
                kill(process, victim)
            assert process.returncode in (0, 3, -9), f"{name} ended with {process.returncode}"
        assert history[0] in self.store.history()[:2]
        assert not stagecheck.verify(self.shot, playback=False).refusals
        finish_interrupted(self.shot)
        if self.working() != before:
            assert name in ("bake", "restore")
            assert not stagecheck.validate(self.shot).refusals
        return is_hit

    def recovers(self):
        self.run("commit")
        assert not stagecheck.verify(self.shot).refusals
        assert not litter(self.shot.parent) and not list(self.temporary.iterdir())


def kill_at_random(project, lengths, names, seed):
    """One kill for each of `names`. `lengths` has each command's processor time, and shrinks if too long."""
    chance, killed = random.Random(seed), Counter()
    for name in names:
        victim = chance.choice([0, 0, 1, 2]) if name != "prune" else 0
        while not project.survives(name, moment := chance.uniform(0.05, 1) * lengths[name], victim):
            lengths[name] = (lengths[name] + moment) / 2
        killed[name] += 1
    return killed


def _run_for(process, seconds):
    used = {}
    for look in itertools.count():
        if process.poll() is not None or sum(used.values()) >= seconds:
            break
        if look % 10 == 0:  # this reads every process of the machine
            members = [process, *family(process)]
        for member in members:
            try:
                used[member.pid] = sum(psutil.Process(member.pid).cpu_times()[:2])
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.05)
    return sum(used.values())
