"""The faces that findings are about, as a report's attachments: the open scene may have no bake to find them in."""

import math
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

import numpy as np

from ...checks.catalogue import all_checks
from ...checks.faces import Faces
from ...core.findings import Finding, Report
from ...core.recording import Recording
from ...core.summary import faces_name, readable

FACES_FORMAT = 1
MOST_TRIANGLES = 20_000  # of one finding
_MOST_FINDINGS = 12
_HOTTEST = 100  # times the limit: it has to be finite, to be blended across a face


def packed_faces(report: Report, recording: Recording) -> dict[str, bytes]:
    """For the most urgent findings that have faces."""
    packed = {}
    for finding, faces in islice(_all_faces(report, recording), _MOST_FINDINGS):
        arrays = {name: each for name, each in _bounded(faces)._asdict().items() if each is not None}
        np.savez_compressed(file := BytesIO(), format=FACES_FORMAT, **arrays)
        packed[faces_name(finding)] = file.getvalue()
    return packed


def faces_of(report: Report, finding: Finding) -> Faces | None:
    return unpacked_faces(packed) if (packed := report.attachments.get(faces_name(finding))) else None


def unpacked_faces(packed: bytes) -> Faces | None:
    with np.load(BytesIO(packed)) as arrays:
        return Faces(arrays["triangles"], arrays.get("heat")) if arrays["format"] <= FACES_FORMAT else None


def _all_faces(report: Report, recording: Recording) -> Iterator[tuple[Finding, Faces]]:
    finders = {check.id: check.faces for check in all_checks() if all(map(recording.has, check.needs))}
    for finding in readable(report.findings):
        find = finders.get(finding.check) if finding.frame is not None and finding.stage == recording.stage else None
        if find and (faces := find(recording, finding)) and len(faces.triangles):
            yield finding, faces


def _bounded(faces: Faces) -> Faces:
    """Of too many triangles, the hottest stay, or else an even spread. Those that are nowhere cannot be drawn."""
    triangles = np.asarray(faces.triangles, np.float32)
    rows = np.flatnonzero(np.isfinite(triangles).all(axis=(1, 2)))
    if faces.heat is None:
        return Faces(triangles[rows[:: max(math.ceil(len(rows) / MOST_TRIANGLES), 1)]])
    heat = np.nan_to_num(np.asarray(faces.heat, np.float32), nan=np.inf)
    rows = np.sort(rows[np.argsort(-heat[rows].max(axis=1))[:MOST_TRIANGLES]])
    return Faces(triangles[rows], heat[rows].clip(0, _HOTTEST))
