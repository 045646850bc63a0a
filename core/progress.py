"""Long work, written once for the window, the script and the terminal.

Such work is a generator. It yields `Progress` often and returns its result. Closing it cancels it, so whatever it must
tidy belongs in `finally` or `with`.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Generic, TypeAlias, TypeVar

from .findings import Finding

T = TypeVar("T")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Progress:
    label: str
    fraction: float = 0.0
    findings: tuple[Finding, ...] = ()  # those that became known with this step
    holds_scene: bool = False  # the open scene is in a temporary state: the user must not edit or save it now
    is_final: bool = False  # it is too late to cancel


Steps: TypeAlias = Generator[Progress, None, T]


def finish(steps: Steps[T], show: Callable[[Progress], object] | None = None) -> T:
    """Block until the work is done, and return its result."""
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as done:
                return done.value
            if show:
                show(progress)


def relayed(steps: Steps[T], change: Callable[[Progress], Progress]) -> Steps[T]:
    """The same work, with each of its reports passed through `change`."""
    with closing(steps):
        while True:
            try:
                progress = next(steps)
            except StopIteration as done:
                return done.value
            yield change(progress)


def portion(steps: Steps[T], start: float, end: float, prefix: str = "") -> Steps[T]:
    """The same work as a part of something longer: its fraction runs from `start` to `end`."""

    def rescaled(progress: Progress) -> Progress:
        return replace(progress, label=prefix + progress.label, fraction=start + progress.fraction * (end - start))

    return relayed(steps, rescaled)


def to_the_end(steps: Steps[T]) -> Steps[T]:
    """Work that must not be left half done. Closing it finishes it."""
    try:
        while True:
            try:
                progress = next(steps)
            except StopIteration as done:
                return done.value
            yield replace(progress, is_final=True)
    finally:
        finish(steps)


def together(works: Sequence[Steps[T]], at_once: int) -> Steps[list[T]]:
    """Advance several works in turn, so that their processes run side by side. One that raises cancels the rest."""
    results: dict[int, T] = {}
    fractions = [0.0] * len(works)
    with ExitStack() as stack:
        for work in works:
            stack.enter_context(closing(work))
        while unfinished := [index for index in range(len(works)) if index not in results]:
            for index in unfinished[: max(at_once, 1)]:
                try:
                    progress = next(works[index])
                except StopIteration as done:
                    results[index], fractions[index] = done.value, 1.0
                else:
                    fractions[index] = progress.fraction
                    yield replace(progress, fraction=sum(fractions) / len(works))
    return [results[index] for index in range(len(works))]


class Ahead(Generic[T]):
    """Work that runs before its result is wanted. If it fails, that counts only once it is waited for."""

    def __init__(self, steps: Steps[T], *, at_once: bool = False) -> None:
        self._steps, self._at_once = steps, at_once
        self._result: list[T] = []
        self._error: Exception | None = None

    def beside(self, other: Steps[Other]) -> Steps[Other]:
        """The other work, with this one advanced along with it: `at_once`, or when the other has got under way."""

        def keep_up(progress: Progress) -> Progress:
            if self._at_once or progress.fraction > 0:
                self._advance()
            return progress

        return relayed(other, keep_up)

    def wait(self) -> Steps[T]:
        while progress := self._advance():
            yield progress
        if self._error:
            raise self._error
        return self._result[0]

    def close(self) -> None:
        self._steps.close()

    def _advance(self) -> Progress | None:
        try:
            return None if self._result or self._error else next(self._steps)
        except StopIteration as done:
            self._result.append(done.value)
        except Exception as error:
            self._error = error
        return None
