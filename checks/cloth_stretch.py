"""Cloth stretch: fabric that stretches like rubber is a warning, and fabric that explodes a refusal."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from . import rendered_fabric
from .catalogue import Check
from .faces import Faces, kept_faces
from .rendered_fabric import RENDERED_FABRIC, Shown
from .series import Series

STRETCH = Limit("cloth_stretch", "Cloth Stretch", 50.0, "%")
EXPLOSION = Limit("cloth_explosion", "Cloth Explosion", 900.0, "%")  # of the mean edge
SIMULATED = "simulated"  # the kind of the faces that are kept of the simulated mesh
FIX = "Raise its quality steps or stiffness, and look for a collider or a pin that tears at it."


class Cloth(TypedDict):
    name: str


class FabricFacts(TypedDict):
    cloths: list[Cloth]


FABRIC = Track("fabric", FabricFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    """The worse of the mesh that is simulated and of those that render."""
    show, shown, tracks = recording.timeline.show, _shown(recording), _rows(recording)
    for name in dict.fromkeys(name for rows in tracks.values() for name in rows):
        bound, most = limits.of(STRETCH, name), limits.of(EXPLOSION, name)
        longest, mean = Series(show, [bound]), Series(show, [most])
        for track, rows in ((track, rows) for track, rows in tracks.items() if name in rows):
            for frames in recording.pieces(track, "stretch", show):
                percent = np.maximum(recording.array(track, "stretch", frames)[:, rows[name]].astype(float), 0) * 100
                longest.add(frames, percent[:, :1])
                mean.add(frames, percent[:, 1:])
        if mean.worst[0] > most:
            finding = _finding(name, "edges are on average", mean, most, shown.get(name))
            yield replace(
                finding, status="refused", cause=f"{name} explodes from frame {mean.first_over(0)}. {finding.cause}"
            )
        elif (
            longest.worst[0] <= bound
            and name not in tracks.get(FABRIC.name, ())
            and shown[name].rebuilt_from is not None
        ):
            cause = f"{name} gets other faces at frame {shown[name].rebuilt_from}, so its edges have no rest length."
            yield STRETCH.not_measured(name, bound, frame=shown[name].rebuilt_from, cause=cause)
        else:
            yield _finding(name, "worst edge is", longest, bound, shown.get(name))


def heat_map(recording: Recording, finding: Finding) -> Faces | None:
    """On the mesh that stretches most, of those whose worst frame is the finding's."""
    show, found = recording.timeline.show, []
    for track, rows in _rows(recording).items():
        if (row := rows.get(finding.subject)) is not None:
            worst = recording.array(track, "stretch", show)[:, row, 0]
            kind = SIMULATED if track == FABRIC.name else rendered_fabric.STRETCH
            if show[int(worst.argmax())] == finding.frame and np.isfinite(worst).all():
                found.append((worst.max(), kind, row))
    faces = kept_faces(recording.folder, *max(found)[1:]) if found else None
    if not faces or faces.heat is None or not finding.limit:
        return faces
    return Faces(faces.triangles, faces.heat * np.float32(100 / finding.limit))


def _shown(recording: Recording) -> dict[str, Shown]:
    fabrics = recording.facts(RENDERED_FABRIC)["fabrics"] if recording.has(RENDERED_FABRIC.name) else ()
    return {each.name: each for each in fabrics}


def _rows(recording: Recording) -> dict[str, dict[str, int]]:
    """For each track with an array `stretch`, its fabrics' rows."""
    simulated = recording.facts(FABRIC)["cloths"] if recording.has(FABRIC.name) else ()
    rendered = {name: row for row, (name, each) in enumerate(_shown(recording).items()) if each.is_rendered}
    return {FABRIC.name: {each["name"]: row for row, each in enumerate(simulated)}, RENDERED_FABRIC.name: rendered}


def _finding(name: str, which: str, series: Series, limit: float, shown: Shown | None) -> Finding:
    percent, frame = float(series.worst[0]), int(series.worst_frame[0])
    cause = f"At frame {frame}, {name}'s {which} {percent:.1f}% longer than at rest."
    details: dict[str, object] = {"plot": series.plot(0)}
    if percent > limit:
        details["bad_frames"] = series.runs_over(0)
        if shown:
            fault = shown.worst.get(rendered_fabric.STRETCH)
            details["pixels"] = round(fault.pixels, 2) if fault else 0
    return STRETCH.finding(name, percent, limit, past="warning", frame=frame, cause=cause, fix=FIX, details=details)


CHECK = Check(
    STRETCH.id,
    STRETCH.title,
    (),
    judge,
    (STRETCH, EXPLOSION),
    may_read=(FABRIC.name, RENDERED_FABRIC.name),
    faces=heat_map,
    edition=2,
)
