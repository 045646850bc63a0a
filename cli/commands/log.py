"""List the accepted versions, newest first."""

import argparse

from ...core.findings import Finding, Report
from ..gate_arguments import add_scene
from ..terminal import printable, table

_FIELDS = ("version", "parent", "date", "blender", "message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ...production.gate.sources import as_source, blend_path
    from ...production.store.manifest import FILE, DamagedStore
    from ...production.store.store import Store

    store = Store.beside(blend_path(arguments.scene))
    if not (history := store.history()):
        as_source(arguments.scene)  # a scene without versions has an empty log, but a mistyped name is an error
    versions, findings = [], []
    for version in history:
        try:
            record = store.manifest(version)
            versions.append({name: getattr(record, name) for name in _FIELDS})
        except DamagedStore as error:
            versions.append({**dict.fromkeys(_FIELDS), "version": version})
            findings.append(Finding("integrity", "warning", f"{version}/{FILE}", cause=str(error), stage="reopened"))
    return Report(tuple(findings), details={"head": store.head(), "versions": versions})


def describe(report: Report) -> str:
    rows = [[version[name] or "" for name in _FIELDS] for version in report.details["versions"]]
    listing = table(_FIELDS, rows) if rows else "No version has been accepted yet."
    return "\n\n".join([listing, *(printable(finding.cause) for finding in report.findings)])
