"""The table of methods, in words, for the terminal and the sidebar."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...scene.footing.character import Character
from .request import METHODS

_MOST_NAMED = 8
HEADING = (
    "method",
    "frames passed",
    "support observations",
    "worst support error",
    "worst added speed",
    "added occlusion",
    "depth used",
)


def rows(methods: Mapping[str, Mapping[str, Any]]) -> list[tuple[str, ...]]:
    """A row for each method in a report's `methods`."""
    return [(title, *_cells(methods[method])) for method, title in METHODS.items() if method in methods]


def found(details: Mapping[str, Any]) -> list[tuple[str, str]]:
    """What a report says was found in the rig and the action: a name and a value on each line."""
    character = Character.from_json(details["character"])
    lines = [("rig", character.rig), ("body", str(character.body)), ("head", character.head)]
    for leg in character.legs:
        stances = [f"{first}-{last}" if first < last else first for first, last in details["support"][leg.foot]]
        driven = f"by turning {', '.join(leg.chain)}" if leg.chain else f"by its IK control {leg.control}"
        lines.append(("foot", f"{leg.foot}, {driven}; supports on {_some(stances) or 'no frame'}"))
    lists = {
        "also moved": character.carried,
        "meshes": character.meshes or ["none: its bones are measured"],
        "parts": list(character.parts),
        "terrain": character.terrain,
        "cuts": details["cuts"],
    }
    return lines + [(title, _some(items)) for title, items in lists.items() if items]


def _some(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(map(str, items[:_MOST_NAMED])) + more


def _cells(row: Mapping[str, Any]) -> tuple[str, ...]:
    if "frames" not in row:
        return ("no answer", *[""] * (len(HEADING) - 2))

    def figure(name: str, form: str, missing: str = "") -> str:
        return missing if row[name] is None else form.format(row[name])

    return (
        f"{row['frames_passed']}/{row['frames']}",
        f"{row['supports_passed']}/{row['supports']}",
        figure("support_mm", "{:.2f} mm", "no terrain"),
        figure("speed", "{:.3f} m/s"),
        figure("occlusion_points", "{:.1f} points", "no camera"),
        figure("depth", "{:z.2f} m"),
    )
