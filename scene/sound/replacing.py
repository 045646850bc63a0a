"""Put another file in the place of one of the scene's sounds."""

import itertools
from pathlib import Path
from typing import Any

import bpy

from ..paths import absolute, relative


def normalised_path(sound: Any) -> Path:
    """A name that is still free: beside the sound's file, or beside the `.blend` for a packed sound."""
    original = absolute(sound.filepath, sound.library)
    folder = Path(bpy.data.filepath).parent if sound.packed_file else original.parent
    names = (f"{original.stem}.normalised{number if number > 1 else ''}.wav" for number in itertools.count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def replace_sound(old: Any, path: Path) -> None:
    """Every strip and speaker that played `old` plays the file. The samples of a packed `old` stay in the `.blend`."""
    new = bpy.data.sounds.load(str(path))
    if old.filepath.startswith("//"):
        new.filepath = relative(path)
    new.use_mono = old.use_mono
    old.user_remap(new)
    if old.packed_file:
        new.pack()
        old.use_fake_user = True
