"""Find the stored scene that a report judged."""

from contextlib import suppress
from pathlib import Path

from ...core.errors import BadInput
from ...core.files import read_json
from ...core.findings import Report
from ..gate.refused_candidate import REFUSAL, refused_candidate
from ..store.store import Store


def judged_scene(working: Path, report: Report) -> Path | None:
    """A version, or the last refused candidate. A validation keeps neither."""
    with suppress(BadInput, OSError, ValueError, LookupError):
        if report.version:
            return Store.beside(working).blend(report.version)
        if blend := refused_candidate(working):
            return blend if read_json(blend.with_name(REFUSAL))["findings"] == report.to_json()["findings"] else None
    return None
