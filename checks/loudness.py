"""Loudness: every strip and speaker decodes and is not broken, and the mix meets the scene's target."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording
from .catalogue import Check
from .sound.figures import Measurement
from .sound.judging import Clock, Listening, judge_listening, judge_sound
from .sound.targets import LIMITS, Target, target_within

ID = "loudness"
_HOW_TO_LISTEN = "Play the scene, then press I Have Listened in the Sound panel."


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts, timeline = recording.facts("sound"), recording.timeline
    for voice in facts["voices"]:
        yield from _judge_voice(voice, timeline.fps)
    mix = Measurement.from_json(facts["mix"])
    target = target_within(limits, facts["target"] and Target(**facts["target"]), mix.name)
    yield from judge_sound(mix, target, clock=Clock(timeline.show_start, timeline.fps))
    listening = facts["listening"] and Listening(**facts["listening"])
    yield judge_listening(mix.name, mix.digest, listening, _HOW_TO_LISTEN)


def _judge_voice(voice: Mapping[str, Any], fps: float) -> Iterator[Finding]:
    if voice["silenced"]:
        yield Finding(ID, "not_measured", voice["name"], cause=f"{voice['name']} {voice['silenced']}.")
        return
    if voice["is_switched"]:
        cause = f"The muting of {voice['name']} is animated. Blender's mixdown ignores that, so the mix may differ."
        yield Finding("animated_mute", "warning", voice["name"], cause=cause, fix="Animate its volume instead.")
    clock = None if voice["first_frame"] is None else Clock(voice["first_frame"], fps)
    for finding in judge_sound(Measurement.from_json(voice["sound"]), part=True, clock=clock):
        yield replace(finding, details={**finding.details, "sound": voice["file"]})


CHECK = Check(ID, "Loudness", ("sound",), judge, LIMITS)
