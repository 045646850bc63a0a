import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from crashes import is_running, until

from stagecheck import BadInput, Finding
from stagecheck.cli import main
from stagecheck.core.progress import Progress
from stagecheck.production import runner
from stagecheck.production.runner import Builtin, Gate, GateKind, Step, Toolbox

pytestmark = pytest.mark.windows

COPY = "copy()"
COPY_OTHER = "copy(target='other.txt')"
HANGS = """if os.path.exists('hang'):
    write('post.txt', 'half'); write('p', str(os.getpid())); os.rename('p', 'pid'); time.sleep(60)
copy()"""
TOOL, SCRIPT = ("tool.bat", "copy raw.txt post.txt") if os.name == "nt" else ("tool", "#!/bin/sh\ncp raw.txt post.txt")
# Wine 8 cannot send CTRL_BREAK to another process, so the command raises it in itself, as the C library would.
BREAKS_ON_REQUEST = """import signal, sys, threading, time, pathlib
from stagecheck.cli import main
def wait():
    while not pathlib.Path(sys.argv[-1]).with_name("break").exists(): time.sleep(0.01)
    signal.raise_signal(signal.SIGBREAK)
threading.Thread(target=wait, daemon=True).start()
sys.exit(main())"""


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda shop: shop.write("raw.txt", "tuesday"), "its input raw.txt changed"),
        (lambda shop: shop.write("post.txt", "edited"), "its output post.txt changed"),
        (lambda shop: (shop.folder / "post.txt").unlink(), "its output post.txt is missing"),
        (lambda shop: shop.write(TOOL, f"{SCRIPT}\n"), "its tool changed"),
        (lambda shop: shop.write(".stagecheck/pipeline/receipts/weld.json", "{"), "its receipt is damaged"),
        (lambda shop: {"command": (f"./{TOOL}", "--fast")}, "its command changed"),
        (lambda shop: {"env": {"SEED": "2"}}, "its command changed"),
        (lambda shop: {"gates": (Gate("file"),)}, "its gates changed"),
    ],
)
def test_a_step_skips_only_while_its_receipt_matches(shop, change, reason):
    shop.write(TOOL, SCRIPT)
    (shop.folder / TOOL).chmod(0o755)
    weld = shop.step([f"./{TOOL}"])
    assert shop.run(weld) == ["ran"]
    (shop.folder / "raw.txt").touch()
    assert shop.run(weld) == ["skipped"]
    assert shop.run(replace(weld, **change(shop) or {})) == ["ran"]
    assert shop.reason == reason


def test_a_refused_step_is_not_fresh_even_with_its_old_input_back(shop):
    weld = shop.step(COPY, gates=(Gate("file", maximum={"bytes": 6}),))
    assert shop.run(weld) == ["ran"]
    shop.write("raw.txt", "wednesday")
    assert shop.run(weld) == ["refused"]
    assert [(each.measured, each.limit) for each in shop.report.refusals] == [(9, 6)]
    assert shop.read("post.txt") == "monday"
    assert shop.read(".stagecheck/pipeline/refused/weld/post.txt") == "wednesday"
    shop.write("raw.txt", "monday")
    assert (shop.run(weld), shop.reason) == (["ran"], "its last run was refused")


@pytest.mark.parametrize("blow", ["kill", pytest.param("terminate", marks=pytest.mark.posix)])
def test_the_run_after_a_killed_one_is_right(shop, blow):
    weld, other = shop.step(HANGS), shop.step(COPY_OTHER, "other", outputs=("other.txt",))
    assert shop.run(weld) == ["ran"]
    shop.write("hang", "")
    command = [sys.executable, "-m", "stagecheck", "run", "--force", shop.save(weld)]
    with subprocess.Popen(command) as process:
        try:
            until((shop.folder / "pid").exists, "the tool never started")
            with pytest.raises(BadInput, match="already running"):
                shop.run(weld)
        finally:
            getattr(process, blow)()
    until(lambda: not is_running(int(shop.read("pid"))), "the tool lives on", 30)
    (shop.folder / "hang").unlink()
    assert shop.run(weld, other, targets=["other"]) == ["ran"]
    assert shop.read("post.txt") == "monday"
    assert (shop.run(weld), shop.reason) == (["ran"], "its last run was interrupted")
    assert shop.run(weld) == ["skipped"]


@pytest.mark.skipif(os.name != "nt", reason="Only Windows has CTRL_BREAK")
def test_ctrl_break_cancels_tidily(shop):
    weld = shop.step(HANGS)
    assert shop.run(weld) == ["ran"]
    shop.write("hang", "")
    with subprocess.Popen([sys.executable, "-c", BREAKS_ON_REQUEST, "run", "--force", shop.save(weld)]) as process:
        until((shop.folder / "pid").exists, "the tool never started")
        shop.write("break", "")
    assert (process.returncode, shop.read("post.txt")) == (130, "monday")
    assert not is_running(int(shop.read("pid")))


def test_an_input_edited_during_the_step_refuses_it(shop):
    assert shop.run(shop.step(f"{COPY}; write('raw.txt', 'tuesday')")) == ["refused"]
    assert not (shop.folder / "post.txt").exists()


def test_dry_run_targets_and_force(shop):
    ship = shop.step("copy('post.txt', 'game/model.txt')", "ship", ("./post.txt",), ("game/model.txt",))
    steps = (ship, shop.step(COPY), shop.step(COPY_OTHER, "other", outputs=("other.txt",)))
    assert shop.run(*steps, dry_run=True) == ["would_run"] * 3
    assert os.listdir(shop.folder) == ["raw.txt"]  # noqa: PTH208
    assert shop.run(*steps, targets=["game/model.txt"]) == ["ran", "ran"]
    assert shop.run(*steps, targets=["ship"], force=True) == ["ran", "skipped"]
    shop.write("post.txt", "edited")
    assert shop.run(*steps, dry_run=True) == ["would_run"] * 3
    assert shop.run(*steps) == ["skipped", "ran", "ran"]


def test_independent_steps_run_side_by_side_and_outlive_a_refusal(shop):
    def meet(own, other):
        script = f"write({own!r})\nwhile not os.path.exists({other!r}): time.sleep(0.01)"
        return shop.step(script, own, (), (own,), time_limit=30)

    assert shop.run(shop.step("sys.exit(1)"), meet("a", "b"), meet("b", "a"), jobs=2) == ["refused", "ran", "ran"]


def test_time_and_memory_limits_stop_a_step_and_its_log_remains(shop):
    assert shop.run(shop.step("print('welding', flush=True); time.sleep(60)", time_limit=2)) == ["refused"]
    assert "time limit" in shop.reason
    assert Path(shop.report.details["steps"][0]["log"]).read_text() == "welding\n"
    assert shop.run(shop.step("x = b'x' * 10**8; time.sleep(60)", memory_limit_mb=50)) == ["refused"]
    assert "memory limit" in shop.reason


def test_arguments_reach_the_tool_untouched_by_any_shell(shop):
    name = "a b; $(touch oops) & %OS% " + ("[a].txt" if os.name == "nt" else "*.txt")
    command = (*shop.step("copy(target=sys.argv[1])").command, name)
    assert shop.run(shop.step(command, "../Weld it", outputs=(name,))) == ["ran"]
    assert sorted(path.name for path in shop.folder.iterdir()) == [".stagecheck", name, "raw.txt"]


def test_ran_skipped_and_refused_print_differently(shop, capfd):
    weld, bad = shop.step(COPY), shop.step("print('no licence'); sys.exit(3)", "bad", outputs=("bad.txt",))
    shop.run(weld)
    assert main(["run", str(shop.save(weld, bad, shop.step("write('new')", "new", outputs=("new",))))]) == 1
    lines = capfd.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[1:4]] == [["skipped", "weld"], ["REFUSED", "bad"], ["ran", "new"]]
    assert "status 3. It ended with: no licence" in lines[2]


def test_a_higher_layer_supplies_its_own_builtins_and_gates(shop):
    def shout(call):
        yield Progress("Shouting")
        call.outputs[0].write_text(call.inputs[0].read_text().upper() + call.options["ending"])
        return [Finding("volume", "warning", "voice")]

    def length(call):
        return call.judge({"letters": len(call.file.read_text())})

    toolbox = Toolbox({"shout": Builtin(shout, ("ending",))}, {"length": GateKind(length, ("letters",))})
    step = Step("shout", (), "shout", {"ending": "!"}, ("raw.txt",), ("post.txt",))
    step = replace(step, gates=(Gate("length", maximum={"letters": 7}),))
    assert shop.run(step, toolbox=toolbox) + shop.run(step, toolbox=toolbox) == ["ran", "skipped"]
    assert [each.check for each in shop.report.findings] == ["volume", "length", "length"]
    assert shop.run(replace(step, options={"ending": "!!"}), toolbox=toolbox) == ["refused"]
    assert shop.read("post.txt") == "MONDAY!"


def test_a_builtin_that_is_cancelled_or_late_leaves_the_last_good_output(shop):
    def dawdle(call):
        call.outputs[0].write_text("half")
        while True:
            yield Progress("Dawdling")

    toolbox, step = Toolbox({"dawdle": Builtin(dawdle)}), Step("slow", builtin="dawdle", outputs=("raw.txt",))
    work = runner.run(shop.pipeline(step), toolbox)
    next(progress for progress in work if "Dawdling" in progress.label)
    work.close()
    assert shop.read("raw.txt") == "monday"
    assert shop.run(replace(step, time_limit=0.05), toolbox=toolbox) == ["refused"]
    assert shop.read("raw.txt") == "monday"
