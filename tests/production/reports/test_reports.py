"""One shot with hostile names goes through the terminal, the page, JUnit XML and a waiver."""

import json
import os
import shutil
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
import stages

import stagecheck
from stagecheck import Finding, Report
from stagecheck.cli import main, terminal
from stagecheck.core.clock import Clock
from stagecheck.production.reports.formats import as_png, as_svg
from stagecheck.production.reports.plot import plot_of
from stagecheck.production.reports.sketch import CULPRIT, Moment, sketch

JOINT = '"><img src=x onerror="document.title=1">&amp;'
ROD = "</h3><script>document.title=2</script>"
REASON = "<b>Off screen</b> & approved"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """`refused.*` are the reports of the shot as it is, and `waived.*` those of its commit under a project file."""
    folder = tmp_path_factory.mktemp("reports")
    stages.new_scene()
    rod = stages.puppet()
    stages.move(rod, 0.4, 5, 13)
    rod.name, bpy.data.objects["Hip"].name = ROD, JOINT
    shot = stages.save(folder / "shots" / "<i>shot.blend")

    def run(name):
        return main(
            ["commit", str(shot), "--html", str(folder / f"{name}.html"), "--junit", str(folder / f"{name}.xml")]
        )

    assert run("refused") == 1
    waiver = f"[[waiver]]\ncheck = 'joint_gap'\nsubject = '{JOINT}'\nreason = '{REASON}'\nup_to = 6"
    (folder / "stagecheck.toml").write_text(f"[limits]\njoint_gap = 2.5\n{waiver}")
    assert run("waived") == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in (
        "headless",
        "disable-gpu",
        "disable-background-networking",
        "disable-component-update",
        "no-first-run",
    ):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


def test_a_browser_shows_markup_in_names_as_text(folder, browser):
    browser.get((folder / "refused.html").as_uri())

    assert browser.title == "Refused: <i>shot.blend"
    card = browser.find_element("css selector", "article.refused")
    assert card.find_element("tag name", "h3").text == JOINT
    assert f"Its control {ROD} moves" in card.text and "5.000 mm, limit 3 mm" in card.text
    assert not browser.find_elements("css selector", "script, i, [onerror], [href], [src]:not([src^='data:'])")
    assert card.find_element("tag name", "img").get_property("naturalWidth") > 0
    assert card.find_element("css selector", "path.figure").size["height"] > 100
    assert not browser.find_element("tag name", "table").is_displayed()
    browser.find_element("tag name", "summary").click()
    assert ROD in browser.find_element("tag name", "table").text


def test_a_waiver_shows_in_every_report(folder, browser):
    store = stagecheck.Store.beside(folder / "shots" / "<i>shot.blend")
    report = store.report("v0001")
    waived = [each for each in report.findings if each.subject == JOINT and each.check == "joint_gap"]
    assert [(each.status, each.limit, each.details["waiver"]) for each in waived] == 2 * [("warning", 2.5, REASON)]
    assert f"up to 6: {REASON}" in terminal.describe(report)
    assert REASON in ElementTree.parse(folder / "waived.xml").find(".//property[@name='waiver']").get("value")
    for page in (folder / "waived.html", store.folder / "v0001" / "report.html"):
        browser.get(page.as_uri())
        assert browser.find_element("tag name", "li").text.endswith(REASON)


def test_a_version_verifies_by_its_own_waivers_with_the_project_file_gone(folder, tmp_path):
    shutil.copytree(folder / "shots", tmp_path / "shots")
    report = stagecheck.verify(tmp_path / "shots" / "<i>shot.blend")
    assert report.status == "passed" and any(REASON in each.cause for each in report.findings)


def test_a_version_has_a_thumbnail_that_blender_reads(folder):
    image = bpy.data.images.load(str(folder / "shots" / "<i>shot.versions" / "v0001" / "thumbnail.png"))
    assert tuple(image.size) == (128, 128)
    assert len(np.unique(np.array(image.pixels).reshape(-1, 4), axis=0)) > 2


def test_junit_has_one_failure_for_the_refusal(folder):
    root = ElementTree.parse(folder / "refused.xml").getroot()
    (failed,) = root.findall(".//testcase[failure]")
    assert failed.get("name") == f"{JOINT} (live)"
    assert (root.get("failures"), int(root.get("tests"))) == ("1", len(root.findall(".//testcase")))


def test_junit_skips_what_was_not_measured_and_survives_control_characters():
    root = ElementTree.fromstring(stagecheck.junit(Report((Finding("replay", "not_measured", "a\x01\udcff"),))))
    assert root.find(".//testcase[skipped]").get("name") == r"a\x01\udcff (live)"


def test_an_error_replaces_the_verdict_of_an_earlier_run(folder, cli, tmp_path):
    page, results = (shutil.copy(folder / name, tmp_path) for name in ("waived.html", "waived.xml"))
    assert cli("validate", tmp_path / "gone.blend", "--html", page, "--junit", results).exit_status == 2
    assert "does not exist" in ElementTree.parse(results).find(".//error").get("message")
    assert not (tmp_path / "waived.html").exists()


def test_a_report_is_never_written_over_a_scene(folder, cli):
    shot = folder / "shots" / "<i>shot.blend"
    assert cli("log", shot, "--html", shot).exit_status == 2
    assert shot.read_bytes()


def test_the_terminal_folds_a_long_list_of_passes():
    passes = [Finding("joint_gap", "passed", f"関節{n}", 1, n / 200, 3.0, "mm") for n in range(499)]
    text = terminal.describe(Report((*passes, Finding("joint_gap", "refused", "Hip", 2, 4.0, 3.0, "mm", "Hip opens."))))
    lines = text.splitlines()
    assert lines[1].startswith("refused") and "関節498" in lines[2] and "496 more passes" in lines[5]
    assert lines[2].index("live") + len("関節") == lines[1].index("live")
    assert lines[-1] == "Refused: 1 refused, 499 passed."


def test_time_left_follows_the_recent_pace():
    clock = Clock()
    clock.mark(0, 0)
    assert not clock.time_left()
    for second in range(1, 101):
        clock.mark(second, 0.3 + second / 1000)
    assert clock.time_left() == "about 10 min left"


def test_a_plot_breaks_where_nothing_was_measured():
    details = json.loads('{"plot": {"first": 11, "step": 1, "values": [1, 2, null, 4, 1]}}')
    plot = plot_of(Finding("joint_gap", "refused", "Hip", 14, 4.0, 3.0, "mm", details=details))
    assert (plot.first, plot.last, [len(line) for line in plot.lines]) == (11, 15, [2, 2])
    assert plot.worst == pytest.approx((0.75, plot.limit * 4 / 3))


def test_a_blown_up_simulation_is_still_pictured():
    points = {"Curtain": np.array([[0, 0, 0], [np.nan, np.inf, 1e38]], np.float32)}
    picture = sketch(Moment([], np.zeros((0, 8, 3)), np.zeros(0, bool), points), (64, 64), {"Curtain"})
    assert bytes(CULPRIT).hex() in as_svg(picture).decode() and b"nan" not in as_svg(picture)
    assert as_png(picture).startswith(b"\x89PNG")
