import sys

import pytest

from stagecheck import finish
from stagecheck.production import runner

PRELUDE = """import os, sys, time
def write(name, text=""):
    with open(name, "w") as file: file.write(text)
def copy(source="raw.txt", target="post.txt"):
    with open(source) as file: write(target, file.read())"""


class Workshop:
    """A folder with a source file, in which pipelines run."""

    def __init__(self, folder):
        self.folder = folder
        self.write("raw.txt", "monday")

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def step(self, script, name="weld", inputs=("raw.txt",), outputs=("post.txt",), **more):
        """A step whose tool is a line of Python, or the argument list given."""
        command = (sys.executable, "-ISc", f"{PRELUDE}\n{script}") if isinstance(script, str) else tuple(script)
        return runner.Step(name, command, inputs=inputs, outputs=outputs, **more)

    def pipeline(self, *steps):
        return runner.Pipeline(self.folder, "pipeline", steps)

    def save(self, *steps):
        self.write("pipeline.toml", runner.dumps(self.pipeline(*steps)))
        return self.folder / "pipeline.toml"

    def run(self, *steps, **options):
        """Returns each step's status. The report and the last step's reason are kept."""
        self.report = finish(runner.run(self.pipeline(*steps), **options))
        self.reason = self.report.details["steps"][-1]["reason"]
        return [step["status"] for step in self.report.details["steps"]]


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "Zoë's shots"
    folder.mkdir()
    return Workshop(folder)
