import os

import pytest

from stagecheck.checks import stale_output
from stagecheck.production.runner import Gate

pytestmark = pytest.mark.windows

NEVER_OVERWRITES = "copy(target={!r} if os.path.exists('post.txt') else 'post.txt')"


def test_yesterdays_model_is_refused_and_its_sibling_named(shop, cli):
    weld = shop.step(NEVER_OVERWRITES.format("post-2.txt"))
    ship = shop.step("copy('post.txt', 'game.txt')", "ship", ("post.txt",), ("game.txt",))
    assert cli("run", shop.save(weld, ship)).exit_status == 0
    dated = (shop.folder / "post.txt").stat().st_mtime_ns
    shop.write("raw.txt", "tuesday")
    for _ in range(2):
        outcome = cli("run", shop.folder / "pipeline.toml")
        [refusal] = outcome.findings(status="refused")
        assert outcome.exit_status == 1
        assert (refusal["check"], refusal["subject"]) == ("stale_output", "post.txt")
        assert "post-2.txt" in refusal["cause"]
        assert [step["status"] for step in outcome.report["steps"]] == ["refused", "blocked"]
    assert (shop.read("post.txt"), shop.read("post-2.txt")) == ("monday", "tuesday")
    assert (shop.folder / "post.txt").stat().st_mtime_ns == dated


@pytest.mark.parametrize("sibling", ["post.001.txt", "post.txt.001", "post (1).txt", "post_1.txt", "post copy.txt"])
def test_every_style_of_sibling_is_named(shop, sibling):
    weld = shop.step(NEVER_OVERWRITES.format(sibling))
    assert shop.run(weld) + shop.run(weld, force=True) == ["ran", "refused"]
    assert sibling in shop.reason


def test_other_files_are_not_siblings():
    assert not any(stale_output.is_numbered_like(name, "post.glb") for name in ("post.glb", "poster.glb", "post-2.log"))


@pytest.mark.parametrize(
    "script",
    [
        "pass",
        "os.path.exists('post.txt') or copy()",
        "os.chmod('post.txt', 0o600)",
        "os.link('post.txt', 'elsewhere')",
        "copy(target='post-2.txt'); os.utime('post.txt')",
        "os.remove('post.txt')",
    ],
)
def test_an_output_that_was_not_written_is_refused_and_kept(shop, script):
    shop.write("post.txt", "sunday")
    assert shop.run(shop.step(script)) == ["refused"]
    assert shop.read("post.txt") == "sunday"


@pytest.mark.parametrize(
    "script",
    [
        "copy()",
        "import shutil; shutil.copy2('raw.txt', 'post.txt')",
        "copy(); os.utime('post.txt', (1577836800, 1577836800))",  # a clock too coarse to tell two runs apart
        pytest.param(
            "date = os.stat('post.txt').st_mtime_ns; copy(); os.utime('post.txt', ns=(date, date))",
            marks=pytest.mark.posix,  # only a change time shows this one
        ),
        "copy(target='new'); os.replace('new', 'post.txt')",
        "os.replace('post.txt', 'post.txt.001'); copy()",
        pytest.param("os.remove('post.txt'); os.symlink('raw.txt', 'post.txt')", marks=pytest.mark.posix),
    ],
)
def test_identical_bytes_pass_whatever_the_timestamp(shop, script):
    shop.write("post.txt", "monday")
    assert [shop.run(shop.step(script), force=True) for _ in range(3)] == [["ran"]] * 3
    assert (shop.folder / "post.txt").stat().st_mtime > 1e9


def test_a_rewrite_shows_where_times_are_coarse_and_change_times_unknown(shop, monkeypatch):
    def like_fat(path):
        status = path.stat()
        return stale_output.Stamp(status.st_size, status.st_mtime_ns // 10**11 * 10**11, None, 0, 0, 1)

    monkeypatch.setattr("stagecheck.production.runner.watch.stamp", like_fat)
    weld = shop.step("copy()")
    assert shop.run(weld) + shop.run(weld, force=True) + shop.run(shop.step("pass")) == ["ran", "ran", "refused"]


def test_a_large_input_changed_under_its_old_size_and_date_is_noticed(shop):
    raw, weld = shop.folder / "raw.txt", shop.step("time.sleep(0.05); copy()")
    shop.write("raw.txt", "a" * 200_000)
    assert shop.run(weld) + shop.run(weld) == ["ran", "skipped"]
    dated = raw.stat().st_mtime_ns
    shop.write("raw.txt", "b" * 200_000)
    os.utime(raw, ns=(dated, dated))
    assert shop.run(weld) == ["ran"]


def test_a_frame_left_from_an_earlier_run_is_refused(shop):
    def render(frames):
        script = f"os.makedirs('frames', exist_ok=True)\nfor n in {frames.split()}: copy(target='frames/' + n)"
        return shop.step(script, outputs=("frames",))

    assert shop.run(render("1 2 3")) + shop.run(render("1 2 3")) == ["ran", "skipped"]
    shop.write("raw.txt", "tuesday")
    assert shop.run(render("1 2")) == ["refused"]
    assert f"frames{os.sep}3" in shop.reason
    assert shop.read("frames/1") == "monday"


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("write('post.txt', '[1]'); sys.exit(4)", "ran"),
        ("write('post.txt', '[1]'); sys.exit(5)", "refused"),
        ("write('post.txt', '[1,'); sys.exit(4)", "refused"),
        ("write('post.txt'); sys.exit(4)", "refused"),
        ("sys.exit(4)", "refused"),
    ],
)
def test_a_declared_exit_needs_an_output_that_moved_and_verifies(shop, script, status):
    shop.write("post.txt", "[0]")
    assert shop.run(shop.step(script, ok_exit=(0, 4), gates=(Gate("json"),))) == [status]
    assert shop.read("post.txt").strip() == ("[1]" if status == "ran" else "[0]")


def test_read_only_output_is_kept_and_put_back_every_time(shop):
    def weld(ending):
        return shop.step(f"os.chmod('post.txt', 0o666); copy(); os.chmod('post.txt', 0o444); {ending}")

    shop.write("post.txt", "sunday")
    for ending, status in (("", "ran"), ("", "ran"), ("sys.exit(1)", "refused"), ("sys.exit(1)", "refused")):
        assert shop.run(weld(ending), force=True) == [status]
    assert not list(shop.folder.glob(".stagecheck/pipeline/kept/*"))


@pytest.mark.posix
def test_a_link_written_through_keeps_its_last_good_content(shop):
    shop.write("store.txt", "sunday")
    (shop.folder / "post.txt").symlink_to("store.txt")
    assert shop.run(shop.step("write('post.txt', 'half'); sys.exit(1)")) == ["refused"]
    assert (shop.folder / "post.txt").is_symlink()
    assert shop.read("store.txt") == "sunday"
