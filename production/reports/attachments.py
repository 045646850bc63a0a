"""What a report carries beside its JSON: where its faults are, for the overlay and for pictures."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypedDict
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from ...checks.cloth_carrier import CARRIERS
from ...checks.joints.track import JOINTS
from ...core.arrays import Array
from ...core.findings import Report, plain
from ...core.recording import Recording
from ...core.summary import MARKS, bad_frames
from ..store.manifest import MARKS_FILE
from .coloured_faces import packed_faces

MARKS_FORMAT = 1
_LINE_FRAMES = 600


class _Anchored(TypedDict):
    """A joint's two bodies, and its pivot in the space of each."""

    bodies: list[str]
    anchors: Array


def with_marks(report: Report, recording: Recording) -> Report:
    """The same report with its attachments."""
    if not recording.has("objects"):
        return report
    marks = {"format": MARKS_FORMAT, "joints": _anchors(recording), "cloths": dict(_lines(recording, report))}
    return replace(report, attachments={MARKS: json.dumps(plain(marks)).encode(), **packed_faces(report, recording)})


def store_marks(report: Report, folder: Path) -> None:
    """Beside a judged file, for the pictures of its faults. Findings' names are no file names, so they are a list."""
    if report.attachments and any(map(bad_frames, report.findings)):
        with ZipFile(folder / MARKS_FILE, "w", ZIP_DEFLATED) as archive:
            archive.writestr("index.json", json.dumps({"format": MARKS_FORMAT, "names": [*report.attachments]}))
            for number, content in enumerate(report.attachments.values()):
                archive.writestr(str(number), content)


def with_stored_marks(report: Report, folder: Path) -> Report:
    """Without them, a picture still colours the objects at fault."""
    with suppress(OSError, ValueError, LookupError, BadZipFile, zlib.error), ZipFile(folder / MARKS_FILE) as archive:
        if (index := json.loads(archive.read("index.json")))["format"] <= MARKS_FORMAT:
            stored = {name: archive.read(str(number)) for number, name in enumerate(index["names"])}
            return replace(report, attachments={**report.attachments, **stored})
    return report


def _anchors(recording: Recording) -> dict[str, _Anchored]:
    if not recording.has("joints") or not (facts := recording.facts(JOINTS))["joints"]:
        return {}
    rest = np.nan_to_num(np.array(facts["rest"], float))[[joint["bodies"] for joint in facts["joints"]]]
    pivots = np.array([joint["pivot"] for joint in facts["joints"]], float)[:, None, :, 3]
    anchors = np.einsum("jbik,jbk->jbi", np.linalg.pinv(rest[..., :3]), pivots - rest[..., 3])
    return {
        joint["name"]: {"bodies": [facts["bodies"][body] for body in joint["bodies"]], "anchors": own.round(6)}
        for joint, own in zip(facts["joints"], anchors, strict=True)
    }


def _lines(recording: Recording, report: Report) -> Iterator[tuple[str, dict[str, Array]]]:
    """For each pinned cloth, the two ends of the line from its farthest pin to that pin's carrier."""
    if not recording.has("carriers"):
        return
    show = recording.timeline.show
    pins = recording.array("carriers", "pins", show)
    for row, cloth in enumerate(recording.facts(CARRIERS)["cloths"]):
        worst = {each.frame for each in report.findings if each.subject == cloth["name"] and each.frame in show}
        frames = np.array(sorted({*show[:: len(show) // _LINE_FRAMES + 1], *filter(None, worst)}))
        if cloth["pins"]:
            yield cloth["name"], {"frames": frames, "ends": pins[frames - show.start, row].astype(float).round(4)}
