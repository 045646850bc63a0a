"""A version's thumbnail and playblast. They lie beside it, because a version never changes, and can be made again."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core import summary
from ...core.files import make_folder, read_json, sha256, write_atomically
from ...core.findings import Report
from ..store.store import Store

FOLDER = "pictures"
PLAYBLAST_FORMAT = 1
MOST_EMBEDDED_MB = 100  # a browser holds a page's film in memory several times over

_TIMING = "playblast.json"


def path_of(store: Store, version: str, name: str) -> Path:
    return store.folder / FOLDER / version / name


def keep(store: Store, version: str, name: str, content: bytes) -> Path:
    make_folder((path := path_of(store, version, name)).parent)
    write_atomically(path, content)
    return path


def keep_playblast(store: Store, version: str, film: Path, first: int, fps: float) -> None:
    keep(store, version, summary.PLAYBLAST, film.read_bytes())
    timing = {"format": PLAYBLAST_FORMAT, "first": first, "fps": fps, "sha256": sha256(film)}
    keep(store, version, _TIMING, json.dumps(timing).encode())


def with_playblast(report: Report, store: Store, version: str) -> Report:
    """The same report with the version's playblast, if there is one, and it is still the film that was verified."""
    film = path_of(store, version, summary.PLAYBLAST)
    with suppress(OSError, ValueError, LookupError, TypeError):
        timing = read_json(path_of(store, version, _TIMING))
        if timing["format"] <= PLAYBLAST_FORMAT and timing["sha256"] == sha256(film):
            playblast = {"path": film, "first": int(timing["first"]), "fps": float(timing["fps"])}
            embedded = {summary.PLAYBLAST: film.read_bytes()} if film.stat().st_size <= MOST_EMBEDDED_MB * 1e6 else {}
            details = {**report.details, "playblast": playblast}
            return replace(report, details=details, attachments={**report.attachments, **embedded})
    return report
