"""Find the stored scene that a report judged."""

from contextlib import suppress
from pathlib import Path

from ...core.errors import StagecheckError
from ...core.files import read_json
from ...core.findings import Report
from ..gate.refused_candidate import REFUSAL, refused_candidate
from ..store.store import Store


def judged_scene(working: Path, report: Report, kept_in: str = "") -> Path | None:
    """Its version, or the candidate that a refused commit, or a validation in `kept_in`, left with these findings."""
    if report.version:
        with suppress(StagecheckError, OSError):
            return Store.beside(working).blend(report.version)
    for blend in filter(None, (refused_candidate(working), Path(kept_in, working.name) if kept_in else None)):
        with suppress(OSError, ValueError, LookupError):
            if read_json(blend.with_name(REFUSAL))["findings"] == report.to_json()["findings"]:
                return blend
    return None
