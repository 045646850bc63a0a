"""What a user asks for: a drawing, the facts about it, and who fills the two slots."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import BadInput

MESH_FORMATS = ("glb", "obj", "ply", "fbx")
MESHERS = ("inflate", "carve")
_RANGES = {
    "height": (0.01, 100),
    "triangles": (4000, 1_000_000),
    "body_resolution": (64, 512),
    "head_resolution": (32, 256),
}


@dataclass(frozen=True)
class Order:
    """`folder` is the cast folder; `height` is in metres; resolutions count cells up a part's height."""

    drawing: Path
    folder: Path
    name: str = ""
    height: float = 1.7
    turnaround: Path | None = None
    views_command: tuple[str, ...] = ()
    mesher: str | None = None
    mesh_command: tuple[str, ...] = ()
    mesh_format: str = "glb"
    ok_exit: tuple[int, ...] = (0,)
    seed: int = 0
    triangles: int = 20_000
    body_resolution: int = 224
    head_resolution: int = 96
    landmarks: Path | None = None
    walk: bool = False

    @property
    def character(self) -> str:
        return self.name.strip() or self.drawing.stem

    @property
    def file_stem(self) -> str:
        """The character's name without what some file system forbids."""
        return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", self.character).strip(". ")[:60] or "character"

    @property
    def model(self) -> Path:
        return self.folder.absolute() / f"{self.file_stem}.glb"

    @property
    def work(self) -> Path:
        return self.folder.absolute() / f"{self.file_stem}.work"

    def check(self) -> None:
        for path in filter(None, (self.drawing, self.turnaround, self.landmarks)):
            if not path.is_file():
                raise BadInput(f"{path} does not exist, or is not a file.")
            if path.resolve().parent == self.work.resolve():
                raise BadInput(f"{path} is in the work folder, which each run rewrites. Copy it somewhere else.")
        for field, (low, high) in _RANGES.items():
            if not low <= getattr(self, field) <= high:
                words, unit = field.replace("_", " "), " metres" if field == "height" else ""
                raise BadInput(f"The {words} must be from {low} to {high}{unit}, not {getattr(self, field)}.")
        if self.turnaround and self.views_command:
            raise BadInput("Give a turnaround or a views command, not both.")
        if self.mesher and self.mesh_command:
            raise BadInput("Choose a built-in mesher or give a mesh command, not both.")
        if self.mesher not in (None, *MESHERS) or self.mesh_format not in MESH_FORMATS:
            raise BadInput(f"The meshers are {', '.join(MESHERS)}; the mesh formats are {', '.join(MESH_FORMATS)}.")


def split_command(text: str) -> tuple[str, ...]:
    """A typed command as arguments. Quotes group words; nothing else is special."""
    try:
        return tuple(shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text))
    except ValueError as error:
        raise BadInput(f"The command {text} cannot be read: {str(error).lower()}.") from None
