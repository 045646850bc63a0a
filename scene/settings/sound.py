"""A scene's loudness target, and the record of who has listened to its mix."""

from datetime import UTC, datetime
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...checks.sound.judging import Listening
from ...checks.sound.targets import PRESETS, Target
from ...core.errors import BadInput

FORMAT = 1

# Files store the numbers, so these never change.
_PRESET_NUMBERS = {"ebu-r128": 2, "atsc-a85": 3, "streaming": 4, "ebu-r128-2020": 5}


def _identifier(preset: str) -> str:
    return preset.upper().replace("-", "_")


def _item(preset: str) -> tuple[str, str, str, int]:
    target = PRESETS[preset]
    says = (
        f"{target.lufs:g} LUFS within {target.tolerance_lu:g} LU, and peaks of at most {target.true_peak_dbtp:g} dBTP"
    )
    return _identifier(preset), target.name[0].upper() + target.name[1:], says, _PRESET_NUMBERS[preset]


class StagecheckSoundSettings(bpy.types.PropertyGroup):
    format: IntProperty(name="Format", description="The layout of these settings", default=1, options={"HIDDEN"})
    target: EnumProperty(
        name="Target",
        description="The loudness that the scene's mix must have",
        items=[
            ("NONE", "None", "Refuse only sound that is missing, undecodable or above 0 LUFS", 0),
            *map(_item, PRESETS),
            ("CUSTOM", "Custom", "A loudness, tolerance and true peak of your own", 1),
        ],
    )
    lufs: FloatProperty(name="Loudness", description="Integrated loudness, in LUFS", default=-23, min=-70, max=0)
    tolerance_lu: FloatProperty(name="Tolerance", description="How far off it may be, in LU", default=1, min=0, max=70)
    true_peak_dbtp: FloatProperty(
        name="True Peak", description="The highest true peak, in dBTP", default=-1, min=-70, max=20
    )
    listened_by: StringProperty(name="Listened By", description="Who has listened to the mix")
    listened_when: StringProperty(name="Listened On", description="When they did")
    listened_digest: StringProperty(name="Digest", description="The hash of the samples that they heard")


CLASSES = (StagecheckSoundSettings,)


def target_of(scene: bpy.types.Scene) -> Target | None:
    settings = _settings(scene)
    if settings is None:
        return None
    if settings.target == "CUSTOM":
        typed = (round(value, 4) for value in (settings.lufs, settings.tolerance_lu, settings.true_peak_dbtp))
        return Target(*typed)
    return next((target for preset, target in PRESETS.items() if _identifier(preset) == settings.target), None)


def listening_of(scene: bpy.types.Scene) -> Listening | None:
    settings = _settings(scene)
    if settings is None or not settings.listened_by:
        return None
    return Listening(settings.listened_by, settings.listened_when, settings.listened_digest)


def set_loudness_target(scene: bpy.types.Scene, target: Target | str | None) -> None:
    """Give the scene's mix a target of your own, a preset such as "ebu-r128", or none."""
    if not (settings := _settings(scene)):
        raise BadInput("Enable the Stagecheck add-on, or call stagecheck.register(), before setting a target.")
    if isinstance(target, str) and target not in PRESETS:
        raise BadInput(f"There is no preset {target}; there are {', '.join(PRESETS)}.")
    preset = next((name for name, each in PRESETS.items() if target in (name, each)), None)
    settings.format, settings.target = FORMAT, _identifier(preset) if preset else "CUSTOM" if target else "NONE"
    if isinstance(target, Target):
        settings.lufs, settings.tolerance_lu = target.lufs, target.tolerance_lu
        settings.true_peak_dbtp = target.true_peak_dbtp


def record_listening(scene: bpy.types.Scene, by: str, digest: str) -> None:
    settings = _settings(scene)
    settings.listened_by, settings.listened_digest, settings.format = by, digest, FORMAT
    settings.listened_when = datetime.now(UTC).isoformat(timespec="seconds")


def _settings(scene: bpy.types.Scene) -> Any:
    """None where the add-on is not enabled."""
    settings = getattr(scene, "stagecheck_sound", None)
    if settings and settings.format > FORMAT:
        raise BadInput(f"The scene's sound settings have format {settings.format}; update Stagecheck to read them.")
    return settings


def register() -> None:
    bpy.types.Scene.stagecheck_sound = PointerProperty(type=StagecheckSoundSettings)


def unregister() -> None:
    del bpy.types.Scene.stagecheck_sound
