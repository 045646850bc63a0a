"""Many shots in one command, on this machine."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import stages
from halves import run_with

from stagecheck import BadInput, Store
from stagecheck.cli import main
from stagecheck.production.farm.orders import shots_in


@pytest.fixture
def film(tmp_path, monkeypatch):
    """A folder with a sound shot, one whose baked frames are gone, and one that is no .blend at all."""
    monkeypatch.chdir(tmp_path)
    stages.new_scene(last=3)
    stages.block("Prop")
    stages.save(tmp_path / "film" / "act 1" / "<b>été.blend")
    stages.baked_curtain(tmp_path / "film" / "act 2" / "frozen.blend")
    shutil.rmtree(tmp_path / "film" / "act 2" / "blendcache_frozen")
    (tmp_path / "film" / "act 0.BLEND").write_text("not a scene")
    return tmp_path / "film"


def test_each_shot_of_a_folder_gets_its_own_verdict_in_one_table_and_index(cli, film, tmp_path, capfd):
    outcome = cli("commit", film, "--jobs", 2, "-m", "Nightly", "--junit", "all.xml")
    assert (outcome.exit_status, outcome.report["status"]) == (2, "error")
    assert [(shot["name"], shot["status"], shot["version"]) for shot in outcome.report["shots"]] == [
        ("act 0.BLEND", "error", None),
        ("act 1/<b>été.blend", "passed", "v0001"),
        ("act 2/frozen.blend", "refused", None),
    ]
    assert Store.beside(film / "act 1" / "<b>été.blend").manifest("v0001").message == "Nightly"
    assert re.search(r'<failure message="[^"]*is not a \.blend file', (tmp_path / "all.xml").read_text())
    index = (tmp_path / "stagecheck-index" / "index.html").read_text()
    pages = [(tmp_path / "stagecheck-index" / name).read_text() for name in re.findall(r'href="([^"]*)"', index)]
    assert "&lt;b&gt;été" in index and "<b>" not in index
    assert "not a .blend" in pages[0] and "Curtain" in pages[1] and "Committed v0001" in pages[2]

    shutil.copytree(film / "act 1", film / "act 3")
    (film / "act 3" / "<b>été.versions" / "v0001" / "<b>été.blend").unlink()
    (film / "act 3" / "<b>été.blend").unlink()
    assert main(["verify", str(film), "--files-only"]) == 1
    table = capfd.readouterr().out
    assert re.search(r"refused +act 3/<b>été.blend +v0001.*\npassed +act 1/<b>été.blend +v0001", table)
    assert "v0001/<b>été.blend is missing" in table and "1 refused, 1 passed" in table
    assert len(list((tmp_path / "stagecheck-index").iterdir())) == 3


def test_a_folder_yields_each_shot_once_and_nothing_of_stagechecks_own(tmp_path):
    names = [
        "a.blend",
        "a.blend1",
        "a.backup1.blend",
        ".a.stagecheck-new.blend",
        "a.versions/v0001/a.blend",
        "b/b.blend",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    named = [tmp_path, tmp_path / "b" / "loop" / "a.blend"]
    assert shots_in(named, "commit") == [tmp_path / "a.blend", tmp_path / "b" / "b.blend"]
    assert shots_in(named, "verify") == [tmp_path / "a.blend"]
    with pytest.raises(BadInput, match="belongs to a version store"):
        shots_in([tmp_path / "a.versions" / "v0001"], "commit")


def test_a_mistake_in_the_command_stops_it_before_any_shot(cli, film, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "index.html").write_text("The studio's home page")
    for words, complaint in [
        ((tmp_path / "typo.blend",), "does not exist"),
        ((tmp_path / "empty",), "holds no .blend"),
        (("--jobs", 0), "not above 0"),
        (("--index", tmp_path), "is not Stagecheck's"),
        (("--export-job", "job.yaml"), "must end in .json"),
    ]:
        outcome = cli("commit", film, *words)
        assert outcome.exit_status == 2 and complaint in outcome.report["message"]
    assert not list(film.rglob("*.versions"))
    assert (tmp_path / "index.html").read_text() == "The studio's home page"


def openjd(*words):
    return subprocess.run([sys.executable, "-m", "openjd", *words], capture_output=True, text=True, timeout=400)


@run_with("5.2")
def test_exported_job_is_checked_and_run_by_openjd(cli, film, tmp_path):
    good, message = film / "act 1" / "<b>été.blend", '-{{Param.Stagecheck}} $HOME "quoted"\nsecond line'
    outcome = cli(
        "commit", good, film / "act 0.BLEND", f"--message={message}", "--threads", 1, "--export-job", "job.json"
    )
    assert outcome.exit_status == 0 and not Store.beside(good).folder.exists()
    assert openjd("check", "job.json").returncode == 0

    # The farm sees the project at another path, and has its own way to start Stagecheck.
    mounted = film.rename(tmp_path / "mnt")
    rule = {"source_path_format": "POSIX", "source_path": str(film), "destination_path": str(mounted)}
    rules = json.dumps({"version": "pathmapping-1.0", "path_mapping_rules": [rule]})
    (launcher := tmp_path / "launcher").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m stagecheck "$@"\n')
    launcher.chmod(0o755)
    done = openjd("run", "job.json", "-p", f"Stagecheck={launcher}", "--path-mapping-rules", rules)
    assert Store.beside(mounted / "act 1" / good.name).manifest("v0001").message == message, done.stdout
    assert done.returncode != 0 and "is not a .blend file" in done.stdout


def test_job_of_more_shots_than_one_step_takes_is_split(cli, tmp_path):
    for number in range(1030):
        (tmp_path / f"{number}.blend").touch()
    assert cli("validate", tmp_path, "--export-job", tmp_path / "job.json").exit_status == 0
    steps = json.loads((tmp_path / "job.json").read_text())["steps"]
    assert [len(step["parameterSpace"]["taskParameterDefinitions"][0]["range"]) for step in steps] == [1024, 6]
    assert openjd("check", tmp_path / "job.json").returncode == 0
    (tmp_path / "{{Param.Message}}.blend").touch()
    assert "double braces" in cli("validate", tmp_path, "--export-job", tmp_path / "job.json").report["message"]
