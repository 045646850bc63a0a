"""Name the modifiers that make a render differ from the viewport. No verdict depends on this."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy

from ..temporary import changed
from .inputs import has_node

# The viewport's setting, and the render's.
_DETAIL = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}


class _Suspect(NamedTuple):
    words: str
    imitation: list[tuple[Any, str, Any]]  # the settings that make the viewport do as the render does


def culprits(scene: bpy.types.Scene, modifiers: Iterable[Any], matters: Callable[[], bool] | None = None) -> list[str]:
    """Those that are set otherwise for renders. Of several, those whose setting alone `matters` in the viewport."""
    suspects = [each for modifier in modifiers for each in _suspects(scene.render, modifier)]
    if matters and len(suspects) > 1:
        proven = [each for each in suspects if each.imitation and _tried(each, matters)]
        suspects = proven or [each for each in suspects if not each.imitation] or suspects
    return [each.words for each in suspects]


def _tried(suspect: _Suspect, matters: Callable[[], bool]) -> bool:
    with ExitStack() as stack:
        for holder, name, value in suspect.imitation:
            stack.enter_context(changed([holder], name, value))
        return matters()


def _suspects(render: bpy.types.RenderSettings, modifier: Any) -> Iterator[_Suspect]:
    name = f"{modifier.id_data.name_full}'s modifier {modifier.name}"
    if modifier.show_viewport != modifier.show_render:
        where = "the viewport" if modifier.show_viewport else "renders"
        yield _Suspect(f"{name} is on only in {where}", [(modifier, "show_viewport", modifier.show_render)])
    elif modifier.show_render and modifier.type == "NODES" and has_node(modifier.node_group, "IS_VIEWPORT"):
        yield _Suspect(f"{name} has an Is Viewport node", [])
    elif modifier.show_render and modifier.type in _DETAIL:
        setting = _DETAIL[modifier.type][0]
        shown, rendered = own = tuple(getattr(modifier, each) for each in _DETAIL[modifier.type])
        imitation = []
        if render.use_simplify and setting == "levels":
            shown, rendered = min(shown, render.simplify_subdivision), min(rendered, render.simplify_subdivision_render)
            imitation = [(render, "simplify_subdivision", rendered)] * (rendered > render.simplify_subdivision)
        if shown != rendered:
            reason = "" if own == (shown, rendered) else ", with Simplify"
            words = f"{name} has {setting.replace('viewport_', '')} {shown} in the viewport and {rendered} in renders"
            yield _Suspect(words + reason, [(modifier, setting, rendered), *imitation])
