"""The stock theatre's measurements and names, which the cue book, the planner and the builder share.

x runs to the audience's right, y upstage and z up, in metres from the middle of the acting area.
"""

FPS = 24
# Frame 1 is time 0. On frame 0 the controls are held, while the joints form.
HELD_FRAME = 0
LONGEST_PLAY = 3600

FLOOR = (-4.5, -0.7, 4.5, 1.2)  # left, front, right, back
# How far a path may lower a puppet through the floor, and lift it.
ROD_HEIGHTS = (-1.5, 2.5)
# In front of the stage and below it, where the hand-held camera's operator stands.
PIT = (-3.0, -5.5, 3.0, -1.2)
PIT_Z = -0.75
OPENING_HALF_WIDTH = 2.2
OPENING_HEIGHT = 1.9
ARCH_Y = -1.1
CURTAIN_Y = -0.92
BACKDROP_Y = 1.45
DECK_DEPTH = 0.2
DECK_HEIGHT = 0.11
# A painting stands this far behind its deck's front edge.
PAINTING_SETBACK = 0.03

LAMPS = ("key", "wash", "sky")
# Place, aim and focal length.
CAMERA_SETUPS = {
    "house": ((0, -11.1, 1.9), (0, ARCH_Y, 1.14), 63),
    "close": ((0, -11.1, 1.5), (0, 0, 0.85), 104),
    "catwalk": ((1.4, -7.2, 3.3), (0, -0.9, 1.15), 41),
    "handheld": ((2.6, -5.0, 0.8), (0, 0, 0.8), 40),
    "backstage": ((0, 9, 0.01), (0, 0, 0.01), 58),
}
# The backstage camera stands behind the backdrop, level with the floor, and sees only what is further than this.
BACKSTAGE_CUTAWAY = CAMERA_SETUPS["backstage"][0][1] - BACKDROP_Y + 0.02
CAMERAS = tuple(CAMERA_SETUPS)
SCREENS = ("left", "right")
SUBTITLES = "subtitles"  # in place of a screen, for a line that is not projected
HANDS = ("right", "left")
TUNES = ("lullaby", "waltz", "march")
MUSIC_DIP_DB = 12


def frame_at(seconds: float) -> int:
    return 1 + round(seconds * FPS)
