"""List the versions, newest first, with their notes and approvals."""

import argparse
from dataclasses import asdict
from typing import Any

from ...core.findings import Finding, Report
from ..gate_arguments import add_scene
from ..terminal import printable, table

_FIELDS = ("version", "parent", "date", "blender", "author", "message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ...production.gate.sources import as_source, blend_path
    from ...production.store.integrity import remark_faults
    from ...production.store.manifest import FILE, DamagedStore
    from ...production.store.remarks import is_pinned, remarks_on
    from ...production.store.store import Store

    store = Store.beside(blend_path(arguments.scene))
    head, versions, findings = store.head(), [], []
    if not (stored := store.stored()):
        as_source(arguments.scene)  # a scene without versions has an empty log, but a mistyped name is an error
    for version in stored:
        findings += (faults := list(remark_faults(store, version)))
        remarks = [] if faults else remarks_on(store.folder, version)
        row: dict[str, Any] = {**dict.fromkeys(_FIELDS), "version": version, "take": False}
        try:
            record = store.manifest(version)
            row |= {name: getattr(record, name) for name in _FIELDS} | {"take": record.is_take}
        except DamagedStore as error:
            findings.append(Finding("integrity", "warning", f"{version}/{FILE}", cause=str(error), stage="reopened"))
        versions.append(row | {"pinned": is_pinned(remarks), "remarks": [asdict(each) for each in remarks]})
    return Report(tuple(findings), details={"head": head, "versions": versions})


def describe(report: Report) -> str:
    from ...production.store.remarks import Remark

    versions, head = report.details["versions"], report.details["head"]
    rows = [[each["version"], _state(each, head), *(each[name] or "" for name in _FIELDS[1:])] for each in versions]
    listing = table(("version", "state", *_FIELDS[1:]), rows) if rows else "No version has been accepted yet."
    said = "\n".join(printable(f"{each['version']}: {Remark(**one)}") for each in versions for one in each["remarks"])
    return "\n\n".join(filter(None, [listing, said, *(printable(finding.cause) for finding in report.findings)]))


def _state(version: dict[str, Any], head: str | None) -> str:
    standing = "accepted" if version["version"] == head else "take" if version["take"] else ""
    return ", ".join(filter(None, (standing, "pinned" * version["pinned"])))
