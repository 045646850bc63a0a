"""One shot with hostile names goes through the terminal, the page, JUnit XML and a waiver."""

import json
import shutil
from xml.etree import ElementTree

import bpy
import pytest
import stages

import stagecheck
from stagecheck import Finding, Report
from stagecheck.cli import main, terminal
from stagecheck.core.clock import Clock
from stagecheck.production.reports.attachments import with_stored_marks
from stagecheck.production.reports.plot import plot_of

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


def test_a_version_keeps_the_marks_for_its_pictures(folder):
    version = folder / "shots" / "<i>shot.versions" / "v0001"
    marks = json.loads(with_stored_marks(Report(), version).attachments["marks.json"])
    assert marks["joints"][JOINT]["bodies"] == [ROD, "Figure"]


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


def test_the_terminal_prints_problems_first_and_counts_the_passes():
    passes = [Finding("joint_gap", "passed", f"関節{n}", 1, n / 200, 3.0, "mm") for n in range(499)]
    report = Report((*passes, Finding("joint_gap", "refused", "Hip", 2, 4.0, 3.0, "mm", "Hip opens.")))
    text = terminal.describe(report)
    assert text.splitlines()[1].startswith("refused") and "関節" not in text and "joint_gap 499." in text

    lines = terminal.with_passes(text, report).splitlines()
    assert lines[1].startswith("refused") and "関節498" in lines[6] and sum("関節" in line for line in lines) == 499
    assert lines[6].index("live") + len("関節") == lines[5].index("stage")
    assert lines[-1] == text.splitlines()[-1] == "Refused: 1 refused, 499 passed."


def test_verbose_lists_the_passes_and_changes_no_json(folder, cli, capfd):
    words = ["verify", str(folder / "shots" / "<i>shot.blend"), "--files-only"]
    assert cli(*words).report == cli(*words, "--verbose").report
    for flags in ([], ["--verbose"]):
        assert main([*words, *flags]) == 0
        assert ("passed  integrity" in capfd.readouterr().out) == bool(flags)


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
