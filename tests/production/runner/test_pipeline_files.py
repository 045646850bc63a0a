import json
import sys

import pytest

from stagecheck.production import runner
from stagecheck.production.runner import Gate

pytestmark = pytest.mark.windows

PYTHON = json.dumps(sys.executable)
GOOD = f"""format = 1
[[step]]
name = "weld"
command = [{PYTHON}, "-c", "import shutil; shutil.copy('raw.txt', 'post.txt')"]
inputs = ["raw.txt"]
outputs = ["post.txt"]
"""
SECOND = GOOD + '[[step]]\nname = "next"\n'
COPIES = SECOND + 'builtin = "copy"\ninputs = ["raw.txt"]\noutputs = ["b"]\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (GOOD + "ok_exits = [4]\nthreads = 0", ['"ok_exits"; did you mean "ok_exit"', "threads must be"]),
        (GOOD + "threads = 0\n[[step]]", ["pipeline.toml:7: threads", 'pipeline.toml:8: "name" is missing']),
        (SECOND + 'command = "cp a b"', ["there is no shell"]),
        (SECOND + 'command = ["no-such-welder"]\noutputs = ["b"]', ['"no-such-welder" is missing']),
        (SECOND + f'command = [{PYTHON}]\ninputs = ["post.txt"]\noutputs = ["raw.txt"]', ["cycle", "weld -> next"]),
        (SECOND + f'command = [{PYTHON}]\ninputs = ["b"]\noutputs = ["b"]', ["cannot read its own output"]),
        (SECOND + f'command = [{PYTHON}]\ninputs = ["gone"]\noutputs = ["a/../post.txt"]', ["gone", "also an output"]),
        (SECOND + f'command = [{PYTHON}]\noutputs = ["."]', ["holds the pipeline itself"]),
        (SECOND + 'builtin = "cpy"', ['did you mean "copy"', "has no outputs"]),
        (COPIES + 'gate = [{kind = "mesh", max = {triangle = 9}}]', ['did you mean "triangles"']),
        (COPIES + 'gate = [{kind = "meshes", file = "c"}]', ['did you mean "mesh"', "c is not an output"]),
        (COPIES + 'gate = [{kind = "file", max = {bytes = nan}}]', ["max must be a table of numbers"]),
        (COPIES.replace('"next"', '"weld"'), ['2 steps are called "weld"']),
        (GOOD.replace("format = 1", "format = 2"), ["update Stagecheck"]),
        (GOOD + "oops", ["not valid TOML"]),
        ("", ["format = 1", "no steps"]),
    ],
)
def test_a_faulty_pipeline_is_named_before_anything_runs(shop, cli, text, words):
    shop.write("pipeline.toml", text)
    outcome = cli("run", shop.folder / "pipeline.toml")
    assert outcome.exit_status == 2
    assert [word for word in words if word not in outcome.report["message"]] == []
    assert not (shop.folder / "post.txt").exists()


def test_a_misspelt_target_is_named(shop, cli):
    shop.write("pipeline.toml", GOOD)
    assert 'did you mean "weld"' in cli("run", shop.folder / "pipeline.toml", "wled").report["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_runs(shop, cli, encoding):
    (shop.folder / "pipeline.toml").write_text(GOOD, encoding=encoding, newline="\r\n")
    assert cli("run", shop.folder / "pipeline.toml").exit_status == 0
    assert shop.read("post.txt") == "monday"


def test_a_written_pipeline_reads_back_the_same(shop):
    gates = (Gate("json", "post.txt", {"mesh.faces": 1}, {"error": 1e-5}, {"deep": {"a b": [True, "é\\"]}}),)
    step = shop.step('say "😀"\n', env={"SEED": "7"}, ok_exit=(0, 4), time_limit=2.5, gates=gates)
    assert runner.load(shop.save(step)) == shop.pipeline(step)


@pytest.mark.posix
def test_a_tool_made_by_an_earlier_step_is_waited_for(shop):
    script = "write('tool', '#!/bin/sh\\ncp raw.txt post.txt'); os.chmod('tool', 0o755)"
    build = shop.step(script, "build", (), ("tool",))
    assert shop.run(shop.step(["./tool"]), build) == ["ran", "ran"]
