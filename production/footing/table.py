"""The table of methods, in words, for the terminal and the sidebar."""

from collections.abc import Mapping, Sequence

from ...checks.footing.row import Row
from ...core.messages import structure
from .messages import Found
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


def rows(methods: Mapping[str, Row]) -> list[tuple[str, ...]]:
    """A row for each method in a report's `methods`."""
    return [(title, *_cells(methods[method])) for method, title in METHODS.items() if method in methods]


def found(details: Mapping[str, object]) -> list[tuple[str, str]]:
    """What a report says was found in the rig and the action: a name and a value on each line."""
    seen = structure(details, Found)
    character = seen.character
    lines = [("rig", character.rig), ("body", str(character.body)), ("head", character.head)]
    for leg in character.legs:
        stances = [f"{first}-{last}" if first < last else first for first, last in seen.support[leg.foot]]
        driven = f"by turning {', '.join(leg.chain)}" if leg.chain else f"by its IK control {leg.control}"
        lines.append(("foot", f"{leg.foot}, {driven}; supports on {_some(stances) or 'no frame'}"))
    lists: dict[str, Sequence[object]] = {
        "also moved": character.carried,
        "meshes": character.meshes or ["none: its bones are measured"],
        "parts": list(character.parts),
        "terrain": character.terrain,
        "cuts": seen.cuts,
    }
    return lines + [(title, _some(items)) for title, items in lists.items() if items]


def _some(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_NAMED} more" if len(items) > _MOST_NAMED else ""
    return ", ".join(map(str, items[:_MOST_NAMED])) + more


def _cells(row: Row) -> tuple[str, ...]:
    if "frames" not in row:
        return ("no answer", *[""] * (len(HEADING) - 2))

    def figure(value: float | None, form: str, missing: str = "") -> str:
        return missing if value is None else form.format(value)

    return (
        f"{row['frames_passed']}/{row['frames']}",
        f"{row['supports_passed']}/{row['supports']}",
        figure(row["support_mm"], "{:.2f} mm", "no terrain"),
        figure(row["speed"], "{:.3f} m/s"),
        figure(row["occlusion_points"], "{:.1f} points", "no camera"),
        figure(row["depth"], "{:z.2f} m"),
    )
