from halves import run_with
from random_kills import Project, kill_at_random


@run_with("5.2")
def test_whole_commits_that_are_killed_at_random_lose_nothing(tmp_path):
    """`tests/benchmarks/kill_at_random.py` does the same two hundred times."""
    project = Project(tmp_path, ["Curtain"])
    kill_at_random(project, {"commit": project.run("commit")}, ["commit"] * 4, seed=9)
    project.recovers()
