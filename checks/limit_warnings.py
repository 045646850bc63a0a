"""Warnings about the limits and severities themselves: one is looser than it was, or binds nothing."""

import difflib
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..core.findings import Finding
from ..core.limits import Limit, Limits
from .catalogue import all_checks, all_limits, known_limits

_MILDEST_FIRST = ("off", "warning", None, "refused")  # with none set, a check chooses for each finding
_SEVERITY_WORDS = {"off": "off", "warning": "set to warn only", None: "at its default", "refused": "set to refuse"}


def loosened(limits: Limits, accepted: Limits, version: str, findings: Sequence[Finding]) -> Iterator[Finding]:
    """A warning for each limit and severity that is looser than it was in the accepted version."""
    for check in all_checks():
        judged = {each.subject for each in findings if each.check == check.id}
        for limit in check.limits:
            for subject, now, then in _looser_values(limit, limits, accepted, judged):
                name = f"{limit.title} of {subject}" if subject else limit.title
                cause = f"The limit {name} is {now:g} {limit.unit}. {version} was judged by {then:g} {limit.unit}."
                yield _looser(name, cause, measured=now, limit=then, unit=limit.unit)
    for name in sorted({*limits.severity, *accepted.severity}):
        severity, before = limits.severity.get(name), accepted.severity.get(name)
        if _MILDEST_FIRST.index(severity) < _MILDEST_FIRST.index(before):
            cause = f"The check {name} is {_SEVERITY_WORDS[severity]}. For {version} it was {_SEVERITY_WORDS[before]}."
            yield _looser(f"Severity of {name}", cause)


def unknown_limits(limits: Limits) -> Iterator[Finding]:
    """A mistyped id would bind nothing. It is only a warning, since it may belong to a check not loaded here."""
    checks = {name for check in all_checks() for name in (check.id, *check.parts)}
    values = {name for own in (limits.scene, *limits.subjects.values()) for name in own} - {*all_limits()}
    severities = limits.severity.keys() - checks
    if values or severities:
        known = known_limits()  # it imports SciPy, which a commit can do without
        yield from _unknown("limit", values, known)
        yield from _unknown("severity", severities, sorted(checks | known.keys() - all_limits().keys()))


def _looser_values(
    limit: Limit, limits: Limits, accepted: Limits, judged: set[str]
) -> Iterator[tuple[str, float, float]]:
    """A subject that has no value of its own is named only if no pattern or group has told of the same change."""
    own = {name for each in (limits, accepted) for name, values in each.subjects.items() if limit.id in values}
    told = set()
    for subject in ("", *sorted(own), *sorted(judged - own)):
        now, then = limits.of(limit, subject), accepted.of(limit, subject)
        if limit.is_looser(now, than=then) and (subject in own or (now, then) not in told):
            told.add((now, then))
            yield subject, now, then


def _looser(name: str, cause: str, **figures: Any) -> Finding:
    fix = "Put it back, unless the change is meant."
    return Finding("looser_limit", "warning", name, cause=cause, fix=fix, stage="plan", **figures)


def _unknown(setting: str, names: set[str], known: Collection[str]) -> Iterator[Finding]:
    for name in sorted(names - {*known}):
        cause = f"A {setting} is set for {name}, which no check here has, so it binds nothing."
        close = difflib.get_close_matches(name.lower(), known, n=1)
        fix = f"Did you mean {close[0]}?" if close else f"The ids are {', '.join(known)}."
        yield Finding("unknown_limit", "warning", name, cause=cause, fix=fix, stage="plan")
