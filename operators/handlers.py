"""Attach functions to Blender's events, and detach them again."""

from collections.abc import Callable, Mapping

import bpy

# By the event's name in `bpy.app.handlers`.
Handlers = Mapping[str, Callable[..., None]]


def attach(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).append(handler)


def detach(handlers: Handlers) -> None:
    for event, handler in handlers.items():
        getattr(bpy.app.handlers, event).remove(handler)
