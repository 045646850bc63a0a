"""Proposals for a play: the cues in an owner's own copy of the book.

A book's subjects are its owners: each puppet's name, "scenery", "camera", "sound", and "stage" for all the rest.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checks.errors import BadInput
from ..checks.findings import Report
from ..checks.progress import Steps
from ..production.commit import scratch
from ..production.documents.document import Document, read_text
from ..production.gate import Options
from ..production.proposals.actions import Actions
from ..production.proposals.inbox import Proposal
from ..production.proposals.medium import Contents, Edit
from ..production.proposals.writer import merge_proposals
from ..production.sources import blend_path
from ..production.store import Store
from ..production.workers import run_job
from .book.reading import read_book
from .book.schema import BOOK
from .plan import check_book
from .play import Staging, last_run, play

Part = dict[str, Any]


def merge(scene: Path, options: Options, deadline: float | None = None, *, commands: bool = False) -> Steps[Report]:
    """Cues go first: they rebuild the scene, and actions can then be laid over the result."""
    scene = blend_path(scene)
    return merge_proposals(scene, [Cues(scene, options, commands), Actions(scene, options)], deadline)


@dataclass(frozen=True)
class Cues:
    scene: Path
    options: Options
    commands: bool
    suffix: str = ".toml"

    @property
    def _book(self) -> Path:
        """Paths in every copy of the book lead from the folder of the original."""
        if "book" not in (run := last_run(self.scene)):
            raise BadInput(f"{self.scene.name} was not made by `stagecheck play` in this folder, so it takes no cues.")
        return Path(run["book"])

    def version(self, name: str) -> Steps[Contents]:
        with scratch() as logs:
            blend = Store.beside(self.scene).blend(name)
            text = yield from run_job("theatre.build.play:stored_book", {"blend": blend}, logs, name="book")
        if text is None:
            raise BadInput(f"{name} of {self.scene.name} holds no cue book.")
        return Contents(_parts(self._book, text))

    def proposed(self, proposal: Proposal, copy: Path) -> Steps[Contents]:
        """Checked by itself first, so that its owner hears at once, and by their own line numbers."""
        yield from ()
        path, text = self._book.with_name(Path(proposal.name).name), read_text(copy)
        refusals = check_book(read_book(path, text)).refusals
        return Contents(_parts(path, text), refusals=refusals)

    def commit(self, head: str, edits: Sequence[Edit], message: str) -> Steps[Report]:
        run = last_run(self.scene)
        if run.get("version") != head:
            raise BadInput(f"{head} holds edits that its cue book does not, and cues would undo them. Propose actions.")
        parts = dict((yield from self.version(head)).parts)
        for edit in edits:
            parts |= {subject: edit.contents.parts.get(subject, {}) for subject in edit.subjects}
        book = read_book(self._book, _book_text(parts))
        stage = Path(run["stage"]) if run["stage"] else None
        return (
            yield from play(
                book, self.scene.parent, Staging(stage, self.commands, self.scene.stem, message, self.options), None
            )
        )


def _parts(path: Path, text: str) -> dict[str, Part]:
    """A valid book by subject. Defaults are filled in and cues sorted, so only a change of meaning shows."""
    data = Document(path, BOOK, text).data
    parts: dict[str, Part] = defaultdict(dict)
    names = {name.casefold(): name for name in data["cast"]}
    for name, actor in data["cast"].items():
        parts[name]["cast"] = actor
    parts["scenery"]["scenery"] = data["scenery"]
    parts["stage"] = {key: data[key] for key in data if key not in ("cast", "scenery", "act")}
    parts["stage"]["order"] = list(data["cast"])
    parts["stage"]["acts"] = [{key: act[key] for key in act if key != "cues"} for act in data["act"]]
    for number, act in enumerate(data["act"]):
        for cue in sorted(act["cues"], key=lambda each: (each["at"], json.dumps(each, sort_keys=True))):
            department = {"cart": "scenery", "camera": "camera", "music": "sound"}.get(cue["do"], "stage")
            owner = names[cue["who"].strip().casefold()] if "who" in cue else department
            parts[owner].setdefault("cues", []).append((number, cue))
    return dict(parts)


def _book_text(parts: dict[str, Part]) -> str:
    stage = parts["stage"]
    lines = [f"{key} = {_toml(value)}" for key, value in stage.items() if key not in ("order", "acts", "cues")]
    cast = {name: parts[name]["cast"] for name in stage["order"] if "cast" in parts.get(name, {})}
    for title, table in (("cast", cast), ("scenery", parts["scenery"]["scenery"])):
        lines += ["", f"[{title}]", *(f"{_toml(name)} = {_toml(value)}" for name, value in table.items())]
    cues = sorted((each for part in parts.values() for each in part.get("cues", ())), key=lambda each: each[1]["at"])
    if any(number >= len(stage["acts"]) for number, _ in cues):
        raise BadInput("Some cues belong to an act that the accepted book no longer has.")
    for number, act in enumerate(stage["acts"]):
        lines += ["", "[[act]]", *(f"{key} = {_toml(value)}" for key, value in act.items()), "cues = ["]
        lines += [
            *(f"  {_toml({'at': cue['at'], 'do': cue['do'], **cue})}," for its, cue in cues if its == number),
            "]",
        ]
    return "\n".join([*lines, ""])


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{key if key.isascii() and key.isidentifier() else _toml(key)} = {_toml(item)}"
            for key, item in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
