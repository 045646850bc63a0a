"""Changes to the user's scene that are always undone."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy


@contextmanager
def changed(owners: Iterable[Any], name: str, value: Any) -> Iterator[None]:
    """Give one property of each owner this value. One that has it already is not touched, so no cache is reset."""
    with ExitStack() as stack:
        for owner in owners:
            if (before := getattr(owner, name)) != value:
                setattr(owner, name, value)
                stack.callback(setattr, owner, name, before)
        yield


@contextmanager
def frame_restored(scene: bpy.types.Scene) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
