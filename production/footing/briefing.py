"""From a request and the source's performance to the problem that the solver is given."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...checks.footing.brief import Brief
from ...checks.footing.contacts import detect_resting
from ...checks.footing.intent import placed
from ...checks.footing.limits import LIMITS
from ...checks.footing.performance import Performance, leg_lengths
from ...checks.footing.phases import detect_cuts, detect_support, runs, segments, spell, with_touches
from ...checks.footing.resting import above_plane
from ...core.arrays import Floats, Mask
from ...core.errors import BadInput
from ...core.findings import Finding
from ...core.limits import Limits
from ...scene.footing.camera_track import CameraPose, CameraTrack
from ...scene.footing.character import Character, Leg
from ...scene.footing.playback import asked, others_of
from ...scene.footing.shot import Reading, Shot
from ...scene.footing.steering import stretches
from ...solvers.footing.problem import Problem
from ...solvers.footing.riding import follow
from .request import Phase, Request

_DEPTHS_EACH_WAY = 10
_LONGEST_LEAP_SECONDS = 1.0
_FEWEST_SUPPORTED = 0.25
_LOWEST_RISER, _TOUCH = 0.03, 0.001
_STILL_OF_LEG = 2e-5


def out_of_risers(source: Performance, shot: Shot) -> Performance:
    """A toe that pokes into a riser is measured down to the tread that its sole is over.

    Else a move would keep that depth, and bury the whole shoe in ground that has no riser.
    """
    points, floor = source.outlines, (source.soles[..., 2] - source.clearance)[..., None]
    if not (source.outline_clearance < -_TOUCH).any():
        return source
    heights = points[..., 2] - asked(shot.ground, points, np.arange(len(points)))
    above_floor = points[..., 2] - floor
    pokes = (heights < np.minimum(above_floor, 0) - _LOWEST_RISER) & np.isnan(above_plane(points, heights))
    return replace(source, outline_clearance=np.where(pokes, above_floor, source.outline_clearance))


def problem_for(request: Request, reading: Reading, source: Performance, in_force: Limits) -> Problem:
    shot, character = reading.shot, reading.character
    cuts = _cuts(request, source)
    _require_terrain(source, cuts, shot.timeline.fps, character.terrain)
    move, depth_axis = _directions(request, shot.cameras[0])
    support = _support(request.phases, character.legs, source, cuts, shot.timeline.fps)
    heading, ride = follow(source, support, move, np.radians(request.turn), shot.drift if shot.ground_moves else None)
    rig = shot.scene.objects[character.rig]
    brief = Brief(
        rig=character.rig,
        feet=tuple(leg.foot for leg in character.legs),
        parts=tuple(character.parts),
        others=tuple(name for names in others_of(shot.scene, character) for name in names),
        fps=shot.timeline.fps,
        support=support,
        cuts=cuts,
        move=move,
        depth_axis=depth_axis,
        max_depth=request.max_depth,
        limits=request.limits_over(in_force),
        clean=request.clean,
        heading=heading,
        ride=ride,
        held=_held(reading, source, placed(source, heading, ride), move, support, cuts),
        rests=_rest_names(character)[: source.rests.shape[1]],
        resting=detect_resting(source, shot.timeline.fps),
        ankles=tuple(leg.foot != leg.knee for leg in character.legs),
        stretchy=tuple(leg.foot for leg in character.legs if stretches(rig, leg)),
    )
    depths = _depths(request.max_depth, source)
    return Problem(source, brief, depths, shot.ground, shot.drift, shot.surface, shot.sight)


def within_defaults(problem: Problem) -> Problem | None:
    """The same problem with no limit looser than its default, and no more depth; None if it is that already."""
    brief, defaults = problem.brief, {limit.id: limit.default for limit in LIMITS}

    def capped(values: Mapping[str, float]) -> dict[str, float]:
        return {name: min(value, defaults.get(name, value)) for name, value in values.items()}

    subjects = {subject: capped(own) for subject, own in brief.limits.subjects.items()}
    limits = replace(brief.limits, scene=capped(brief.limits.scene), subjects=subjects)
    depth = min(brief.max_depth, Request.max_depth)
    if (limits, depth) == (brief.limits, brief.max_depth):
        return None
    return replace(problem, brief=replace(brief, limits=limits, max_depth=depth), depths=_depths(depth, problem.source))


def doubts_about(brief: Brief) -> tuple[Finding, ...]:
    """A stretch that dips, or contacts that wander as in noisy capture, leave the true contacts unguarded."""
    supported, count = int(brief.support.any(axis=1).sum()), len(brief.support)
    if supported >= _FEWEST_SUPPORTED * count:
        return ()
    cause = f"A foot supports on only {supported} of {count} frames, and footing is kept on those alone."
    fix = "If the character is on the ground for longer, correct its phases, or leave out the frames that dip lowest."
    return (Finding("support_phases", "warning", brief.rig, cause=cause, fix=fix, stage="plan"),)


def _depths(most: float, source: Performance) -> Floats:
    steps = _DEPTHS_EACH_WAY if most > 1e-3 * leg_lengths(source.joints).mean() else 0
    return np.arange(-steps, steps + 1) * most / _DEPTHS_EACH_WAY


def _held(
    reading: Reading, source: Performance, placed: Performance, move: Floats, support: Mask, cuts: Sequence[int]
) -> Mask:
    """The frames that repeat the pose before them. On ground that moves, none can."""
    count, shoes = len(support), placed.outlines + move
    drift = reading.shot.drift(np.arange(count).repeat(shoes[0].size // 3), shoes.reshape(-1, 3)).reshape(count, -1)
    poses = np.hstack([each.reshape(count, -1) for each in (source.joints, source.outlines, source.samples, support)])
    changes = np.hstack([np.diff(poses, axis=0, prepend=np.inf), drift, source.ground_steps.reshape(count, -1)])
    held: Mask = np.abs(changes).max(axis=1) < _STILL_OF_LEG * leg_lengths(source.joints).mean()
    held[list(cuts)] = False
    return held


def _rest_names(character: Character) -> tuple[str, ...]:
    return *(arm.foot for arm in character.arms), *(leg.knee for leg in character.legs), "the seat"


def _directions(request: Request, camera: CameraPose | None) -> tuple[Floats, Floats]:
    """The whole move and the depth axis. Both go by the first frame's camera, laid level."""
    move = np.array(request.move, dtype=float)
    if camera:
        _, up, back = CameraTrack.of([camera]).matrix[0, :3, :3].T
        # A camera that looks straight down has no level view direction: the top of its picture stands in.
        away = -back[:2] if np.linalg.norm(back[:2]) > 1e-3 else up[:2]
    elif request.camera_right:
        raise BadInput("The scene has no active camera, so there is no camera-right. Give the move as X, Y and Z.")
    else:
        away = np.array([-move[1], move[0]]) if move[:2].any() else np.array([0.0, 1.0])
    away = away / np.linalg.norm(away)
    return move + request.camera_right * np.array([away[1], -away[0], 0.0]), away


def _cuts(request: Request, source: Performance) -> tuple[int, ...]:
    declared = [_row(frame, source, "cut") for frame in request.cuts]
    return tuple(sorted({*declared, *(detect_cuts(source.joints) if request.detect_cuts else ())} - {0}))


def _support(
    phases: Sequence[Phase], legs: Sequence[Leg], source: Performance, cuts: Sequence[int], fps: float
) -> Mask:
    support = with_touches(detect_support(source.clearance, cuts), source, cuts, fps)
    for phase in phases:
        rows = slice(_row(phase.first, source, "phase"), _row(phase.last, source, "phase") + 1)
        support[rows, _foot(phase.foot, legs)] = phase.supports
    if (groundless := support & np.isnan(source.clearance)).any():
        foot, frames = legs[groundless.any(axis=0).argmax()].foot, source.frames[groundless.any(axis=1)]
        raise BadInput(f"{foot} cannot support on {spell(frames)}: there is no terrain under it.")
    return support


def _foot(name: str, legs: Sequence[Leg]) -> int:
    for index, leg in enumerate(legs):
        if name.casefold() in (leg.foot.casefold(), str(leg.control or leg.foot).casefold()):
            return index
    raise BadInput(f"There is no foot called {name}. The feet are {', '.join(leg.foot for leg in legs)}.")


def _row(frame: int, source: Performance, kind: str) -> int:
    first, last = source.frames[[0, -1]]
    if not first <= frame <= last:
        raise BadInput(f"A {kind} names frame {frame}, but the shot runs from {first} to {last}.")
    return int(frame - first)


def _require_terrain(source: Performance, cuts: Sequence[int], fps: float, terrain: Sequence[str]) -> None:
    """The source may leap a gap, but not start, end or stay off its terrain."""
    for rows in segments(cuts, len(source.frames)):
        frames = source.frames[rows]
        for run in runs(np.isnan(source.clearance[rows]).all(axis=1)):
            if run.start == 0 or run.stop == len(frames) or run.stop - run.start > _LONGEST_LEAP_SECONDS * fps:
                raise BadInput(
                    f"There is no terrain under the character's own path on {spell(frames[run])} "
                    f"(looked for {', '.join(terrain[:5])}). Name all the ground that it walks on."
                )
