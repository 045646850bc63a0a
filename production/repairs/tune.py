"""Find the Fix for a saved file, and write the fixed scene if that is asked for."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from ...core.errors import BadInput
from ...core.files import File
from ...core.findings import Finding, Report
from ...core.progress import Steps, portion
from ...core.scratch import scratch
from ..gate.options import DEFAULTS, Options
from ..gate.rewrite import output_path, rewrite
from ..gate.sources import as_source
from .kinds import TUNABLE
from .takes import in_words, latest, objections
from .tuning import Tuning, find_fix


def tune(
    scene: File,
    output: File | None = None,
    checks: Collection[str] = (),
    jobs: int | None = None,
    options: Options = DEFAULTS,
) -> Steps[Report]:
    """The report is the gate's on the scene with its fixes, and refuses each fault that has none."""
    if unknown := sorted({*checks} - {*TUNABLE}):
        raise BadInput(f"No setting is tried for {unknown[0]}. The checks are {', '.join(TUNABLE)}.")
    source, target = as_source(scene), output and output_path(output)

    def is_wanted(finding: Finding) -> bool:
        return finding.check in (checks or TUNABLE) and "waiver" not in finding.details

    with scratch() as work:
        tuning = yield from portion(find_fix(source, is_wanted, work, options, jobs), 0, 0.85 if target else 1)
    report = replace(tuning.best.report, findings=(*tuning.best.report.findings, *tuning.unfixed))

    def unrepeated(again: Report) -> list[Finding]:
        cause = "The take passed on trial and not when it was baked again, so nothing was written."
        against = objections(again, tuning.first.report, tuning.faults)
        return [Finding("no_fix", "refused", each.subject, cause=f"{cause} {each.cause}") for each in against]

    if target and not report.refusals:  # baked again where it is to lie, so that what is written is what was judged
        writing = rewrite(scene, target, replace(tuning.best.treatment, export=False), options, unrepeated)
        report = yield from portion(writing, 0.85, 1, "Writing: ")
    return replace(report, details={**report.details, "repairs": [], "tuning": _account(tuning, report)})


def _account(tuning: Tuning, report: Report) -> dict[str, Any]:
    settings = tuning.best.treatment.settings
    return {
        "fix": None if tuning.best is tuning.first else in_words(settings),
        "settings": list(map(asdict, settings)),
        "faults": [
            {"before": fault.to_json(), "after": after.to_json() if (after := latest(report, fault)) else None}
            for fault in tuning.faults
        ],
        "takes": [
            {
                "description": in_words(take.treatment.settings),
                "settings": list(map(asdict, take.treatment.settings)),
                "seconds": round(take.seconds, 1),
                "objections": [each.to_json() for each in against],
            }
            for take, against in tuning.tried
        ],
    }
