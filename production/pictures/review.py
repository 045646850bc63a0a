"""A stored report as a supervisor gets it: with who made it and why, its pictures and its playblast."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from ...core import summary
from ...core.errors import BadInput, StagecheckError
from ...core.files import File, make_folder, read_json, write_atomically, writing_in
from ...core.findings import Report
from ...core.progress import Steps
from ..gate.options import DEFAULTS, Options
from ..gate.refused_candidate import REFUSAL, refused_candidate
from ..gate.sources import blend_path
from ..reports.attachments import with_stored_marks
from ..reports.report_page import report_page
from ..store.remarks import remarks_on
from ..store.store import Store
from ..versions.choosing import store_of, version_in
from ..versions.handing_on import output_file
from . import gallery
from .flow import judged_file, pictured

REFUSED = "refused"  # in place of a version's name: the last refused commit


def write_review(scene: File, output: File | None, version: str | None, options: Options = DEFAULTS) -> Steps[Report]:
    """Write the page. The answer tells of that alone: the verdict on the scene is the page's."""
    working = blend_path(scene)
    report = _found_at(_last_refusal(working) if version == REFUSED else _stored(working, version), working)
    name = report.version or REFUSED
    path = output or working.with_name(f"{working.stem}-{name}.html")
    target = output_file(path, [".html", ".htm"], Store.beside(working))
    make_folder(target.parent)
    report = yield from for_review(report, options)
    with writing_in(target.parent):
        write_atomically(target, report_page(report))
    details = {"scene": working, "reported": name, "page": target, "playblast": "playblast" in report.details}
    return Report(details={**details, "picture_error": report.details.get("picture_error")})


def for_review(report: Report, options: Options = DEFAULTS) -> Steps[Report]:
    """The same report with all that its page can show."""
    if summary.MARKS not in report.attachments and (blend := judged_file(report, options)):
        report = with_stored_marks(report, blend.parent)
    if report.version and report.details.get("scene"):
        store = Store.beside(Path(report.details["scene"]))
        with suppress(StagecheckError):  # it has been pruned since
            record = store.manifest(report.version)
            remarks = [asdict(each) for each in remarks_on(store.folder, report.version)]
            known = {"message": record.message, "author": record.author, "date": record.date, "remarks": remarks}
            report = gallery.with_playblast(replace(report, details={**report.details, **known}), store, report.version)
    return (yield from pictured(report, options))


def _found_at(report: Report, working: Path) -> Report:
    """The project may have moved since."""
    return replace(report, details={**report.details, "scene": working})


def _stored(working: Path, version: str | None) -> Report:
    store = store_of(working)
    return store.report(version_in(store, version))


def _last_refusal(working: Path) -> Report:
    with suppress(OSError, ValueError, LookupError, TypeError):
        if blend := refused_candidate(working):
            return Report.from_json(read_json(blend.with_name(REFUSAL)))
    raise BadInput(f"No commit of {working} has been refused since its last version.")
