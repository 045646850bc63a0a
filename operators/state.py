"""All that the sidebar remembers. Operators write it, panels read it, and none of it is saved in the `.blend`."""

import json
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ..core import summary
from ..core.clock import Clock
from ..core.entries import Entry, entries_of
from ..core.findings import Finding, Report, Status
from ..core.progress import Progress, Steps
from . import edits

if TYPE_CHECKING:
    from ..checks.faces import Faces
    from ..production.repairs.trying import Trial
    from ..production.store.store import Store
    from ..production.versions.ghost import Ghost


@dataclass(eq=False)
class Work:
    """Work that is under way in a window."""

    title: str
    steps: Steps[Report]
    progress: Progress = field(default_factory=lambda: Progress("Starting"))
    findings: list[Finding] = field(default_factory=list)
    clock: Clock = field(default_factory=Clock)
    is_cancelled: bool = False
    was_edited: bool = False  # the artist changed the scene meanwhile
    scene_state: edits.State = field(default_factory=edits.settled_state)
    drawn_at: float = 0.0
    worked_until: float = field(default_factory=time.monotonic)

    @property
    def reading(self) -> str:
        """Such as "40%, about 2 min left"."""
        return ", ".join(filter(None, (f"{self.clock.fraction:.0%}", self.clock.time_left())))


@dataclass
class Shown:
    """`scene_state` is that of the scene which the report judged, or None if that is known to be another."""

    report: Report
    scene_state: edits.State | None
    chosen: Finding | None = None
    faces: "Faces | None" = None  # of the chosen finding
    caches_with_bake: str | None = None  # the name of the scene's caches once the judged bake is loaded
    _judged: list[Path | None] = field(default_factory=list)

    @cached_property
    def findings(self) -> list[Finding]:
        return summary.readable(self.report.findings)

    @cached_property
    def entries(self) -> list[Entry]:
        return entries_of(self.findings)

    @cached_property
    def marks(self) -> dict[str, Any]:
        return json.loads(self.report.attachments.get(summary.MARKS, '{"joints": {}, "cloths": {}}'))

    @cached_property
    def bad_frames(self) -> set[tuple[Status, int, int]]:
        """Each run of frames that a refusal or a warning is about, with its first frame and its last."""
        faults = (each for each in self.findings if each.status in ("refused", "warning"))
        return {(each.status, *run) for each in faults for run in summary.bad_frames(each)}

    def find(self, check: str, subject: str) -> Finding | None:
        return next((each for each in self.findings if (each.check, each.subject) == (check, subject)), None)

    def judged_scene(self, *, anew: bool = False) -> Path | None:
        """The stored scene that has the judged bakes. A panel may ask on every redraw."""
        from ..production.versions.judged import judged_scene

        if anew or not self._judged:
            self._judged = [judged_scene(Path(bpy.data.filepath), self.report) if bpy.data.filepath else None]
        return self._judged[0]

    @property
    def lacks_bake(self) -> bool:
        """Whether what was judged had a bake that the open scene has not, and that can be loaded."""
        details = self.report.details
        is_loaded = self.caches_with_bake == bpy.context.scene.stagecheck.caches
        return not is_loaded and bool(details.get("baked") or details.get("reused")) and bool(self.judged_scene())

    def is_outdated(self, scene: bpy.types.Scene) -> bool:
        return self.scene_state != edits.state(scene)


@dataclass
class Offer:
    """A trial that waits for the artist. `files` holds its frames, and `scene_state` is of the scene it copied."""

    trial: "Trial"
    files: ExitStack
    scene_state: edits.State


@dataclass
class Comparison:
    before: str
    after: str
    sentences: dict[str, list[str]]  # under their headings


@dataclass
class OpenFile:
    """What belongs to the open file. Loading another starts a new one."""

    shown: Shown | None = None
    saved_state: edits.State | None = None  # of the scene when it was last loaded or saved
    pages: dict[str, int] = field(default_factory=dict)  # the page that each long list is on
    previews: Any = None  # Blender's collection of thumbnails, once one is drawn
    thumbnails: dict[tuple["Store", str], bool] = field(default_factory=dict)  # those it lacks, and if each was tried
    thumbnailing: Steps[Path] | None = None
    on_trial: Finding | None = None  # while a repair is tried
    offer: Offer | None = None
    caches_on_disk: str = ""  # the name of the state that the cache folder is in, once a repair has changed it
    version: str = ""  # the one that is unfolded in the list
    comparison: Comparison | None = None
    ghost: "Ghost | None" = None
    ghost_files: ExitStack = field(default_factory=ExitStack)
    footing: Report | None = None  # of Move Character or Read Rig
    cameras: Report | None = None
    book_summary: list[str] = field(default_factory=list)
    book_mistakes: list[str] = field(default_factory=list)
    built_play: str = ""
    answers: dict[str, Report] = field(default_factory=dict)  # by owner
    watched: Path | None = None  # the shared scene that those answers are about


@dataclass
class State:
    file: OpenFile = field(default_factory=OpenFile)
    work: Work | None = None
    cast: Report | None = None  # it outlasts the file, so that the character can be imported into another
    is_version: bool = False  # it outlasts a load that fails, as the open version does
    store_changes: int = 0  # counts what the list of versions must show at once
    path_before_save: str = ""
    on_disable: ExitStack = field(default_factory=ExitStack)  # takes back what the add-on has attached to Blender


state = State()
