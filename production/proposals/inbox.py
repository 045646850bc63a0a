"""The folder `<scene>.proposals`, through which owners and the writer talk.

<owner>/proposal.json    the owner's latest proposal; only the owner writes it
<owner>/<id>.blend       the copy that it names, or <id>.toml
<owner>/findings.json    the answer; only the writer writes it
"""

import shutil
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from ...core.errors import BadInput
from ...core.files import make_folder, read_json, write_atomically, write_json
from ...core.findings import Finding, Report
from ..store.store import Store
from .remits import Remits

PROPOSAL_FORMAT = 1
State = Literal["waiting", "checking", "accepted", "refused"]


@dataclass(frozen=True)
class Proposal:
    """`copy` is the name of the file in the owner's folder, and `name` what the owner called it."""

    owner: str
    base: str
    copy: str
    name: str
    message: str
    submitted: float


@dataclass(frozen=True)
class Inbox:
    scene: Path

    @classmethod
    def of(cls, scene: Path) -> Self:
        Store.beside(scene).accepted()
        return cls(scene)

    @property
    def folder(self) -> Path:
        return self.scene.with_name(f"{self.scene.stem}.proposals")

    def submit(self, owner: str, file: Path, base: str, message: str = "") -> Proposal:
        """Hand in a copy of `file`, an edit of version `base`, in place of the owner's earlier proposal."""
        Store.beside(self.scene).manifest(base)
        Remits.beside(self.scene).patterns(owner)
        if file.suffix.lower() not in (".blend", ".toml") or not file.is_file():
            raise BadInput(f"{file} is not a proposal: give a .blend file, or a cue book.")
        proposal = Proposal(
            owner, base, f"{uuid.uuid4().hex[:12]}{file.suffix.lower()}", file.name, message, time.time()
        )
        make_folder(self.folder / owner)
        shutil.copyfile(file, self.copy_of(proposal))
        write_json(self.folder / owner / "proposal.json", {"format": PROPOSAL_FORMAT, **asdict(proposal)})
        return proposal

    def copy_of(self, proposal: Proposal) -> Path:
        return self.folder / proposal.owner / Path(proposal.copy).name

    def findings_path(self, owner: str) -> Path:
        return self.folder / owner / "findings.json"

    def owners(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob("*/proposal.json"))

    def is_merge(self, version: str) -> bool:
        """Whether the writer made this version. Its message then begins with an owner's name."""
        message = Store.beside(self.scene).manifest(version).message
        return message.startswith(tuple(f"{owner}: " for owner in self.owners()))

    def proposal(self, owner: str) -> Proposal:
        path = self.folder / owner / "proposal.json"
        try:
            stored = read_json(path)
            if stored["format"] > PROPOSAL_FORMAT:
                raise BadInput(f"{path} has format {stored['format']}; update Stagecheck to read it.")
            texts = (str(stored[key]) for key in ("base", "copy", "name", "message"))
            return Proposal(owner, next(texts), next(texts), next(texts), next(texts), float(stored["submitted"]))
        except (OSError, ValueError, KeyError, TypeError):
            raise BadInput(f"{path} is damaged. Propose again.") from None

    def answer(self, owner: str) -> Report:
        """The answer to the owner's latest proposal. Its details give its `state`, and the `seconds` that it took."""
        with suppress(OSError, ValueError, KeyError, TypeError, BadInput):
            report = Report.from_json(read_json(self.findings_path(owner)))
            if report.details["submitted"] == self._submitted(owner):
                return report
        return Report(details={"owner": owner, "state": "waiting", "seconds": None})

    def tell(
        self, proposal: Proposal, state: State, seconds: float, findings: tuple[Finding, ...], version: str | None
    ) -> Report:
        details = {"owner": proposal.owner, "state": state, "seconds": round(seconds, 2), **asdict(proposal)}
        report = Report(findings, version, details)
        write_atomically(self.findings_path(proposal.owner), report.dumps())
        return report

    def sweep(self, proposal: Proposal) -> None:
        """Remove the copies of earlier proposals. A newer one may be on its way in, and stays."""
        for old in (self.folder / proposal.owner).glob("?" * 12 + ".*"):
            with suppress(OSError):
                if old != self.copy_of(proposal) and old.stat().st_mtime < self.copy_of(proposal).stat().st_mtime:
                    old.unlink()

    def _submitted(self, owner: str) -> float:
        try:
            return self.proposal(owner).submitted
        except BadInput:
            return 0.0
