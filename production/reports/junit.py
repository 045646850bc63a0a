"""A report as JUnit XML, which build servers show as test results."""

import re
from collections import Counter
from pathlib import PurePath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...core import summary
from ...core.findings import Finding, Report

# What was not measured, or awaits a person, is skipped and never passed.
_OUTCOMES = {"refused": "failure", "not_measured": "skipped", "open": "skipped"}
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit(report: Report) -> str:
    """One suite for each scene, and one case for each finding."""
    by_scene: dict[str, list[Finding]] = {}
    for finding in report.findings:
        scene = finding.details.get("scene") or report.details.get("scene") or "stagecheck"
        by_scene.setdefault(str(scene), []).append(finding)
    root = Element("testsuites", _counts(list(report.findings)), name="stagecheck")
    for scene, findings in by_scene.items():
        suite = SubElement(root, "testsuite", _counts(findings), name=scene)
        properties = SubElement(suite, "properties")
        for name, value in [
            ("verdict", summary.verdict(report)),
            *(("waiver", each) for each in summary.waivers_of(report)),
        ]:
            SubElement(properties, "property", name=name, value=str(value))
        suite.extend([_case(PurePath(scene).stem, finding) for finding in findings])
    return _document(root)


def junit_error(message: str) -> str:
    """For a run that ended with no verdict, so that an earlier run's results do not stand."""
    counts = {"tests": "1", "failures": "0", "errors": "1", "skipped": "0"}
    root = Element("testsuites", counts, name="stagecheck")
    case = SubElement(SubElement(root, "testsuite", counts, name="stagecheck"), "testcase", name="run")
    SubElement(case, "error", message=message)
    return _document(root)


def _counts(findings: list[Finding]) -> dict[str, str]:
    outcomes = Counter(_OUTCOMES.get(finding.status) for finding in findings)
    counts = {"tests": len(findings), "failures": outcomes["failure"], "errors": 0, "skipped": outcomes["skipped"]}
    return {name: str(count) for name, count in counts.items()}


def _case(scene: str, finding: Finding) -> Element:
    case = Element("testcase", classname=f"{scene}.{finding.check}", name=f"{finding.subject} ({finding.stage})")
    lines = (summary.against_limit(finding), finding.cause, finding.fix and f"Fix: {finding.fix}")
    text = "\n".join(filter(None, lines))
    if outcome := _OUTCOMES.get(finding.status):
        SubElement(case, outcome, message=finding.cause).text = text
    else:
        SubElement(case, "system-out").text = f"{finding.status}: {text}"
    return case


def _document(root: Element) -> str:
    indent(root)
    text = _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
