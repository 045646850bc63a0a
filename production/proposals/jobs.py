"""The jobs behind proposals of actions: fingerprint a file by subject, and put one file's actions into another."""

from typing import Any

import bpy

from ...cache_io import baking
from ...cache_io.save_as import open_at, save
from ...core.errors import BadInput
from ...scene.dependencies import Dependencies
from ...scene.simulations import simulations_of
from ...scene.subject_fingerprints import action_print, animated_blocks, fixed_aspects
from .messages import Animation, MergeActions, ReadAnimation


def read(job: ReadAnimation) -> Animation:
    scene = open_at(job.blend, job.blend)
    parts: dict[str, dict[str, str]] = {}
    users: dict[str, dict[str, tuple[str, str]]] = {}
    for (subject, role), block in animated_blocks().items():
        animation = block.animation_data
        if animation and animation.action and animation.action_slot:
            parts.setdefault(subject, {})[role] = action_print(block)
            users.setdefault(subject, {})[role] = animation.action.name, animation.action_slot.identifier
    return Animation(job.blend, parts, users, fixed_aspects(scene))


def merge(job: MergeActions) -> None:
    """Bakes that read the subjects taken are left to the gate."""
    scene = open_at(job.accepted, job.merged)
    blocks, changed = animated_blocks(), []
    for source, subjects in job.takes:
        wanted = {(subject, role): use for subject in subjects for role, use in source.users.get(subject, {}).items()}
        if gone := sorted(subject for subject, role in wanted.keys() - blocks.keys()):
            raise BadInput(f"The accepted version no longer has {', '.join(gone)}.")
        actions = _appended(str(source.blend), sorted({name for name, _ in wanted.values()}))
        for (subject, role), block in blocks.items():
            if subject in subjects:
                name, slot = wanted.get((subject, role), (None, None))
                _assign(block, actions.get(name), slot)
                changed.append(block)
        for name, action in actions.items():
            action.name = name
    outdated = Dependencies(scene).dependents(changed)
    if stale := [each for each in simulations_of(scene) if each.owner in outdated]:
        baking.empty(scene, stale)
    save(job.merged)


def _appended(blend: str, names: list[str]) -> dict[Any, Any]:
    with bpy.data.libraries.load(blend) as (_, loaded):
        loaded.actions = list(names)
    if missing := [name for name, action in zip(names, loaded.actions, strict=True) if not action]:
        raise BadInput(f"The action {missing[0]} is linked from another file. Make it local, and propose again.")
    return dict(zip(names, loaded.actions, strict=True))


def _assign(block: Any, action: Any, slot: str | None) -> None:
    if not action and not block.animation_data:
        return
    animation = block.animation_data_create()
    old, animation.action = animation.action, action
    if action:
        animation.action_slot = action.slots[slot]
    if old and not old.users:
        bpy.data.actions.remove(old)
