"""Render blur: while the shutter is open, nothing makes a move that the whole frames do not show."""

from collections.abc import Iterator

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from ..core.recording import Recording
from .catalogue import Check
from .render_settings import RENDER

BLUR = Limit("render_blur", "Render Blur", 10.0, "mm")
_BEFORE_THE_SHOW = (
    "Blender keeps no frame 0 of a cache, and nothing from before its start. Open the shutter on the frame "
    "(Motion Blur > Position: Start on Frame), or move the shot so that its pre-roll lies on positive frames."
)
_IN_THE_SHOW = "Look at its cache, and at the keys of what carries it, between those frames. Or shorten the shutter."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts, timeline = recording.facts(RENDER), recording.timeline
    for smear in facts["smears"]:
        moment = smear.frame + smear.offset
        is_early, excess_mm = moment < timeline.show_start, smear.excess * timeline.mm_per_unit
        cause = (
            f"{smear.subject} moves {smear.move * timeline.mm_per_unit:.1f} mm between frames {moment:g} and "
            f"{smear.frame}, while the shutter is open: {excess_mm:.1f} mm more than the frames around explain."
        )
        yield BLUR.finding(
            smear.subject,
            excess_mm,
            limits.of(BLUR, smear.subject),
            frame=smear.frame,
            cause=cause,
            fix=_BEFORE_THE_SHOW if is_early else _IN_THE_SHOW,
            repair="shutter" if is_early else None,
        )
    if facts["shutter"] and not facts["smears"] and len(timeline.show) > 1:
        cause = "While the shutter is open, all that simulations move keeps to the path of the whole frames."
        yield BLUR.finding("Scene", 0.0, limits.of(BLUR), cause=cause)


CHECK = Check(BLUR.id, BLUR.title, (RENDER.name,), judge, (BLUR,), edition=2)
