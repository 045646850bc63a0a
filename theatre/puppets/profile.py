"""A puppet's profile. The file counts in pixels of the paintings' canvas; `Profile` in metres, forward + up * 1j."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import BadInput
from ...core.shell_words import command_line
from ...core.toml.document import Document, Schema
from ...core.toml.files import find_file, png_size
from ...core.toml.positions import Where
from ...core.toml.vocabulary import exactly, flag, named, number, table, text, whole, word
from ...solvers.planner import GapModel
from ...solvers.touch import Arm
from .. import layout
from ..art.figures import PARTS

PROFILE_FORMAT = 1
SUBSTEPS = 12
REFERENCE = Path(__file__).with_name("reference.toml")
STOCK_PUPPETS = {"reference": REFERENCE, "lively": REFERENCE.with_name("lively.toml")}
# Each hanging part is thinner than the one before and lies within it, so that a figure looks the same from both sides.
LAYER = 0.004
_STOCK = "stock:"

_PIXELS = number("Pixels.", 0, 8192)
_POINT = exactly("[x, y] in pixels from the canvas's top left corner.", 2, _PIXELS)
_PAINTING = text("A PNG file with alpha, as large as the canvas.")
_FIGURE = number("A measured figure.", 0, 1000)


def _mass(default: float) -> Schema:
    return number("Kilograms.", 0.001, 100, default=default)


_ARM = table(
    "An arm, painted a little bent.",
    {"upper": _PAINTING, "fore": _PAINTING, **dict.fromkeys(("shoulder", "elbow", "grip", "fingertip"), _POINT)},
    {"mass": _mass(0.12)},
)
_HANGING = table(
    "A part that swings from the body.",
    {"painting": _PAINTING, "pivot": _POINT},
    {
        "mass": _mass(0.1),
        "droops": flag("Whether it leaves its painted pose, to hang with its middle under its pivot."),
    },
)
_LIMITS = table(
    "What `stagecheck probe` measured.",
    {
        "rig": text("The fingerprint of the puppet that was measured."),
        **dict.fromkeys(("ramp", "walk_speed", "hold", "margin_mm"), _FIGURE),
        "arm_during_walk": flag("Whether an arm may change during a walk."),
        "move_during_touch": flag("Whether the body may move while a touch is held."),
        "gaps": {**named("", exactly("A joint's gap model.", 5, _FIGURE)), "propertyNames": {}},
    },
)
PROFILE = table(
    "A rod puppet, painted facing right.",
    {
        "format": whole(f"Write format = {PROFILE_FORMAT} at the top.", 1, PROFILE_FORMAT),
        "canvas": exactly("The paintings' [width, height] in pixels.", 2, whole("Pixels.", 8, 8192)),
        "height": number("The canvas's height in metres.", 0.1, 3),
        "body": table(
            "The part that the main rod holds.",
            {"painting": _PAINTING, "waist": _POINT},
            {"mass": _mass(0.8), "box": exactly("[left, top, right, bottom] round all but the arms.", 4, _PIXELS)},
        ),
        "arm": table("[arm.right] and [arm.left].", dict.fromkeys(layout.HANDS, _ARM)),
    },
    {
        "substeps": whole("Rigid-body substeps a frame.", 1, 200, default=SUBSTEPS),
        "rules": word("Whether the craft's rules of timing hold, or only the predicted gaps.", ("craft", "predicted")),
        "hanging": named("Loose parts.", _HANGING),
        "points": named("Points of the body that others may touch.", _POINT),
        "limits": _LIMITS,
    },
)


@dataclass(frozen=True)
class Part:
    """A painted rigid body. `painting` is a file, or the name of a stock part."""

    painting: str | Path
    mass: float
    pivot: complex
    depth: float
    thickness: float
    droops: bool = False


@dataclass(frozen=True)
class MeasuredLimits:
    ramp: float
    walk_speed: float
    arm_during_walk: bool
    move_during_touch: bool
    hold: float
    margin_mm: float
    gaps: Mapping[str, GapModel]


# What probing starts from. It keeps `ramp` and `move_during_touch`, which are rules of the craft and not figures.
UNMEASURED = MeasuredLimits(1.0, float("inf"), False, False, 0.0, 0.0, {})


@dataclass(frozen=True)
class Profile:
    path: Path
    rig: str
    substeps: int
    has_craft_rules: bool
    canvas: tuple[complex, complex]  # lower left and upper right corners
    box: tuple[complex, complex]
    body: Part
    hanging: Mapping[str, Part]
    arms: Mapping[str, Arm]
    arm_parts: Mapping[str, tuple[Part, Part]]
    points: Mapping[str, complex]
    limits: MeasuredLimits

    @property
    def parts(self) -> list[Part]:
        return [self.body, *self.hanging.values(), *(part for pair in self.arm_parts.values() for part in pair)]

    @property
    def targets(self) -> list[str]:
        return [*self.points, *(f"{hand}_hand" for hand in self.arms)]

    @property
    def half_depth(self) -> float:
        return self.body.thickness / 2 + 4 * LAYER


def find_profile(document: Document, where: Where, spelled: str | None) -> Path | None:
    """The profile that a book names. None after a complaint."""
    if not spelled:
        return REFERENCE
    if not spelled.casefold().startswith(_STOCK):
        return find_file(document, where, spelled)
    return STOCK_PUPPETS.get(document.choose(where, spelled[len(_STOCK) :], STOCK_PUPPETS, "stock puppet") or "")


def read_profile(path: Path, *, measured: bool = True) -> Profile:
    """With `measured`, the profile must hold limits that were probed on the puppet as it is now."""
    document = Document(path, PROFILE)
    data = document.finish()
    profile = _Builder(document).profile()
    document.finish()
    if measured and data.get("limits", {}).get("rig") != profile.rig:
        state = "has changed since its limits were measured" if "limits" in data else "has no measured limits"
        command = command_line("stagecheck", "probe", path)
        raise BadInput(f"{path}:{document.line(('limits',))}: this puppet {state}. Run: {command}")
    return profile


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document, self.data = document, document.data

    def profile(self) -> Profile:
        body, (width, height) = self.data["body"], self.data["canvas"]
        left, top, right, bottom = body.get("box", (0, 0, width, height))
        thickness = (len(self.data["hanging"]) + 2) * LAYER
        depths = {"right": -thickness / 2 - LAYER, "left": thickness / 2 + LAYER}
        arm_parts = {hand: self._arm_parts(hand, depth) for hand, depth in depths.items()}
        return Profile(
            path=self.document.path,
            rig=self._fingerprint(),
            substeps=self.data["substeps"],
            has_craft_rules=self.data.get("rules") != "predicted",
            canvas=(self._metres((0, height)), self._metres((width, 0))),
            box=(self._metres((left, bottom)), self._metres((right, top))),
            body=self._part(("body",), body, "painting", "waist", 0.0, thickness),
            hanging={
                name: self._part(("hanging", name), part, "painting", "pivot", 0.0, thickness - layer * LAYER)
                for layer, (name, part) in enumerate(self.data["hanging"].items(), start=1)
            },
            arms={hand: self._arm(hand, parts[1].depth) for hand, parts in arm_parts.items()},
            arm_parts=arm_parts,
            points={name: self._metres(point) for name, point in self.data["points"].items()},
            limits=self._limits(),
        )

    def _metres(self, pixel: Any) -> complex:
        rows = self.data["canvas"][1]
        return complex(pixel[0] - self.data["body"]["waist"][0], rows - pixel[1]) * self.data["height"] / rows

    def _arm(self, hand: str, depth: float) -> Arm:
        points = [self._metres(self.data["arm"][hand][key]) for key in ("shoulder", "elbow", "grip", "fingertip")]
        shoulder, elbow, grip, fingertip = points
        if min(abs(elbow - shoulder), abs(grip - elbow), abs(fingertip - elbow)) < 0.01:
            self.document.complain(("arm", hand), "the elbow must be at least 1 cm from shoulder, grip and fingertip.")
        return Arm(shoulder, elbow, grip, fingertip, depth)

    def _arm_parts(self, hand: str, depth: float) -> tuple[Part, Part]:
        where, arm = ("arm", hand), self.data["arm"][hand]
        further = depth + math.copysign(1.5 * LAYER, depth)
        return self._part(where, arm, "upper", "shoulder", depth), self._part(where, arm, "fore", "elbow", further)

    def _part(
        self, where: Where, part: dict[str, Any], painting: str, pivot: str, depth: float, thickness: float = LAYER
    ) -> Part:
        found = self._painting((*where, painting), part[painting])
        return Part(found, part["mass"], self._metres(part[pivot]), depth, thickness, part.get("droops", False))

    def _painting(self, where: Where, spelled: str) -> str | Path:
        if spelled.startswith(_STOCK):
            return self.document.choose(where, spelled.removeprefix(_STOCK), PARTS, "stock part") or ""
        path = find_file(self.document, where, spelled)
        size = path and png_size(self.document, where, path)
        if size and list(size) != self.data["canvas"]:
            self.document.complain(where, f"{spelled} is {list(size)} pixels, and the canvas {self.data['canvas']}.")
        return path or ""

    def _fingerprint(self) -> str:
        """Of all that decides the mechanics. Repainting a puppet, or naming a point on it, changes nothing."""

        def mechanics(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            passed_over = ("limits", "rules", "droops", "points", "box", "painting", "upper", "fore")
            return {key: mechanics(item) for key, item in value.items() if key not in passed_over}

        return hashlib.sha256(json.dumps(mechanics(self.data), sort_keys=True).encode()).hexdigest()[:12]

    def _limits(self) -> MeasuredLimits:
        if "limits" not in self.data:
            return UNMEASURED
        limits = {key: value for key, value in self.data["limits"].items() if key != "rig"}
        if not limits["ramp"] or not limits["walk_speed"]:
            self.document.complain(("limits",), "ramp and walk_speed must be more than 0.")
        return MeasuredLimits(**{**limits, "gaps": {name: GapModel(*row) for name, row in limits["gaps"].items()}})
