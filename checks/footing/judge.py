"""Turn the figures of a move into findings, and into one row of the table of methods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.findings import Finding, Stage, Status
from ...core.limits import Limit
from ..replay_limit import REPLAY
from . import limits
from .brief import Brief
from .figures import Figure, depth_used, measure
from .intent import Intent
from .performance import Performance
from .phases import runs, spell
from .row import Row
from .speed import raw_speed

_WARNINGS = (limits.FRAMING,)
_AT_AN_EDGE = {limits.CORRECTION_SPEED.id, limits.SUPPORT.id, limits.PENETRATION.id}
_NEED_CAMERA = (limits.OCCLUSION, limits.FRAMING)

# What happened to the subject, and what to do about it.
_WORDS = {
    limits.SUPPORT: (
        "{subject} changes its clearance by {figure} while it supports",
        "Choose an offset with more even ground, or correct that foot's support phases.",
    ),
    limits.FOOT_SLIDE: (
        "{subject} gains {figure} of slide while it is planted",
        "Check that the right control drives this foot throughout the shot.",
    ),
    limits.CORRECTION_SPEED: (
        "The correction of {subject} moves at {figure} beyond what the ground demands",
        "The ground changes too quickly there. Choose another offset, allow more depth, "
        "or correct the support phases and cuts.",
    ),
    limits.OCCLUSION: (
        "Other objects hide {figure} more of the {subject}",
        "Allow more depth, choose another offset, or move what stands in the way.",
    ),
    limits.LIMB_LENGTH: (
        "The lower leg of {subject} changes its length by {figure}",
        "Choose an offset with more even ground, or name the control that drives this foot.",
    ),
    limits.ATTACHMENT: (
        "{subject} comes {figure} loose from the bone that holds it",
        "Parent it to the rig, or mute whatever ties it to the set.",
    ),
    limits.PLACEMENT: (
        "{subject} ends up {figure} from where it was asked to go",
        "Mute whatever ties the body to the set, or name another body control.",
    ),
    limits.BYSTANDER: (
        "{subject} follows the character, and moves by {figure}",
        "Bake its motion or mute its constraint. If it belongs to the character, name it as an attached part.",
    ),
    REPLAY: (
        "After saving and reopening, {subject} plays {figure} differently",
        "Bake the simulations that the character depends on.",
    ),
    limits.PENETRATION: (
        "{subject} sinks {figure} deeper into the terrain than it did",
        "Choose an offset that leaves the shoe more room, or allow more depth.",
    ),
    limits.FOOT_TILT: (
        "{subject} stands {figure} off the angle of its ground",
        "Name a control that turns this foot, or choose an offset with more even ground.",
    ),
    limits.KNEE_SWING: (
        "The knee above {subject} points {figure} away from where it did",
        "Give the leg's IK a pole target, or move the one that it has further in front of the knee.",
    ),
    limits.KNEE_LOCK: (
        "The knee above {subject} locks, {figure} straighter than it may",
        "The leg is too short there. Choose an offset with more even ground, or shorten the stride.",
    ),
    limits.KNEE_POP: (
        "The knee above {subject} pops, {figure} faster than it moved",
        "The step is too quick for that ground. Choose another offset, or give the step more frames.",
    ),
    limits.CONTACT: (
        "{subject} leaves what it rests on by {figure}",
        "Put what it rests on within its reach at the new place, or waive this contact.",
    ),
    limits.HOLD: (
        "{subject} moves by {figure} while its pose is held",
        "Use the coordinated method, and mute whatever moves the rig on held frames.",
    ),
    limits.FRAMING: (
        "{figure} more of the {subject} is outside the picture",
        "Look at it through the camera, and choose a smaller offset if that matters.",
    ),
}


@dataclass(frozen=True)
class Verdict:
    findings: tuple[Finding, ...]
    row: Row
    figures: Mapping[Limit, Figure]


def judge(brief: Brief, source: Performance, result: Performance, stage: Stage) -> Verdict:
    figures = measure(brief, source, result)
    findings = [each for figure in figures.values() for each in findings_of(figure, brief, source.frames, stage)]
    findings = [_with_skating(each, brief, source) for each in findings]
    failed = np.hstack([beyond(figure, brief) for limit, figure in figures.items() if limit not in _WARNINGS])
    depth = depth_used(brief, source, result)
    row: Row = {
        "frames": len(failed),
        "frames_passed": int((~failed.any(axis=1)).sum()),
        "supports": int(brief.support.sum()),
        "supports_passed": int((brief.support & ~beyond(figures[limits.SUPPORT], brief)).sum()),
        "support_mm": float(figures[limits.SUPPORT].values.max()),
        "speed": float(figures[limits.CORRECTION_SPEED].values.max()),
        "raw_speed": float(raw_speed(brief, source, result).max()),
        "occlusion_points": float(figures[limits.OCCLUSION].values.max()),
        "depth": float(depth[np.abs(depth).argmax()]),
    }
    return Verdict(tuple(findings), row, figures)


def beyond(figure: Figure, brief: Brief) -> Mask:
    """Where the figure breaks its limit, `(frames, subjects)`. NaN does, unless it stands for a missing camera."""
    bounds = brief.bounds(figure.limit, figure.subjects)
    return figure.values > bounds if figure.limit in _NEED_CAMERA else ~(figure.values <= bounds)


def findings_of(figure: Figure, brief: Brief, frames: Ints, stage: Stage) -> tuple[Finding, ...]:
    """One finding for each subject, at its worst frame. Waivers act only here, so none excuses a missing answer."""
    columns = zip(figure.subjects, figure.values.T, beyond(figure, brief).T, strict=True)
    return brief.limits.waived(
        replace(_finding(figure.limit, subject, values, brief, frames, frames[broken]), stage=stage)
        for subject, values, broken in columns
    )


def _with_skating(finding: Finding, brief: Brief, source: Performance) -> Finding:
    """A move keeps the source's slide. No foothold is left where that takes a shoe across an edge."""
    is_at_an_edge = finding.status == "refused" and finding.check in _AT_AN_EDGE and finding.subject in brief.feet
    if brief.clean or not is_at_an_edge:
        return finding
    foot, intent = brief.feet.index(finding.subject), Intent.of(brief, source)
    row, length = finding.frame - source.frames[0], np.ptp(source.outlines[0, foot], axis=0).max()
    for stance in (each for each in runs(intent.planted[:, foot]) if each.start - 1 <= row <= each.stop):
        if (slide := np.linalg.norm(np.ptp(intent.steps[stance, foot].cumsum(axis=0), axis=0))) > length:
            cause = f"{finding.cause} In the source it slides {1000 * slide:.0f} mm in that stance."
            return replace(finding, cause=cause, fix="Tick Clean Up, or give --clean, to lock it where it lands.")
    return finding


def _finding(limit: Limit, subject: str, values: Floats, brief: Brief, frames: Ints, broken: Ints) -> Finding:
    worst, bound = int(values.argmax()), brief.limits.of(limit, subject)
    frame, measured = int(frames[worst]), float(values[worst])
    if np.isnan(measured) and not len(broken):
        cause, fix = f"The scene has no camera to see the {subject} from.", "Give the scene an active camera."
        return limit.not_measured(subject, bound, cause=cause, fix=fix)
    if limit == limits.FOOT_TILT and not brief.ankles[brief.feet.index(subject)]:
        cause, fix = (
            f"{subject} has no ankle, so it cannot be tilted.",
            "If it has a sole, give that a bone of its own.",
        )
        return limit.not_measured(subject, bound, cause=cause, fix=fix)
    if not len(broken):
        return limit.finding(subject, measured, bound, frame=frame)

    what, fix = _WORDS[limit]
    if limit == limits.LIMB_LENGTH and subject in brief.stretchy:
        fix = "Turn off the leg's IK stretch, or choose an offset with more even ground."
    if np.isnan(measured):
        missing = "nothing to rest on" if limit == limits.CONTACT else "no terrain under it"
        cause = f"{subject} has {missing} on {spell(frames[np.isnan(values)])}."
    else:
        what = what.format(subject=subject, figure=f"{measured:.2f} {limit.unit}")
        cause = f"{what} at frame {frame} (limit {bound:g} {limit.unit}, broken on {spell(broken)})."
    past: Status = "warning" if limit in _WARNINGS else "refused"
    details = {"frames": broken.tolist()}
    return limit.finding(subject, measured, bound, past=past, frame=frame, cause=cause, fix=fix, details=details)
