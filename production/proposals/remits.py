"""What each owner may change, from `<scene>.owners.toml`."""

import glob
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from ...core.errors import BadInput
from ...core.toml.document import Document, advice
from ...core.toml.vocabulary import named, several, table, text, whole

OWNERS_FORMAT = 1
_OWNERS = table(
    "The owners of a scene.",
    {
        "format": whole(f"Write format = {OWNERS_FORMAT} at the top.", 1, OWNERS_FORMAT),
        "owners": named("Each owner's remit.", several("Patterns.", text('Such as "Hero.*".'), 1000)),
    },
)


@dataclass(frozen=True)
class Remits:
    """Without a file, anyone is an owner, of what bears their name."""

    path: Path
    listed: Mapping[str, Sequence[str]] | None

    @classmethod
    def beside(cls, scene: Path) -> Self:
        path = scene.with_name(f"{scene.stem}.owners.toml")
        return cls(path, Document(path, _OWNERS).finish()["owners"] if path.exists() else None)

    def patterns(self, owner: str) -> Sequence[str]:
        if not re.fullmatch(r'[^./\\*?:"<>|\x00-\x1f]{1,30}', owner) or owner != owner.strip():
            raise BadInput(f'"{owner}" cannot be an owner\'s name: use up to 30 letters, digits and spaces.')
        if self.listed is None:
            return [glob.escape(owner), f"{glob.escape(owner)}.*"]
        if owner not in self.listed:
            raise BadInput(f'{self.path} names no owner "{owner}"{advice(owner, self.listed)}')
        return self.listed[owner]

    def covers(self, owner: str, subject: str) -> bool:
        return any(subject == pattern or fnmatchcase(subject, pattern) for pattern in self.patterns(owner))
