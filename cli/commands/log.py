"""List the accepted versions, newest first."""

import argparse

from ...checks.findings import Report
from ..gate_arguments import add_scene
from ..terminal import table

_FIELDS = ("version", "parent", "date", "blender", "message")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scene(parser)


def run(arguments: argparse.Namespace) -> Report:
    from ...production.sources import as_source, blend_path
    from ...production.store import Store

    store = Store.beside(blend_path(arguments.scene))
    if not (history := store.history()):
        as_source(arguments.scene)  # a scene without versions has an empty log, but a mistyped name is an error
    versions = [{name: getattr(record, name) for name in _FIELDS} for record in map(store.manifest, history)]
    return Report(details={"head": store.head(), "versions": versions})


def describe(report: Report) -> str:
    rows = [[version[name] or "" for name in _FIELDS] for version in report.details["versions"]]
    return table(_FIELDS, rows) if rows else "No version has been accepted yet."
