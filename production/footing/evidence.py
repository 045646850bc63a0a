"""The folder that each solve leaves behind, whatever its verdict. The manual lists its files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

from ...core.errors import BadInput
from ...core.files import make_folder, read_json, sha256, write_json
from ...core.findings import Finding, Report, Status
from ...scene.footing.character import Channel

if TYPE_CHECKING:
    from ...solvers.footing.problem import Correction

EVIDENCE_FORMAT = 1


class Review(TypedDict):
    accepted: bool
    by: str
    note: str
    time: str


@dataclass(frozen=True)
class Evidence:
    folder: Path

    @classmethod
    def beside(cls, blend: Path) -> Self:
        """A new folder, such as `shot.solves/0003`."""
        parent = blend.with_suffix(".solves")
        make_folder(parent)
        number = max((int(each.name) for each in parent.iterdir() if each.name.isdecimal()), default=0)
        while True:
            number += 1
            with suppress(FileExistsError):  # another solve has just taken it
                (parent / f"{number:04}").mkdir()
                return cls(parent / f"{number:04}")

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def source(self) -> Path:
        """The source's performance."""
        return self.folder / "source.npz"

    def write(self, name: str, data: Mapping[str, object]) -> None:
        write_json(self.folder / f"{name}.json", {"format": EVIDENCE_FORMAT, **data})

    def read(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        try:
            data = read_json(path)
            if data["format"] > EVIDENCE_FORMAT:
                raise BadInput(f"{path} has format {data['format']}; update Stagecheck to read it.")
        except (OSError, ValueError, KeyError, TypeError):
            raise BadInput(f"{self.folder} has no readable {name}.json. Give the folder of a finished solve.") from None
        return data

    def conclude(self, report: Report, **more: object) -> Report:
        """Keep the report, and return it as it was kept."""
        details = {**report.details, "evidence": self.folder, "output": None, **more}
        kept = Report(report.findings, details=details).to_json()
        write_json(self.folder / "report.json", kept)
        return Report.from_json(kept)

    def new_proposal(self, method: str) -> str:
        """The name for the next proposal's files, such as `proposals/03-coordinated`."""
        folder = self.folder / "proposals"
        folder.mkdir(exist_ok=True)
        return f"proposals/{len(list(folder.glob('*.json'))) + 1:02}-{method}"

    def keep_layer(self, proposal: str, correction: "Correction", channels: Sequence[Channel]) -> None:
        import numpy as np

        names = np.array([channel[:3] for channel in channels])
        values = {f"channel{index}": channel.values for index, channel in enumerate(channels)}
        np.savez(self.folder / f"{proposal}.layer.npz", channels=names, **vars(correction), **values)

    def layer(self, proposal: str) -> list[Channel]:
        import numpy as np

        with np.load(self.folder / f"{proposal}.layer.npz") as arrays:
            names = arrays["channels"].tolist()
            return [Channel._make([*name, arrays[f"channel{index}"]]) for index, name in enumerate(names)]

    def playback(self, proposal: str) -> Path:
        """The performance that the real rig gave under a proposal."""
        return self.folder / f"{proposal}.playback.npz"


def review_finding(subject: str, review: Review | None = None) -> Finding:
    """Artistic acceptance: open until a person has recorded it."""
    if not review:
        cause, fix = "Nobody has accepted how the moved performance looks.", "Watch it, then record your review."
        return Finding("artistic_review", "open", subject, cause=cause, fix=fix, stage="reopened")
    cause = f"{review['by']} {'accepted' if review['accepted'] else 'rejected'} it. {review['note']}".strip()
    status: Status = "passed" if review["accepted"] else "refused"
    return Finding("artistic_review", status, subject, cause=cause, stage="reopened", owner=review["by"])


def record_review(evidence: Evidence, *, accepted: bool, by: str, note: str = "") -> Finding:
    """Add a person's verdict on a solve that passed. Earlier verdicts stay in the file."""
    report = evidence.read("report")
    if report.get("status") != "passed":
        raise BadInput(f"The solve in {evidence.folder} was refused, so there is nothing to review.")
    if not by.strip():
        raise BadInput("A review needs the name of the person who watched the shot.")
    earlier = evidence.read("review")["reviews"] if (evidence.folder / "review.json").exists() else []
    review = Review(accepted=accepted, by=by.strip(), note=note, time=datetime.now(UTC).isoformat("T", "seconds"))
    evidence.write("review", {"report_sha256": sha256(evidence.folder / "report.json"), "reviews": [*earlier, review]})
    return review_finding(report["character"]["rig"], review)
