"""What the audience will get through the stock cameras: lines to read, and puppets and touches to see."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...checks import lines
from ...checks.edge_on import is_edge_on, judge_puppet
from ...checks.lines import Fault, Glimpse, PromisedLine, Showing
from ...checks.touch import apart_mm
from ...checks.touch_depth import judge_depth
from ...core.arrays import Floats
from ...core.findings import Finding
from ...core.limits import Limits
from ...solvers.handheld import NoPlace
from ...solvers.planner import rounded_up
from .. import layout
from ..art.backdrops import SCREEN_CENTRES, SCREEN_SIZE
from ..book.cues import Curtain, Line
from ..book.model import Book
from ..lettering import caption, lettering, unshaped
from .blocking import Blocking
from .channels import Channel
from .contacts import held_frames, touch_subject
from .framing import Views, live_views
from .refusals import refusal

_PROJECTOR_FADE = 0.15
# A line's corners, and then its middle and one letter's width and height from there.
_CORNERS = np.array([(across, 0, up) for across in (-0.5, 0.5) for up in (-0.5, 0.5)])
_LETTER = np.array([(0, 0, 0), (1, 0, 0), (0, 0, 1)])


def promised(line: Line) -> PromisedLine:
    frames = layout.frame_at(line.at), layout.frame_at(line.end)
    is_projected = line.screen != layout.SUBTITLES
    return PromisedLine(line.subject, line.owner, line.text, caption(line), *frames, is_projected, bool(line.voice))


def projector_level(line: Line, times: Floats) -> Floats:
    return np.clip(np.minimum(times - line.at, line.end - times) / _PROJECTOR_FADE, 0, 1)


def curtain_shares(book: Book, times: Floats) -> Floats:
    """`(n,)`: how far the curtains' travellers are open."""
    opening = Channel(np.zeros(1))
    for cue in book.each(Curtain):
        opening = opening.easing(cue, np.array([float(cue.to == "open") if isinstance(cue.to, str) else cue.to]))
    return opening.sample(times)[:, 0]


def audience(blocking: Blocking, limits: Limits) -> Iterator[Finding]:
    book = blocking.book
    for line in book.each(Line):
        if line.screen != layout.SUBTITLES and (script := unshaped(caption(line))):
            cause = f"Blender cannot shape {script}, so this line would be drawn wrongly on its screen."
            fix = 'Give it screen = "subtitles", which the film\'s player shapes, or write it another way.'
            yield refusal("line_script", book, line, cause, fix)
    yield from _far_touches(blocking, limits)
    with suppress(NoPlace):  # which the rule `handheld` refuses
        views = live_views(blocking)
        yield from (_line(book, line, views, limits) for line in book.each(Line))
        yield from _edge_on(blocking, views, limits)


def _from_book(book: Book, number: int, finding: Finding) -> Finding:
    cause = f"{book.path.name}:{number}: {finding.cause}"
    return replace(finding, cause=cause, stage="plan", details={**finding.details, "line": number})


def _line(book: Book, line: Line, views: Views, limits: Limits) -> Finding:
    promise = promised(line)
    glimpses = _glimpses(line, promise, views) if promise.is_projected else []
    finding = lines.judge_line(Showing(promise, glimpses), layout.FPS, limits)
    needed = rounded_up(lines.reading_seconds(promise, limits) + 3 / layout.FPS)
    is_own_camera = any(each.camera not in layout.CAMERAS for each in glimpses)
    if finding.status == "refused" and finding.details["fault"] == "brief":
        details = {**finding.details, "retime": {"duration": needed}}
        finding = replace(finding, fix=f"Give it duration = {needed:g}, or shorten it.", details=details)
    elif finding.status == "refused" and (book.stage.file or is_own_camera):
        cause = "The planner does not open the prepared stage, so only the commit can tell whether this line is seen."
        finding = Finding(lines.ID, "not_measured", line.subject, cause=cause, owner=line.owner)
    return _from_book(book, line.line, finding)


def _glimpses(line: Line, promise: PromisedLine, views: Views) -> list[Glimpse]:
    rows = slice(promise.first - 1, promise.end - 1)
    frames = np.arange(1, len(views.names) + 1)[rows]
    (x, z), letters = SCREEN_CENTRES[line.screen], lettering(promise.caption, *np.divide(SCREEN_SIZE, 100))
    offsets = np.vstack([_CORNERS * [letters.width, 0, letters.height], _LETTER]) * letters.size
    places, is_framed = views.project(rows, offsets + np.array([x / 100, layout.ARCH_Y, z / 100]))
    sizes = 100 * np.linalg.norm(places[:, -2:] - places[:, -3:-2], axis=-1).min(axis=1)
    is_seen = is_framed[:, : len(_CORNERS)].all(axis=1) & (views.poses[rows, 1] < layout.ARCH_Y)
    is_lit = projector_level(line, (frames - 1) / layout.FPS) >= lines.LIT_SHARE
    faults: list[Fault] = [
        ("" if seen else "unframed") if lit else "dark" for lit, seen in zip(is_lit, is_seen, strict=True)
    ]
    return list(map(Glimpse, frames.tolist(), views.names[rows], faults, sizes.tolist()))


def _edge_on(blocking: Blocking, views: Views, limits: Limits) -> Iterator[Finding]:
    book, times = blocking.book, blocking.times
    opening = layout.OPENING_HALF_WIDTH * curtain_shares(book, times)
    for name, figure in blocking.figures.items():
        stance = figure.stance(times)
        waists = stance.to_stage(stance.waist)
        normals = np.column_stack([-np.sin(stance.turn), np.cos(stance.turn), np.zeros(len(times))])
        is_seen = views.project(slice(None), waists[:, None])[1][:, 0]
        is_seen &= (np.abs(waists[:, 0]) < opening) | (views.poses[:, 1] > layout.CURTAIN_Y)
        frames = np.flatnonzero(is_seen & is_edge_on(normals, waists - views.poses[:, :3])) + 1
        finding = judge_puppet(name, frames.tolist(), layout.FPS, limits)
        if finding.status != "passed" and finding.frame:
            turns = [move.cue.line for move in figure.channels["turn"].moves if move.start <= times[finding.frame - 1]]
            yield _from_book(book, turns[-1] if turns else figure.actor.line, finding)


def _far_touches(blocking: Blocking, limits: Limits) -> Iterator[Finding]:
    for hold in blocking.holds:
        touch, frames = hold.touch, held_frames(hold, blocking.book.last_frame)
        times = (np.array(frames) - 1.0) / layout.FPS
        fingertip = blocking.figures[touch.who].point(f"{touch.hand}_hand", times)
        depths_mm = apart_mm(fingertip, blocking.target(touch)(times), 1000)[1]
        finding = judge_depth(touch_subject(touch), touch.who, str(touch.target), frames, depths_mm, limits)
        if finding.status != "passed":
            yield _from_book(blocking.book, touch.line, finding)
