"""The manual is true: its links lead somewhere, what it cites exists, and its examples run as they are printed."""

import argparse
import importlib
import inspect
import json
import os
import re
import shlex
import sys
from functools import partial
from pathlib import Path

import bpy
import public_api
import pytest
import sounds
import stages
import views
from casting import drawings
from footing import walkers

import stagecheck
from stagecheck.checks.catalogue import all_checks
from stagecheck.cli import _parser, commands
from stagecheck.core.project_file import project_limits
from stagecheck.core.summary import title_of
from stagecheck.production.runner import pipeline_file
from stagecheck.theatre.cast import recipe
from stagecheck.theatre.puppets.profile import read_profile

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]}
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return FENCE.sub("", PAGES[page])


def blocks(page, language):
    return [text for found, text in FENCE.findall(PAGES[DOCS / page]) if found == language]


def links(page):
    """Each link's file, and its anchor or an empty string."""
    for target in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def headings(page):
    return re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)


def typed(page):
    """The arguments of each `stagecheck` command line in a page's blocks."""
    lines = re.findall(r"^stagecheck (.+)", "".join(blocks(page, "")), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def run_python(page, number=0, **names):
    names |= {"stagecheck": stagecheck, "bpy": bpy}
    exec(blocks(page, "python")[number], names)
    return names


def save_toml(page, name):
    Path(name).write_text(blocks(page, "toml")[0], encoding="utf-8")
    return Path(name).resolve()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@every_page
def test_links_lead_to_files_and_headings(page):
    for path, anchor in links(page):
        assert path.exists()
        if anchor:
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings(path)]


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert {path for path, _ in links(ROOT / "README.md")} >= {*DOCS.rglob("*.md")}
    assert {path for page in PAGES for path, _ in links(page)} >= {*(DOCS / "images").iterdir()}


def test_cited_paths_and_tests_exist():
    text = "\n".join(PAGES.values())
    folders = "|".join(["tests", r"\.ci", *(each.parent.name for each in ROOT.glob("*/__init__.py"))])
    paths = {path.rstrip(".") for path in re.findall(rf"(?<![\w/.-])(?:{folders})/[\w./-]*", text)}
    made_by_examples = {path for path in paths if path.startswith("cast/Sailor")}
    assert not {path for path in paths - made_by_examples if not (ROOT / path).exists()}

    tests = {}
    for path in (ROOT / "tests").rglob("test_*.py"):
        names = re.findall(r"^def (test_\w+)", path.read_text(encoding="utf-8"), re.MULTILINE)
        tests.setdefault(path.name, set()).update(names)
    known = {*tests, *(each for file, names in tests.items() for name in names for each in (name, f"{file}::{name}"))}
    assert not {*re.findall(r"\btest_\w+(?:\.py(?:::\w+)?)?", text)} - known


def test_every_check_is_in_the_reference_and_has_a_fix_in_the_guide():
    only_warn = {"absolute_path", "gap_prediction", "through_floor"}
    described = "".join(text for page, text in PAGES.items() if page.parent.name in ("reference", "tools"))
    assert not [check.id for check in all_checks() if f"`{check.id}`" not in described]
    titles = {title_of(check.id) for check in all_checks() if check.id not in only_warn}
    assert not titles - {*headings(DOCS / "guide/refusals.md")}


def test_the_commands_page_has_exactly_the_real_commands_and_flags():
    rows = re.findall(r"^\| ([^|]+) \|([^|]*)\|", prose(DOCS / "reference/commands.md"), re.MULTILINE)
    groups = {name: cell.replace("`", "").split() for name, cell in rows}
    listed = {name.strip("`").split()[0]: ["all", *words] for name, words in groups.items() if name.startswith("`")}
    (real,) = (each.choices for each in _parser()._actions if isinstance(each, argparse._SubParsersAction))

    assert listed.keys() == real.keys()
    for name, words in listed.items():
        actions = real[name]._option_string_actions
        flags = [flag for word in words for flag in groups.get(word, [word])]
        assert {actions[flag] for flag in flags} == {*actions.values()} - {actions["--help"]}, name


@every_page
def test_command_lines_are_accepted(page):
    assert all(_parser().parse_args(words).run for words in typed(page))


def test_the_api_page_has_exactly_the_public_names_and_their_parameters(addon):
    names, operators = prose(DOCS / "reference/api.md").split("## Operators")
    listed = dict(re.findall(r"`(\w+)\((.*?)\)`", names))

    assert {*listed, *re.findall(r"`(BadInput|Failure)`", names)} == {*dir(stagecheck)}
    for name, parameters in listed.items():
        assert re.findall(r"\w+", parameters) == [*inspect.signature(getattr(stagecheck, name)).parameters], name
    for path, members in public_api.PATHS.items():
        (row,) = (line for line in names.splitlines() if line.startswith(f"| `stagecheck.{path}`"))
        assert all(f"`{member}`" in row for member in members or ["__all__"])
    for name, properties in re.findall(r"`(\w+)\((.*?)\)`", operators):
        real = getattr(bpy.ops.stagecheck, name).get_rna_type().properties
        assert all(each in real for each in re.findall(r"\w+", properties)), name


def test_every_python_example_has_a_test_here():
    """`tests/checks/test_own_check.py` runs the one in own-check.md."""
    counts = {page.stem: len(blocks(page, "python")) for page in PAGES if blocks(page, "python")}
    others = dict.fromkeys(("architecture", "cast", "handing-on", "own-check", "pipelines", "solver"), 1)
    assert counts == {"api": 3, "limits": 2, **others}


def test_pyblish_finds_the_validator():
    api = run_python("tools/handing-on.md")["pyblish"].api
    try:
        assert "Stagecheck" in {plugin.label for plugin in api.discover()}
    finally:
        api.deregister_all_paths()


def test_a_commit_from_python_and_at_a_terminal(cli, tmp_path):
    stages.new_scene()
    stages.puppet()
    stages.save(tmp_path / "shot.blend")

    assert run_python("reference/api.md")["report"].version == "v0001"
    assert [cli(*words).exit_status for words in typed("reference/commands.md")] == [0, 0]
    assert stagecheck.Store.beside(tmp_path / "shot.blend").head() == "v0002"


@pytest.mark.posix
def test_each_function_that_returns_a_generator_is_finished(addon, scene, tmp_path, monkeypatch):
    views.shot(scene)
    stages.save(tmp_path / "shot.blend")
    sounds.write("act2.wav", sounds.tone(-23, 3))
    sounds.write("made.wav", sounds.tone(-23, 40))
    Path("make-music").write_text('#!/bin/sh\ncp made.wav "$2"\n')
    Path("make-music").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    functions = {name: getattr(stagecheck, name) for name in dir(stagecheck)}
    returns = {name: getattr(each, "__annotations__", {}).get("return") for name, each in functions.items()}

    report = run_python("reference/api.md", 1)["report"]

    finished = re.findall(r"finish\(stagecheck\.(\w+)", blocks("reference/api.md", "python")[1])
    assert {*finished} == {name for name, kind in returns.items() if "Generator" in str(kind)}
    assert report.findings and all(map(Path.is_file, map(Path, ("cameras/cameras.html", "act2.fixed.wav", "act1.wav"))))
    assert report.status == "passed"


def test_a_script_repairs_an_open_joint(addon, tmp_path):
    scene = stages.new_scene()
    stages.move(stages.puppet(), 0.3, 4, 12)
    scene.objects["Hip"].name = "Waist"
    before = scene.rigidbody_world.substeps_per_frame
    stages.save(tmp_path / "shot.blend")

    run_python("reference/api.md", 2)

    assert bpy.context.scene.rigidbody_world.substeps_per_frame > before


def test_limits_from_a_script_and_from_the_project_file(addon, scene, tmp_path):
    save_toml("reference/limits.md", "stagecheck.toml")
    assert project_limits(tmp_path / "shot.blend").subjects["Elbow.L"] == {"joint_gap": 4.5}

    for number in (0, 1):
        run_python("reference/limits.md", number, scene=scene)

    assert (len(scene.stagecheck.limits), len(scene.stagecheck.waivers)) == (2, 1)


def test_moving_a_character(scene, tmp_path):
    walkers.walker()
    walkers.terrain(lambda x, y: 0 * x)
    walkers.camera()
    walkers.save(tmp_path / "shot.blend")

    assert run_python("tools/solver.md")["report"].status == "passed"


def test_pipelines():
    Path("line.txt").write_text("hello")

    assert run_python("tools/pipelines.md")["report"].status == "passed"
    assert Path("loud.txt").read_text() == "HELLO!"
    assert [step.name for step in pipeline_file.load(save_toml("tools/pipelines.md", "p.toml")).steps] == [
        "weld",
        "ship",
    ]


def test_casting_is_planned(monkeypatch):
    """As a dry run, because a whole cast takes a minute."""
    drawings.sailor().save("sailor.png")
    monkeypatch.setattr(recipe, "cast", partial(recipe.cast, dry_run=True))

    assert {step["status"] for step in run_python("tools/cast.md")["report"].details["steps"]} == {"would_run"}


def test_the_first_play_passes_and_its_hurried_walk_is_refused_as_printed(cli):
    book = save_toml("tools/theatre.md", "wish.toml")
    check = typed("tools/theatre.md")[0]
    assert cli(*check).exit_status == 0

    book.write_text(book.read_text(encoding="utf-8").replace("approach = 3", "approach = 2"), encoding="utf-8")
    (refusal,) = cli(*check).findings(check="walk_speed", status="refused")

    assert f"walk_speed: {refusal['cause']}\nFix: {refusal['fix']}\n" in blocks("tools/theatre.md", "")


def test_the_puppets_profile_is_read():
    for name in ("body.png", "upper.png", "fore.png"):
        drawings.sailor().resize((400, 600)).save(name)

    assert read_profile(save_toml("tools/puppets.md", "robot.toml"), measured=False).substeps == 12


def test_the_printed_report_is_read():
    report = stagecheck.Report.from_json(json.loads(blocks("reference/formats.md", "json")[0]))

    assert [finding.subject for finding in report.refusals] == ["Waist"]


def test_a_command_is_one_file(cli, scene, tmp_path, monkeypatch):
    Path("again.py").write_text(blocks("internals/architecture.md", "python")[0], encoding="utf-8")
    monkeypatch.setattr(commands, "__path__", [*commands.__path__, str(tmp_path)])
    importlib.invalidate_caches()

    outcome = cli("again", stages.save(tmp_path / "shot.blend"))

    del sys.modules[f"{commands.__name__}.again"]
    assert (outcome.exit_status, outcome.report["status"]) == (0, "passed")
