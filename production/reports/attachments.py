"""What a report carries beside its JSON: pictures of the worst frames, a thumbnail, and what the overlay draws."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ...checks import motion
from ...checks.cloth_carrier import CARRIERS
from ...checks.joints.track import JOINTS
from ...checks.replay import point_subjects
from ...core.arrays import Array
from ...core.findings import Finding, Report, plain
from ...core.recording import Recording
from ...core.summary import MARKS, THUMBNAIL, headline_findings, picture_name
from .coloured_faces import packed_faces
from .formats import as_png, as_svg
from .sketch import Moment, sketch

MARKS_FORMAT = 1
_PICTURES = 24
_PICTURE_SIZE, _THUMBNAIL_SIZE = (400, 240), (128, 128)
_LINE_FRAMES = 600


class _Anchored(TypedDict):
    """A joint's two bodies, and its pivot in the space of each."""

    bodies: list[str]
    anchors: Array


def illustrated(report: Report, recording: Recording) -> Report:
    """The same report with its attachments."""
    if not recording.has("objects"):
        return report
    show, joints = recording.timeline.show, _anchors(recording)
    pictured = [each for each in headline_findings(report) if each.frame is not None][:_PICTURES]
    frames = [min(max(each.frame or 0, show[0]), show[-1]) for each in pictured]
    middle = show[len(show) // 2]
    moments = dict(_moments(recording, {*frames, middle}))
    marks = {"format": MARKS_FORMAT, "joints": joints, "cloths": dict(_lines(recording, report))}
    attachments = {
        THUMBNAIL: as_png(sketch(moments[middle], _THUMBNAIL_SIZE)),
        MARKS: json.dumps(plain(marks)).encode(),
        **packed_faces(report, recording),
    }
    for finding, frame in zip(pictured, frames, strict=True):
        if frame == finding.frame:
            culprits = {finding.subject, *(joints[finding.subject]["bodies"] if finding.subject in joints else ())}
            spot = _spot(recording, finding, frame, joints)
            attachments[picture_name(finding)] = as_svg(sketch(moments[frame], _PICTURE_SIZE, culprits, spot))
    return replace(report, attachments=attachments)


def _moments(recording: Recording, frames: Collection[int]) -> Iterator[tuple[int, Moment]]:
    names = recording.facts(motion.OBJECTS)["names"]
    subjects = point_subjects(recording)
    moving, wanted = np.isin(names, list(motion.movers(recording))), sorted({*frames} & {*recording.timeline.show})
    for frame, corners in zip(wanted, motion.corners(recording, wanted), strict=True):
        rows = (recording.array("points", str(row), range(frame, frame + 1))[0] for row in range(len(subjects)))
        points = {subject: own for subject, own in zip(subjects, rows, strict=True) if own.any()}
        yield frame, Moment(names, corners.copy(), moving, points)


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


def _spot(recording: Recording, finding: Finding, frame: int, joints: dict[str, _Anchored]) -> Array | None:
    """Where the figure was measured: at a joint, or where a cloth's pin should be."""
    now = range(frame, frame + 1)
    if joint := joints.get(finding.subject):
        pose = recording.array("joints", "poses", now)[0, recording.facts(JOINTS)["bodies"].index(joint["bodies"][0])]
        return pose[:, :3] @ joint["anchors"][0] + pose[:, 3]
    if finding.check == "cloth_carrier":
        names = [cloth["name"] for cloth in recording.facts(CARRIERS)["cloths"]]
        return recording.array("carriers", "pins", now)[0, names.index(finding.subject), 1]
    return None
