"""The schema of what the audience reads, hears and looks through: lines, cameras, music and effects."""

from ...core.toml.vocabulary import either, exactly, number, several, text, whole, word
from .. import layout
from .cue_schema import DURATION, WHO, cue

_COMMAND = several("A generator and its arguments.", text("An argument."), 100, minItems=1)
_FILE = text("A sound file.")
_GAIN = number("Decibels above the play's other sounds, or below them.", -60, 20)
_SEED = whole("Another number gives another result.", 0, 2**31, default=1)

VOICE = {**_COMMAND, "description": "A generator that speaks {text} into {output}, for all its lines."}
FOG = number("Fog on the stage: 0.3 is a haze, and 1 nearly hides the backdrop.", 0, 1)

CUES = [
    cue(
        "line",
        "Project a line on a dialogue screen, and speak it if it has a voice.",
        {"text": text("The words.", maxLength=120), "duration": DURATION},
        {
            "who": WHO,
            "screen": word("Another screen than the speaker's own, or none.", (*layout.SCREENS, layout.SUBTITLES)),
            "voice": either("The line as spoken.", _FILE, _COMMAND),
            "gain": _GAIN,
        },
    ),
    cue(
        "camera",
        "Cut to a camera.",
        {"camera": text(f"{', '.join(layout.CAMERAS)}, or a camera of the prepared stage.")},
        {
            "aim": text("The puppet or scenery that the hand-held camera follows."),
            "distance": number("The hand-held camera's distance from its aim, in metres.", 1, 10, default=3),
        },
    ),
    cue(
        "push",
        "Roll the live camera towards what it aims at, or away.",
        {
            "to": number("How many times as large its aim then looks: 1 is as it was cut to.", 0.5, 4),
            "duration": DURATION,
        },
    ),
    cue(
        "pan",
        "Turn the live camera to another aim.",
        {
            "to": either(
                "Its aim.",
                text('A puppet or scenery to follow, or "stage" for the aim that it was cut to.'),
                exactly("[x, height] in metres.", 2, number("Metres.", -10, 10)),
            ),
            "duration": DURATION,
        },
    ),
    cue(
        "music",
        "Play music: give one of tune, file and command.",
        {"duration": DURATION},
        {
            "tune": word("A tune for the built-in music box to compose.", layout.TUNES),
            "file": _FILE,
            "command": _COMMAND,
            "seed": _SEED,
            "gain": _GAIN,
            "dip": number(f"Decibels by which it sinks under a voice: {layout.MUSIC_DIP_DB} otherwise.", 0, 60),
        },
    ),
    cue(
        "sound",
        "Play a sound effect: give a file or a command.",
        {"duration": DURATION},
        {"file": _FILE, "command": _COMMAND, "seed": _SEED, "gain": _GAIN},
    ),
]
