"""The last report on each scene, kept between sittings in a folder of the user's own."""

import hashlib
import os
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import read_json, write_json
from ...core.findings import Report
from ..store.store import Store

MEMORY_FORMAT = 1
_SCENES_KEPT = 50
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, BadInput)


def remember(folder: Path, blend: Path, report: Report, is_of_saved_file: bool) -> None:
    """A convenience: a folder that cannot be written must not fail a commit."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        memory = {
            "format": MEMORY_FORMAT,
            "saved_file": _stamp(blend) if is_of_saved_file else None,
            "report": report.to_json(),
            "attachments": {name: b64encode(content).decode() for name, content in report.attachments.items()},
        }
        write_json(_file(folder, blend), memory)
        for old in sorted(folder.glob("*.json"), key=os.path.getmtime)[:-_SCENES_KEPT]:
            old.unlink()


def recall(folder: Path, blend: Path) -> tuple[Report, bool] | None:
    """The newest report, from the sidebar or from the version store, and whether the saved file is what it judged."""
    own, newest = _file(folder, blend), _newest_in_store(Store.beside(blend))
    with suppress(*_UNREADABLE):
        memory = read_json(own)
        if memory["format"] <= MEMORY_FORMAT and not (newest and _is_newer(newest, than=own)):
            attachments = {name: b64decode(content) for name, content in memory["attachments"].items()}
            report = replace(Report.from_json(memory["report"]), attachments=attachments)
            return report, memory["saved_file"] == _stamp(blend)
    with suppress(*_UNREADABLE):
        if newest:
            return Report.from_json(read_json(newest)), _is_newer(newest, than=blend)
    return None


def _newest_in_store(store: Store) -> Path | None:
    with suppress(*_UNREADABLE):
        accepted = [store.folder / head / "report.json"] if (head := store.head()) else []
        return max([*accepted, *store.folder.glob("refused/*.json")], key=os.path.getmtime)
    return None


def _is_newer(path: Path, than: Path) -> bool:
    return path.stat().st_mtime_ns > than.stat().st_mtime_ns


def _file(folder: Path, blend: Path) -> Path:
    return folder / f"{hashlib.sha256(os.fsencode(blend)).hexdigest()[:24]}.json"


def _stamp(blend: Path) -> list[int]:
    status = blend.stat()
    return [status.st_size, status.st_mtime_ns]
