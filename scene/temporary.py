"""Changes to the user's scene that are always undone."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def changed(owners: Iterable[Any], name: str, value: Any) -> Iterator[None]:
    """Give one property of each owner this value. One that has it already is not touched, so no cache is reset."""
    with ExitStack() as stack:
        for owner in owners:
            if (before := getattr(owner, name)) != value:
                setattr(owner, name, value)
                stack.callback(setattr, owner, name, before)
        yield
