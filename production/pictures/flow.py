"""Give a report its pictures, and a version its thumbnail. No verdict waits for either, or depends on one."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...core import summary
from ...core.errors import StagecheckError
from ...core.findings import Finding, Report
from ...core.progress import Steps
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..store.store import Store
from ..versions.judged import judged_scene
from . import gallery
from .engines import with_any_engine
from .messages import Fault, RenderStills, Spot

MOST_PICTURED = 24  # findings of one report
_COVER_PIXELS, _THUMBNAIL_PIXELS = 960, 256


def pictured(report: Report, options: Options = DEFAULTS) -> Steps[Report]:
    """The same report with pictures, if the file that it judged is still there. If they fail, it says so."""
    if summary.COVER in report.attachments or not (blend := judged_file(report, options)):
        return report
    findings = [
        each for each in summary.headline_findings(report) if summary.bad_frames(each) and each.frame is not None
    ]
    with scratch() as work:
        faults = [*_faults(report, findings[:MOST_PICTURED], work)]
        covers = {summary.COVER: _COVER_PIXELS}
        try:
            yield from with_any_engine(
                lambda engine: RenderStills(engine, blend, work, options.scripts, covers, faults),
                work,
                options.allowance,
            )
        except StagecheckError as error:
            return replace(report, details={**report.details, "picture_error": str(error)})
        pictures = {summary.COVER: (work / summary.COVER).read_bytes()}
        for finding, fault in zip(findings, faults, strict=False):
            for view in summary.VIEWS:
                with suppress(FileNotFoundError):
                    pictures[summary.picture_name(finding, view)] = (work / f"{fault.name} {view}.jpg").read_bytes()
    return replace(report, attachments={**report.attachments, **pictures})


def judged_file(report: Report, options: Options = DEFAULTS) -> Path | None:
    scene = report.details.get("scene")
    return judged_scene(Path(scene), report, options.keep_in) if scene else None


def make_thumbnail(store: Store, version: str, options: Options = DEFAULTS) -> Steps[Path]:
    blend, covers = store.blend(version), {summary.THUMBNAIL: _THUMBNAIL_PIXELS}
    with scratch() as work:
        yield from with_any_engine(
            lambda engine: RenderStills(engine, blend, work, options.scripts, covers), work, options.allowance
        )
        return gallery.keep(store, version, summary.THUMBNAIL, (work / summary.THUMBNAIL).read_bytes())


def _faults(report: Report, findings: list[Finding], folder: Path) -> Iterator[Fault]:
    marks = json.loads(report.attachments.get(summary.MARKS, "{}"))
    for number, finding in enumerate(findings):
        frame, culprits, spot, faces = finding.frame or 0, [finding.subject], None, None
        if joint := marks.get("joints", {}).get(finding.subject):
            culprits, spot = joint["bodies"], _spot(joint["anchors"][0], joint["bodies"][0])
        cloth = marks.get("cloths", {}).get(finding.subject)
        if finding.check == "cloth_carrier" and cloth and frame in cloth["frames"]:
            spot = _spot(cloth["ends"][cloth["frames"].index(frame)][1])
        if packed := report.attachments.get(summary.faces_name(finding)):
            (faces := folder / f"{number}.npz").write_bytes(packed)
        yield Fault(str(number), frame, [*culprits, *finding.details.get("bodies", ())], spot, faces)


def _spot(place: list[float], on: str | None = None) -> Spot | None:
    """JSON has null where a simulation blew up."""
    return None if None in place else Spot(place, on)
