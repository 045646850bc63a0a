"""Collect everything that is wrong with a pipeline, so that it is named at once."""

import difflib
from collections.abc import Collection, Iterable

from ...core.errors import BadInput

_MOST_SHOWN = 20


class Problems(list[str]):
    def unknown(self, where: str, what: str, words: Iterable[str], known: Collection[str] | None) -> None:
        """Note each of `words` that is not `known`, with the nearest that is. None allows any word."""
        if known is None:
            return
        for word in words:
            if word not in known:
                nearest = difflib.get_close_matches(word.lower(), list(known), n=1)
                choices = f"choose from {', '.join(sorted(known)[:_MOST_SHOWN])}." if known else "it takes none."
                hint = f'did you mean "{nearest[0]}"?' if nearest else choices
                self.append(f'{where}: unknown {what} "{word}"; {hint}')

    def raise_any(self, source: str) -> None:
        if len(self) == 1:
            raise BadInput(f"{source}: {self[0]}")
        if self:
            more = [f"and {len(self) - _MOST_SHOWN} more."] if len(self) > _MOST_SHOWN else []
            raise BadInput("\n  ".join([f"{source} has {len(self)} problems:", *self[:_MOST_SHOWN], *more]))
