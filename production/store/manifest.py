"""A version's manifest: where it came from, how it was judged, and the hash of every file."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from ...cache_io.names import BODIES_FILE
from ...core.errors import BadInput
from ...core.findings import plain
from ...core.shell_words import command_line
from ...core.summary import THUMBNAIL

MANIFEST_FORMAT = 1
FILE = "manifest.json"
REPORT, REPORT_PAGE, TRACE, LOGS = "report.json", "report.html", "trace.npz", "logs"
MARKS_FILE = "marks.zip"
LONGEST_RECORD = f"{LOGS}/prepare.receipt.json"  # of the files that a version or a pack holds beside the scene's own


class DamagedStore(BadInput):
    """The store's own records cannot be trusted. The message gives the way back."""


@dataclass(frozen=True)
class Manifest:
    """Paths are relative to the version's folder, with forward slashes. Outside files may also be absolute."""

    version: str
    parent: str | None
    message: str
    date: str
    blend: str
    blender: str
    stagecheck: str
    limits: Mapping[str, Any]
    files: Mapping[str, str]
    outside_files: Mapping[str, str] = field(default_factory=dict)
    bakes: Mapping[str, Any] = field(default_factory=dict)
    author: str = ""
    is_take: bool = False  # it was stored without being accepted

    def dumps(self) -> str:
        return _with_checksum({"format": MANIFEST_FORMAT, **plain(asdict(self))})


def is_evidence(name: str) -> bool:
    """Whether this file of a version only tells of it. Without the others, the scene and its caches, it is lost."""
    return name in (REPORT, REPORT_PAGE, TRACE, MARKS_FILE, THUMBNAIL, BODIES_FILE) or name.startswith(f"{LOGS}/")


def recover_command(store: Path) -> str:
    return command_line("stagecheck", "head", store.with_suffix(".blend"), "--recover")


def link_command(store: Path) -> str:
    return command_line("stagecheck", "link", store.with_suffix(".blend"))


def way_back(store: Path) -> str:
    return f"Put it back from a backup, or accept the newest sound version with `{recover_command(store)}`."


def read_manifest(folder: Path, version: str | None = None) -> Manifest:
    """`version` is the one that the folder should hold, if it has not that name."""
    path = folder / FILE
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = json.loads(text)
        if data["format"] > MANIFEST_FORMAT and text == _with_checksum(data):
            raise BadInput(f"{path} has format {data['format']}; update Stagecheck to read it.")
        record = Manifest(**{each.name: data[each.name] for each in fields(Manifest) if each.name in data})
        fault = (
            _fault(record, version or folder.name)
            if text == _with_checksum(data)
            else "does not match its own checksum"
        )
    except (FileNotFoundError, NotADirectoryError):
        fault = "is missing"
    except PermissionError as error:
        if not path.is_dir():  # as Windows calls reading a folder
            raise BadInput(f"{path} cannot be read: {error.strerror}.") from None
        fault = "is damaged"
    except (ValueError, TypeError, KeyError, IsADirectoryError, RecursionError):
        fault = "is damaged"
    if fault:
        raise DamagedStore(f"{path} {fault}. {way_back(folder.parent)}")
    return record


def _fault(record: Manifest, version: str) -> str | None:
    if record.version != version:
        return f"belongs to {record.version}"
    if record.blend not in record.files:
        return "lists no scene"
    if any(name.startswith("/") or ".." in name.replace("\\", "/").split("/") for name in record.files):
        return "lists files outside its version"
    return None


def _with_checksum(data: Mapping[str, Any]) -> str:
    """Nothing else vouches for a manifest, so it carries the hash of its own other fields."""
    body = {key: value for key, value in data.items() if key != "checksum"}
    checksum = hashlib.sha256(json.dumps(body).encode()).hexdigest()
    return json.dumps({**body, "checksum": checksum}, indent=1) + "\n"
