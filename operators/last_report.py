"""The report of the gate's last run on the open file."""

import bpy

from ..checks.findings import Report

_kept: list[Report] = []


def keep(report: Report) -> None:
    _kept[:] = [report]


def last_report() -> Report | None:
    return _kept[0] if _kept else None


@bpy.app.handlers.persistent
def _forget(*_: object) -> None:
    _kept.clear()


def register() -> None:
    bpy.app.handlers.load_pre.append(_forget)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_forget)
    _forget()
