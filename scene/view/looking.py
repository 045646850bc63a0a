"""Measure one camera's view of one frame: each subject, and the view as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...checks.view.sightings import LENS_METRES, Sighting, WholeView
from ...core.arrays import Floats, Ints, Mask
from .frustum import FRAME, samples_in
from .subjects import Subject
from .tracing import NOTHING, Hits, Tracer

_SHARE_OF_SUBJECT_DISTANCE = 0.25
_MOST_DENSER = 12
_WIDEST = FRAME * 8


@dataclass(frozen=True)
class Detail:
    """How many lines of sight go over the view, and how many must meet a subject."""

    view: int
    subject: int
    is_close: bool


GLANCE = Detail(150, 120, is_close=False)
CLOSE = Detail(4000, 2500, is_close=True)


@dataclass(frozen=True)
class Look:
    """`whole` is the view's own samples, and `distances` the depth of each subject that is in frame."""

    view: WholeView
    sightings: list[Sighting]
    whole: Hits
    distances: dict[str, float]


def look(tracer: Tracer, frame: int, camera: str, subjects: Sequence[Subject], metres: float, detail: Detail) -> Look:
    """`metres` is the length of a scene unit."""
    sightings, distances, seen = [], {}, []
    is_subject = np.zeros(len(tracer.snapshot.pieces), bool)
    for subject in subjects:
        own = subject.among(tracer.snapshot.pieces)
        is_subject |= own
        framed, fills, in_frame = _framing(tracer, own, detail)
        blockers = tracer.trace(framed.points, ~own, far=framed.depths * (1 - 1e-5)).pieces
        size = float(np.ptp(framed.points, axis=0).max()) * 50 if len(blockers) else 0.0
        figures = (bool(own.any()), in_frame, size, fills, shares(tracer, blockers, len(blockers)))
        sightings.append(Sighting(frame, camera, detail.is_close, subject.name, *figures))
        if len(blockers):
            distances[subject.name] = float(np.median(framed.depths))
        if (blockers == NOTHING).any():
            seen.append(own)
    # A table-top set is all within reach of the lens, so "on the lens" shrinks with the subject's distance.
    lens = min([LENS_METRES / metres, *(_SHARE_OF_SUBJECT_DISTANCE * each for each in distances.values())])
    # What lies beyond the lens matters only where no subject is seen from outside, so a glance stops there.
    is_settled = not detail.is_close and any(tracer.nearest[own].min() > 0 for own in seen)
    whole = tracer.trace(samples_in(FRAME, detail.view), far=np.full(detail.view, lens) if is_settled else None)
    is_other, inside = ~np.append(is_subject, True)[whole.pieces], _enclosure(tracer, whole)
    view = WholeView(
        frame,
        camera,
        detail.is_close,
        filled=shares(tracer, whole.pieces[is_other], detail.view, most=1),
        on_lens=shares(tracer, whole.pieces[is_other & (whole.depths < lens)], detail.view),
        inside=None if inside is None else tracer.snapshot.pieces[inside].owner,
        wall_metres=0.0 if inside is None else float(np.median(whole.depths[whole.pieces == inside])) * metres,
        subjects_due=len(subjects),
        subjects_seen=sum(inside is None or not own[inside] for own in seen),
    )
    return Look(view, sightings, whole, distances)


def shares(tracer: Tracer, pieces: Ints, total: int, most: int | None = None) -> dict[str, float]:
    """The percentage of `total` that each object has among `pieces`, largest first."""
    counts: Counter[str] = Counter()
    for piece, count in Counter(pieces[pieces != NOTHING].tolist()).items():
        counts[tracer.snapshot.pieces[piece].owner] += count
    return {name: 100 * count / total for name, count in counts.most_common(most)}


def _framing(tracer: Tracer, own: Mask, detail: Detail) -> tuple[Hits, float, float]:
    """The subject alone: its samples in frame, the percentage of the view they fill, and of its outline they are."""
    ahead = own & (tracer.farthest > 0)
    windows = tracer.windows[ahead]
    window = np.array([windows[:, 0].min(axis=0, initial=np.inf), windows[:, 1].max(axis=0, initial=-np.inf)])
    framed, area = _outline(tracer, ahead, np.clip(window, *FRAME), detail.subject, clipped=True)
    if not area:
        return framed, 0.0, 0.0
    unclipped = (
        tracer.nearest[ahead].min() >= tracer.frustum.near and tracer.farthest[ahead].max() <= tracer.frustum.far
    )
    if unclipped and (np.abs(window) <= 1).all():
        return framed, 25 * area, 100.0
    everything, whole_area = _outline(tracer, ahead, np.clip(window, *_WIDEST), detail.subject, clipped=False)
    within = (np.abs(everything.points) <= 1).all(axis=1)
    if within.all() and unclipped:
        return framed, 25 * area, 100.0
    return framed, 25 * area, 100 * area / max(whole_area, area)


def _outline(tracer: Tracer, own: Mask, window: Floats, wanted: int, clipped: bool) -> tuple[Hits, float]:
    """The samples that meet the subject in `window`, and their area. A slender subject gets a denser second try."""
    window_area = float(np.maximum(window[1] - window[0], 0).prod())

    def attempt(count: int) -> Hits:
        points = samples_in(window, count)
        return (tracer.trace(points, own) if clipped else tracer.trace(points, own, 1e-6, np.full(count, np.inf))).met()

    count = 2 * wanted if window_area else 0
    hits = attempt(count)
    if count and len(hits.points) < wanted / 2:
        count *= min(wanted // max(len(hits.points), 1), _MOST_DENSER)
        hits = attempt(count)
    return hits, window_area * len(hits.points) / max(count, 1)


def _enclosure(tracer: Tracer, whole: Hits) -> int | None:
    """The piece that takes most of the view, if the camera is inside it."""
    counts = np.bincount(whole.pieces + 1)
    piece = int(counts.argmax()) - 1
    if piece == NOTHING or counts.max() < len(whole.pieces) / 2 or tracer.nearest[piece] > 0:
        return None
    return piece if tracer.is_inside(piece) else None
