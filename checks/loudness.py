"""Loudness: every strip and speaker decodes and is not broken, and the mix meets the scene's target."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NotRequired, TypedDict

from ..core.findings import Finding
from ..core.limits import Limits
from ..core.recording import Recording, Track
from .catalogue import Check
from .sound.figures import Measurement
from .sound.judging import Clock, Listening, judge_listening, judge_sound
from .sound.targets import LIMITS, Target, target_within

ID = "loudness"
_HOW_TO_LISTEN = "Play the scene, then press I Have Listened in the Sound panel."


class Heard(TypedDict):
    """A strip or a speaker. One that is `silenced` says why, and has no more."""

    name: str
    file: str
    silenced: str
    is_switched: NotRequired[bool]
    first_frame: NotRequired[int | None]
    sound: NotRequired[Measurement]


class SoundFacts(TypedDict):
    target: Target | None
    listening: Listening | None
    voices: list[Heard]
    mix: Measurement


SOUND = Track("sound", SoundFacts)
_PARTS = ("true_peak", "clipping", "silence", "decoded", "listened", "animated_mute")


def judge(recording: Recording, limits: Limits) -> Iterator[Finding]:
    facts, timeline = recording.facts(SOUND), recording.timeline
    for voice in facts["voices"]:
        yield from _judge_voice(voice, timeline.fps)
    mix = facts["mix"]
    target = target_within(limits, facts["target"], mix.name)
    yield from judge_sound(mix, target, clock=Clock(timeline.show_start, timeline.fps))
    yield judge_listening(mix.name, mix.digest, facts["listening"], _HOW_TO_LISTEN)


def _judge_voice(voice: Heard, fps: float) -> Iterator[Finding]:
    if voice["silenced"]:
        yield Finding(ID, "not_measured", voice["name"], cause=f"{voice['name']} {voice['silenced']}.")
        return
    if voice["is_switched"]:
        cause = f"The muting of {voice['name']} is animated. Blender's mixdown ignores that, so the mix may differ."
        yield Finding("animated_mute", "warning", voice["name"], cause=cause, fix="Animate its volume instead.")
    clock = None if voice["first_frame"] is None else Clock(voice["first_frame"], fps)
    for finding in judge_sound(voice["sound"], part=True, clock=clock):
        yield replace(finding, details={**finding.details, "sound": voice["file"]})


CHECK = Check(ID, "Loudness", ("sound",), judge, LIMITS, parts=_PARTS)
