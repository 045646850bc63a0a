"""Load, check and build a cue book."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.props import BoolProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Progress, Steps
from .last_report import keep
from .running import QuickOperator, StepsOperator
from .state import state

if TYPE_CHECKING:
    from ..theatre.book.model import Book


def _read(scene: bpy.types.Scene) -> "Book":
    from ..theatre.book.reading import read_book

    state.file.book_summary, state.file.book_mistakes = [], []
    if not scene.stagecheck_theatre.book:
        raise BadInput("Load a cue book first.")
    path = Path(bpy.path.abspath(scene.stagecheck_theatre.book))
    try:
        book = read_book(path)
    except BadInput as error:
        state.file.book_mistakes = str(error).replace(f"{path}:", "Line ").splitlines()
        raise
    state.file.book_summary = [book.title, f"{book.duration:g} s, {len(book.cues)} cues", ", ".join(book.cast)]
    return book


class _BookOperator(StepsOperator):
    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..theatre.plan import check_book

        return _done(check_book(_read(context.scene)))

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        keep(report)


def _done(report: Report) -> Steps[Report]:
    yield Progress("Checking the book", 1, report.findings)
    return report


class STAGECHECK_OT_load_book(_BookOperator):
    """Choose a cue book, and check it"""

    bl_idname = "stagecheck.load_book"
    bl_label = "Load Cue Book"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="Cue Book", description="The play's TOML file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.toml", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        context.scene.stagecheck_theatre.book, state.file.built_play = self.filepath, ""
        return super().execute(context)


class STAGECHECK_OT_check_book(_BookOperator):
    """Read the cue book again, and refuse what would not play. Nothing is built"""

    bl_idname = "stagecheck.check_book"
    bl_label = "Check"


class STAGECHECK_OT_play(_BookOperator):
    """Check the book, build its play in a file of its own, and commit that. The open file does not change"""

    bl_idname = "stagecheck.play"
    bl_label = "Build Play"

    afresh: BoolProperty(
        name="Afresh",
        description="Play the book just as written, without what was merged or committed into the play",
        options={"SKIP_SAVE"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..theatre.film.steps import Filming
        from ..theatre.play import Staging, play

        book, settings = _read(context.scene), context.scene.stagecheck_theatre
        folder = Path(bpy.path.abspath(settings.folder)) if settings.folder else book.path.with_suffix("")
        staging = Staging(commands=context.window_manager.stagecheck_commands, afresh=self.afresh)
        return play(book, folder, staging, Filming() if settings.film else None)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        super().conclude(context, report)
        state.file.built_play = str(report.details.get("scene", ""))


class STAGECHECK_OT_mark_cues(QuickOperator):
    """Show the book's acts and cues as markers on this scene's timeline"""

    bl_idname = "stagecheck.mark_cues"
    bl_label = "Cues to Markers"
    bl_options = {"UNDO"}

    def act(self, context: bpy.types.Context) -> None:
        from ..theatre.markers import mark_cues

        self.report({"INFO"}, f"{mark_cues(context.scene, _read(context.scene))} markers")
        for area in context.screen.areas if context.screen else ():
            area.tag_redraw()


CLASSES = (STAGECHECK_OT_load_book, STAGECHECK_OT_check_book, STAGECHECK_OT_play, STAGECHECK_OT_mark_cues)
