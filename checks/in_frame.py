"""In frame: each declared subject renders, inside the frame and the clipping range of the live camera."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .view.sightings import Sighting, ViewFacts, frames_of, sightings_of, worst

ID = "in_frame"
IN_FRAME = Limit(ID, "In Frame", 50.0, "%", ceiling=False)
VIEW = Track("view", ViewFacts)


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts = recording.facts(VIEW)
    sightings = sightings_of(facts)
    for subject in facts["subjects"]:
        if subject in sightings:
            yield judge_subject(sightings[subject], limits)
        else:
            reason = next(iter(facts["unmeasurable"]), "its frames and its camera never come up in the show")
            yield Finding(ID, "not_measured", subject, cause=f"{subject} was not looked for: {reason}.")


def judge_subject(sightings: Sequence[Sighting], limits: Limits) -> Finding:
    seen = worst(sightings, lambda sighting: -sighting.framed)
    name, limit = seen.subject, limits.of(IN_FRAME, seen.subject)
    details = {"camera": seen.camera, "outline_in_frame": seen.in_frame, "fills": seen.fills}
    finding = IN_FRAME.finding(name, seen.framed, limit, frame=seen.frame, details=details)
    if finding.status == "passed":
        return finding
    when = frames_of(each for each in sightings if each.framed < limit)
    if not seen.renders:
        cause = f"Nothing of {name} renders at frame {seen.frame}: it is hidden, deleted, clear, or has no faces."
        fix = f"Make it render on {when}, or change when it is a subject."
    else:
        cause = f"{seen.in_frame:.0f}% of {name} is in the view of {seen.camera} at frame {seen.frame} "
        cause += f"(limit {limit:.0f}%)."
        fix = f"Reframe {when}, check the camera's clipping, or change when it is a subject."
    return replace(finding, cause=cause, fix=fix)


CHECK = Check(ID, "In Frame", ("view",), judge, (IN_FRAME,))
