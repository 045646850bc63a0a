"""Export: write a version's rendered geometry, import it in a fresh process, and only then give it its name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ... import __version__
from ...core.errors import BadInput
from ...core.files import File, flush, make_folder, patiently, sha256, write_json, writing_in
from ...core.findings import Finding, Report
from ...core.limits import Limit
from ...core.progress import Progress, Steps, portion
from ...core.scratch import claimed, scratch
from ..gate.options import DEFAULTS, Options
from ..gate.sources import blend_path
from ..store import manifest
from ..store.store import Store
from ..versions.choosing import store_of, version_in
from ..versions.handing_on import faults_of, output_file
from ..workers.launch import run_job
from .messages import FORMATS, Compared, CompareExport, WriteExport, Written

RECEIPT_FORMAT = 1
MOST_SUBFRAMES = 31
EXPORT = Limit("export", "Export", 0.1, "mm")  # no project can set it
NOT_CARRIED = "not_carried"


@dataclass(frozen=True)
class Contents:
    """No `objects` means all that renders. `subframes` lie between two frames; None leaves it to the motion blur."""

    objects: Sequence[str] = ()
    without: Sequence[str] = ()
    subframes: int | None = None


def export(
    scene: File, output: File, version: str | None, contents: Contents, options: Options = DEFAULTS
) -> Steps[Report]:
    """An earlier file of that name stays until the new one has passed."""
    store = store_of(scene)
    version, target = version_in(store, version), output_file(output, FORMATS, store)
    if not 0 <= (contents.subframes or 0) <= MOST_SUBFRAMES:
        raise BadInput(f"An export takes 0 to {MOST_SUBFRAMES} subframes, not {contents.subframes}.")
    details = {"scene": blend_path(scene), "exported": version, "output": None, "receipt": None}
    sound = yield from portion(faults_of(scene, version, options), 0, 0.2)
    if Report(sound).refusals:
        return Report(sound, details=details)

    make_folder(target.parent)
    with claimed(target.parent, ".stagecheck-export-") as beside, scratch() as work:
        draft, asked = beside / f"draft{target.suffix.lower()}", ([*contents.objects], [*contents.without])
        writing = WriteExport(store.blend(version), draft, work, *asked, contents.subframes, options.scripts)
        written = yield from portion(run_job(writing, work, options.allowance, "export"), 0.2, 0.7)
        comparing = run_job(CompareExport(draft, work, written), work, options.allowance, "import")
        compared = yield from portion(comparing, 0.7, 0.95, "Imported: ")
        report = Report((*sound, *judged(written, compared, FORMATS[draft.suffix])), details=details)
        if report.refusals:
            return report
        yield Progress(f"Hashing {target.name}", 0.95)
        receipt = target.with_name(f"{target.name}.receipt.json")
        record = _receipt(store, version, written, report) | {"file": target.name, "sha256": sha256(draft)}
        flush(draft)
        with writing_in(target.parent):
            patiently(lambda: draft.replace(target))
            write_json(receipt, record)
    return replace(report, details={**details, "output": target, "receipt": receipt, "subframes": record["subframes"]})


def outcome(report: Report) -> str:
    if not (output := report.details["output"]):
        return "Nothing was exported."
    worst = _worst_mm(report)
    return f"Exported {report.details['exported']} as {output}. Imported again, it lies within {worst:.3f} mm."


def judged(written: Written, compared: Compared, format_name: str) -> Iterator[Finding]:
    fix = "Try the other format, or leave it out with --without."
    for subject, match in sorted(compared.matches.items()):
        if (time := match.missing_at) is not None:
            cause = f"At frame {time:g}, the import lacks {subject}, or has it with other points or faces."
            yield Finding(EXPORT.id, "refused", subject, frame=round(time), cause=cause, fix=fix, stage="reopened")
        else:
            mm, time = match.apart * written.mm_per_unit, match.worst_at or 0
            cause = f"Imported, {subject} lies {mm:.3f} mm from the version at frame {time:g}, and never further."
            yield EXPORT.finding(subject, mm, EXPORT.default, frame=round(time), cause=cause, fix=fix, stage="reopened")
    for name, time in compared.strays.items():
        cause = f"At frame {time:g}, the import shows {name}, and the version renders nothing like it."
        yield Finding(EXPORT.id, "refused", name, frame=round(time), cause=cause, fix=fix, stage="reopened")
    for subject, what in written.left_out.items():
        cause = f"Of {subject}, the {format_name} file does not carry {what}."
        fix = "Export as .usdc, or link the version." if "point cloud" in what else "Link the version to get it."
        yield Finding(NOT_CARRIED, "warning", subject, cause=cause, fix=fix, stage="reopened")
    for subject in sorted({*written.changing} - {*written.left_out}) if written.sampling.per_frame > 1 else ():
        cause = f"The points of {subject} change in number, so a renderer cannot blur it on the frames where they do."
        fix = "Link the version, if it must blur there."
        yield Finding(NOT_CARRIED, "warning", subject, cause=cause, fix=fix, stage="reopened")


def _worst_mm(report: Report) -> float:
    return max(each.measured or 0 for each in report.findings if each.check == EXPORT.id)


def _receipt(store: Store, version: str, written: Written, report: Report) -> dict[str, object]:
    """The hash of the manifest stands for every file of the version."""
    record, sampling = store.manifest(version), written.sampling
    return {
        "format": RECEIPT_FORMAT,
        "scene": Path(record.blend).name,
        "version": version,
        "message": record.message,
        "manifest_sha256": sha256(store.folder / version / manifest.FILE),
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "blender": written.blender,
        "stagecheck": __version__,
        "frames": (sampling.first, sampling.last),
        "fps": written.rate[0] / written.rate[1],
        "subframes": sampling.per_frame - 1,
        "objects": written.subjects,
        "joined": written.joined,
        "not_carried": [each.cause for each in report.findings if each.check == NOT_CARRIED],
        "largest_distance_mm": _worst_mm(report),
    }
