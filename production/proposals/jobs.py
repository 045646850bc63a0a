"""The jobs behind proposals of actions: fingerprint a file by subject, and put one file's actions into another."""

from pathlib import Path
from typing import Any

import bpy

from ...cache_io import baking
from ...cache_io.save_as import open_at, save
from ...core.errors import BadInput
from ...scene.dependencies import Dependencies
from ...scene.simulations import simulations_of
from ...scene.subject_fingerprints import action_print, animated_blocks, fixed_aspects


def read(blend: str) -> dict[str, Any]:
    """`users` gives the action and the slot of each subject's data-blocks."""
    scene = open_at(Path(blend), Path(blend))
    parts: dict[str, dict[str, str]] = {}
    users: dict[str, dict[str, tuple[str, str]]] = {}
    for (subject, role), block in animated_blocks().items():
        animation = block.animation_data
        if animation and animation.action and animation.action_slot:
            parts.setdefault(subject, {})[role] = action_print(block)
            users.setdefault(subject, {})[role] = animation.action.name, animation.action_slot.identifier
    return {"parts": parts, "fixed": fixed_aspects(scene), "users": users}


def merge(accepted: str, takes: list[dict[str, Any]], merged: str) -> None:
    """Each take gives a `blend`, its `users` and the `subjects` to take. Bakes that read those are left to the gate."""
    scene = open_at(Path(accepted), Path(merged))
    blocks, changed = animated_blocks(), []
    for take in takes:
        wanted = {
            (subject, role): use for subject in take["subjects"] for role, use in take["users"].get(subject, {}).items()
        }
        if gone := sorted(subject for subject, role in wanted.keys() - blocks.keys()):
            raise BadInput(f"The accepted version no longer has {', '.join(gone)}.")
        actions = _appended(take["blend"], sorted({name for name, _ in wanted.values()}))
        for (subject, role), block in blocks.items():
            if subject in take["subjects"]:
                name, slot = wanted.get((subject, role), (None, None))
                _assign(block, actions.get(name), slot)
                changed.append(block)
        for name, action in actions.items():
            action.name = name
    outdated = Dependencies(scene).dependents(changed)
    if stale := [each for each in simulations_of(scene) if each.owner in outdated]:
        baking.empty(scene, stale)
    save(Path(merged))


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
