"""View blocked: nothing hides a declared subject, sits on the lens, fills the view or shuts the camera in."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.findings import STATUSES, Finding, Status
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .in_frame import VIEW
from .view.sightings import Sighting, WholeView, frames_of, listed, sightings_of, worst

ID = "view_blocked"
BLOCKED = Limit(ID, "Subject Blocked", 25.0, "%")
LENS_COVERED = Limit("lens_covered", "Lens Covered", 50.0, "%")
VIEW_FILLED = Limit("view_filled", "View Filled", 95.0, "%")


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(VIEW)
    for sightings in sightings_of(facts).values():
        yield judge_subject(sightings, limits)
    by_camera: dict[str, list[WholeView]] = {}
    for view in facts["views"]:
        by_camera.setdefault(view.camera, []).append(view)
    left_out, cameras = facts.get("left_out"), [judge_camera(views, limits) for views in by_camera.values()]
    yield from (each for each in cameras if each.status != "passed" or not left_out)
    if left_out:
        cause = f"No subject is declared, so {left_out} of {len(recording.timeline.show)} frames were not looked at."
        fix = "Declare a subject, or use Check View or `stagecheck view`."
        yield Finding(ID, "not_measured", "Camera view", cause=cause, fix=fix)
    for reason, frame in facts["unmeasurable"].items():
        yield Finding(ID, "not_measured", "Camera view", frame=frame, cause=f"The view was not measured: {reason}.")
    if unseen := facts["subjects"] and facts["unseen"]:
        cause = (
            f"Hair, points and Grease Pencil are not traced, so {', '.join(unseen[:5])} may hide more than is found."
        )
        yield Finding(ID, "not_measured", "Hair, points and strokes", cause=cause, details={"objects": unseen})


def judge_subject(sightings: Sequence[Sighting], limits: Limits) -> Finding:
    seen = worst(sightings, lambda sighting: sighting.blocked if sighting.fills else -math.inf)
    name, limit = seen.subject, limits.of(BLOCKED, seen.subject)
    if not seen.fills:
        return Finding(ID, "not_measured", name)
    blocker = next(iter(seen.blockers), None)
    details = {"camera": seen.camera, "blocker": blocker, "blockers": seen.blockers}
    finding = BLOCKED.finding(name, seen.blocked, limit, frame=seen.frame, details=details)
    if finding.status == "passed":
        return finding
    return replace(
        finding,
        cause=f"{seen.blocked:.0f}% of {name} is hidden from {seen.camera} at frame {seen.frame} (limit {limit:g}%), "
        f"by {listed(seen.blockers)}.",
        fix=f"Move {blocker} or the camera on {frames_of(each for each in sightings if each.blocked > limit)}.",
    )


def judge_camera(views: Sequence[WholeView], limits: Limits) -> Finding:
    """The gravest of what is wrong with one camera's view."""
    findings = [_shut_in(views), _on_lens(views, limits), _filled(views, limits)]
    return min(filter(None, findings), key=lambda finding: STATUSES.index(finding.status))


def _about(view: WholeView, status: Status, fault: str, blocker: str | None) -> Finding:
    return Finding(ID, status, view.camera, frame=view.frame, unit="%", details={"fault": fault, "blocker": blocker})


def _shut_in(views: Sequence[WholeView]) -> Finding | None:
    view = worst(views, lambda view: view.is_shut_in)
    if not view.is_shut_in:
        return None
    return replace(
        _about(view, "refused", "inside", view.inside),
        measured=view.fill or None,
        cause=f"{view.camera} is inside {view.inside} at frame {view.frame}, and sees its inner side from "
        f"{view.wall_metres * 1000:.0f} mm.",
        fix=f"Move the camera out on {frames_of(each for each in views if each.is_shut_in)}, or hide {view.inside} "
        "from it.",
    )


def _on_lens(views: Sequence[WholeView], limits: Limits) -> Finding:
    """With no subject, a thing at the lens may be a macro shot's whole point, so it is only a warning."""
    limit = limits.of(LENS_COVERED, views[0].camera)
    view = worst(views, lambda view: view.covered + 100 * (view.covered > limit and view.subjects_due > 0))
    blocker = next(iter(view.on_lens), None)
    finding = replace(_about(view, "passed", "on_lens", blocker), measured=view.covered, limit=limit)
    if view.covered <= limit:
        return finding
    return replace(
        finding,
        status="refused" if view.subjects_due else "warning",
        cause=f"{blocker} sits on the lens of {view.camera} at frame {view.frame}: {view.covered:.0f}% of the view is "
        f"covered (limit {limit:g}%).",
        fix=f"Move it or the camera on {frames_of(each for each in views if each.covered > limit)}."
        + ("" if view.subjects_due else " If it is what the shot shows, declare it a subject."),
    )


def _filled(views: Sequence[WholeView], limits: Limits) -> Finding | None:
    """A backdrop may fill the view behind a subject. With no subject to be seen, the picture is of one thing only."""
    limit = limits.of(VIEW_FILLED, views[0].camera)
    view = worst(views, lambda view: 0 if view.subjects_seen else view.fill)
    if view.subjects_seen or view.fill <= limit:
        return None
    (blocker,) = view.filled
    when = frames_of(each for each in views if each.fill > limit and not each.subjects_seen)
    return replace(
        _about(view, "refused" if view.subjects_due else "warning", "filled", blocker),
        measured=view.fill,
        limit=limit,
        cause=f"{blocker} fills {view.fill:.0f}% of the view of {view.camera} at frame {view.frame} (limit {limit:g}%)"
        + (", from inside." if view.inside else "."),
        fix=f"Move it or the camera on {when}. If it is what the shot shows, declare it a subject.",
    )


CHECK = Check(ID, "View Blocked", ("view",), judge, (BLOCKED, LENS_COVERED, VIEW_FILLED))
