"""Pass a report on: the last one, or a version's. A page's pictures are rendered when it is asked for."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty

from ..core.errors import BadInput
from ..core.findings import Report
from ..core.progress import Steps
from .gate import HandingOn, validated_folder, working_file
from .last_report import last_report
from .running import StepsOperator
from .versions import OnVersion


class _OnReport(StepsOperator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("There is no report yet")
        return last_report() is not None and super().poll(context)

    def outcome(self, report: Report) -> str:
        return ""


def _written(path: Path, scripts: bool) -> Steps[Report]:
    from ..core.files import write_atomically
    from ..production.gate.options import Options
    from ..production.pictures.review import for_review
    from ..production.reports.junit import junit
    from ..production.reports.report_page import report_page

    report = last_report()
    assert report
    if path.suffix.lower() == ".xml":
        text = junit(report)
    else:
        text = report_page((yield from for_review(report, Options(scripts=scripts, keep_in=str(validated_folder())))))
    try:
        write_atomically(path, text)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
    return Report(details={"page": path})


class STAGECHECK_OT_open_report(_OnReport):
    """Open the report in the web browser, with its plots and pictures of each worst frame"""

    bl_idname = "stagecheck.open_report"
    bl_label = "Open in Browser"

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        return _written(Path(bpy.app.tempdir, "stagecheck-report.html"), context.window_manager.stagecheck.scripts)

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        bpy.ops.wm.url_open(url=report.details["page"].as_uri())


class STAGECHECK_OT_save_report(_OnReport):
    """Save the report as one HTML page, or as JUnit XML"""

    bl_idname = "stagecheck.save_report"
    bl_label = "Save Report"

    filepath: StringProperty(name="File", description="The file to write", subtype="FILE_PATH")
    format: EnumProperty(
        name="Format",
        description="What kind of file to write",
        options={"HIDDEN"},
        items=[("HTML", "HTML", "One page, with plots and pictures"), ("XML", "JUnit XML", "For a build server")],
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.has_asked = True
        self.filepath = f"{bpy.data.filepath.rpartition('.')[0] or 'stagecheck'}-report.{self.format.lower()}"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), f".{self.format.lower()}"))
        return _written(path, context.window_manager.stagecheck.scripts)


class STAGECHECK_OT_version_report(OnVersion, HandingOn):
    """Write this version's page for a supervisor, with pictures and its playblast, and open it in the web browser"""

    bl_idname = "stagecheck.version_report"
    bl_label = "Report"

    filepath: StringProperty(
        name="File",
        description="The page to write; empty for one beside the scene",
        subtype="FILE_PATH",
        options={"SKIP_SAVE"},
    )

    def steps(self, context: bpy.types.Context) -> Steps[Report]:
        from ..production.pictures.review import write_review

        return write_review(working_file(), bpy.path.abspath(self.filepath), self.version, self.gate_options())

    def conclude(self, context: bpy.types.Context, report: Report) -> None:
        self.show(report.details["page"])

    def outcome(self, report: Report) -> str:
        return f"The report is {report.details['page']}"


CLASSES = (STAGECHECK_OT_open_report, STAGECHECK_OT_save_report, STAGECHECK_OT_version_report)
