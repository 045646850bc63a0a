import os

import pytest

from stagecheck.checks import stale_output
from stagecheck.production.runner import Gate

NEVER_OVERWRITES = 'if [ -e post.txt ]; then cp raw.txt "{}"; else cp raw.txt post.txt; fi'


def test_yesterdays_model_is_refused_and_its_sibling_named(shop, cli):
    weld = shop.step(NEVER_OVERWRITES.format("post-2.txt"))
    ship = shop.step("cp post.txt game.txt", "ship", ("post.txt",), ("game.txt",))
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
        "true",
        "cp --no-clobber raw.txt post.txt; true",
        "chmod 600 post.txt",
        "ln post.txt elsewhere",
        "cp raw.txt post-2.txt; touch post.txt",
        "rm post.txt",
    ],
)
def test_an_output_that_was_not_written_is_refused_and_kept(shop, script):
    shop.write("post.txt", "sunday")
    assert shop.run(shop.step(script)) == ["refused"]
    assert shop.read("post.txt") == "sunday"


@pytest.mark.parametrize(
    "script",
    [
        "cp raw.txt post.txt",
        "cp -p raw.txt post.txt",
        "cp raw.txt post.txt; touch -t 202001010000 post.txt",  # a clock too coarse to tell two runs apart
        "touch -r post.txt date; cp raw.txt post.txt; touch -r date post.txt",
        "cp raw.txt new; mv new post.txt",
        "mv post.txt post.txt.001; cp raw.txt post.txt",
        "ln -sf raw.txt post.txt",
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
    weld = shop.step("cp raw.txt post.txt")
    assert shop.run(weld) + shop.run(weld, force=True) + shop.run(shop.step("true")) == ["ran", "ran", "refused"]


def test_a_large_input_changed_under_its_old_size_and_date_is_noticed(shop):
    raw, weld = shop.folder / "raw.txt", shop.step("sleep 0.05; cp raw.txt post.txt")
    shop.write("raw.txt", "a" * 200_000)
    assert shop.run(weld) + shop.run(weld) == ["ran", "skipped"]
    dated = raw.stat().st_mtime_ns
    shop.write("raw.txt", "b" * 200_000)
    os.utime(raw, ns=(dated, dated))
    assert shop.run(weld) == ["ran"]


def test_a_frame_left_from_an_earlier_run_is_refused(shop):
    def render(frames):
        return shop.step(f"mkdir -p frames; for n in {frames}; do cp raw.txt frames/$n; done", outputs=("frames",))

    assert shop.run(render("1 2 3")) + shop.run(render("1 2 3")) == ["ran", "skipped"]
    shop.write("raw.txt", "tuesday")
    assert shop.run(render("1 2")) == ["refused"]
    assert "frames/3" in shop.reason
    assert shop.read("frames/1") == "monday"


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("echo [1] > post.txt; exit 4", "ran"),
        ("echo [1] > post.txt; exit 5", "refused"),
        ("echo [1, > post.txt; exit 4", "refused"),
        (": > post.txt; exit 4", "refused"),
        ("exit 4", "refused"),
    ],
)
def test_a_declared_exit_needs_an_output_that_moved_and_verifies(shop, script, status):
    shop.write("post.txt", "[0]")
    assert shop.run(shop.step(script, ok_exit=(0, 4), gates=(Gate("json"),))) == [status]
    assert shop.read("post.txt").strip() == ("[1]" if status == "ran" else "[0]")


def test_a_link_written_through_keeps_its_last_good_content(shop):
    shop.write("store.txt", "sunday")
    (shop.folder / "post.txt").symlink_to("store.txt")
    assert shop.run(shop.step("echo half > post.txt; exit 1")) == ["refused"]
    assert (shop.folder / "post.txt").is_symlink()
    assert shop.read("store.txt") == "sunday"
